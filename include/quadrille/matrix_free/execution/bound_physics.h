// A physics together with its kernels for one element, with its type erased.
#pragma once

#include <quadrille/matrix_free/coefficient.h>
#include <quadrille/matrix_free/execution/pipeline.h>
#include <quadrille/matrix_free/form/kernel_list.h>
#include <quadrille/matrix_free/form/properties.h>

#include <tuple>

namespace quadrille::detail {

struct BoundPhysics : EvaluationFlags {
  std::string name;
  int n_components = 1;         ///< The number that one pass of `apply` processes.
  bool symmetric = false;       ///< As declared.
  bool symmetry_proved = false; ///< Whether the form is symmetric for all values of its coefficients.
  bool linear = false;          ///< Strictly linear in the unknown, and writes no coefficient.
  bool affine = false;          ///< Linear plus a nonzero term that is independent of the unknown.
  /// Each is empty where the physics has no such kernel.
  CellKernel<double> apply, transposed, diagonal, load, sample, record;
  CellKernel<float> apply_float, transposed_float;
  /// Null if the library's own trace kernels apply.
  std::tuple<TraceKernels<double>, TraceKernels<float>> traces;
  /// Binds the physics to another space of the same dimension.
  std::function<BoundPhysics(const CellSpace &)> rebind;
  /// Multigrid's transfer kernels for the degrees that the library is not compiled for, or null.
  TransferKernels (*find_transfer_kernels)(int degree) = nullptr;

  template <typename Number>
  const CellKernel<Number> &get_kernel(bool transposes = false) const {
    if constexpr (std::is_same_v<Number, double>)
      return transposes && !symmetric ? transposed : apply;
    else
      return transposes && !symmetric ? transposed_float : apply_float;
  }

  /// Throws unless it can run in Number with `n_given` coefficients, on `n_space_components` components.
  template <typename Number>
  void require_compatible(std::size_t n_given, int n_space_components) const;
  /// Sets the number of passes and the coefficient tables of `arguments`.
  template <typename Number>
  void set_arguments(LaunchArguments<Number> &arguments, const std::vector<Coefficient> &coefficients,
                     const PointSet &points) const;
  /// Call it after a launch: it marks the coefficients that the physics writes as modified.
  void mark_modified(const std::vector<Coefficient> &coefficients) const;
};

/// Whether the physics does the same to each component, for every number of components that is compiled.
/// `probe_result` is that of kernel `chosen`.
template <typename Physics>
bool verify_componentwise(const KernelList<Physics, double> &list, int chosen,
                          const ProbeResult &probe_result, const Physics &physics) {
  for (std::size_t k = 0; k < list.keys.size(); ++k)
    if (list.keys[k].degree == list.keys[chosen].degree &&
        list.keys[k].n_components != list.keys[chosen].n_components) {
      const ProbeResult other = list.kernels[k].probe(physics);
      if (!other.componentwise || other.component_hash != probe_result.component_hash)
        return false;
    }
  return probe_result.componentwise;
}

/// Finds the kernels for `key`. Those in float are optional unless Number is float. An operator in float
/// needs those in double too, for its diagonal and right-hand side. `rule` is named if a kernel is missing.
template <typename Number, int dim, typename Physics>
BoundPhysics bind_kernels(const KernelKey &key, Rule rule, const Physics &physics) {
  const auto bind = [&](auto launcher, auto &kernel) {
    if (launcher != nullptr)
      kernel = [launcher, physics](const auto &arguments) { launcher(physics, arguments); };
  };
  const auto doubles = kernels_from_quadrille_add_physics<Physics, double, dim>();
  const auto floats = kernels_from_quadrille_add_physics<Physics, float, dim>();
  const auto choose = [&](const auto &list, int n_components, const char *precision) {
    return choose_kernel(list.keys, {key.degree, key.points, key.collocated, n_components}, rule,
                         is_componentwise<Physics>, dim, doubles.physics_name, precision);
  };
  int k = choose(doubles, key.n_components, "double");

  BoundPhysics bound;
  if (std::is_same_v<Number, float> || !floats.keys.empty()) {
    const int f = choose(
        floats, std::is_same_v<Number, float> ? key.n_components : doubles.keys[k].n_components, "float");
    bind(floats.kernels[f].apply, bound.apply_float);
    bind(floats.kernels[f].transposed, bound.transposed_float);
    std::get<TraceKernels<float>>(bound.traces) = floats.kernels[f].traces;
    k = choose(doubles, floats.keys[f].n_components, "double");
  }
  const Kernels<Physics, double> &kernels = doubles.kernels[k];
  static_cast<EvaluationFlags &>(bound) = kernels.flags;
  bound.name = doubles.physics_name;
  bound.find_transfer_kernels = doubles.find_transfer_kernels;
  bound.n_components = doubles.keys[k].n_components;
  bound.symmetric = is_symmetric<Physics>;
  const ProbeResult probe_result = kernels.probe != nullptr ? kernels.probe(physics) : ProbeResult{};
  require(probe_result.isotropic || !is_isotropic<Physics>, bound.name,
          " is declared isotropic, but depends on direction. Remove `isotropic` from it.");
  if constexpr (is_componentwise<Physics> && !is_cell_functor<Physics>)
    require(verify_componentwise(doubles, k, probe_result, physics), bound.name,
            " is declared componentwise, but couples its components or treats them differently. Remove "
            "`componentwise` from it, and add the space's number of components to COMPONENTS in its "
            "quadrille_add_physics().");
  // A physics that is declared nonlinear has no kernels for the transpose and the diagonal.
  const bool may_be_linear = !is_nonlinear<Physics> && bound.written == 0;
  bound.linear = probe_result.linear && may_be_linear;
  bound.affine = probe_result.affine && may_be_linear;
  bound.symmetry_proved = probe_result.symmetric;
  bind(kernels.apply, bound.apply);
  bind(kernels.transposed, bound.transposed);
  bind(kernels.record, bound.record);
  bind(doubles.kernels[is_componentwise<Physics> && n_sides<Physics> == 0 ? choose(doubles, 1, "double") : k]
           .diagonal,
       bound.diagonal);
  std::get<TraceKernels<double>>(bound.traces) = kernels.traces;
  bound.load = kernels.load;
  bound.sample = kernels.sample;
  return bound;
}

/// Binds a physics to the element of `space`.
template <typename Number, int dim, typename Physics>
BoundPhysics bind_physics(const CellSpace &space, const Physics &physics) {
  const Element &element = space.get_element();
  const SpaceOptions &options = space.get_options();
  BoundPhysics bound = bind_kernels<Number, dim>(
      {element.degree, element.n_points_1d(), options.is_collocated(), element.n_components}, options.rule,
      physics);
  bound.rebind = [physics](const CellSpace &other) { return bind_physics<double, dim>(other, physics); };
  return bound;
}

/// Binds a physics in double, for the dimension of `space`.
template <typename Physics>
BoundPhysics bind_physics(const CellSpace &space, const Physics &physics) {
  return space.get_dim() == 2 ? bind_physics<double, 2>(space, physics)
                              : bind_physics<double, 3>(space, physics);
}

} // namespace quadrille::detail
