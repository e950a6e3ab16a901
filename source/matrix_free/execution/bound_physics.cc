#include <quadrille/matrix_free/execution/bound_physics.h>

namespace quadrille::detail {

template <typename Number>
void BoundPhysics::require_compatible(std::size_t n_given, int n_space_components) const {
  require(static_cast<int>(n_given) == n_coefficients, name, " takes ", n_coefficients,
          " coefficients, and got ", n_given, ". Pass a number or a tabulated Coefficient for each.");
  require(
      written == 0 || (std::is_same_v<Number, double> && n_components == n_space_components), name,
      " changes a coefficient, which needs an operator in double and a kernel for all components at once.");
  require(get_kernel<Number>() != nullptr, "float is not compiled in for ", name,
          ". Add float to PRECISIONS in its quadrille_add_physics().");
}

template <typename Number>
void BoundPhysics::set_arguments(LaunchArguments<Number> &arguments,
                                 const std::vector<Coefficient> &coefficients, const PointSet &points) const {
  arguments.n_passes = arguments.n_components / n_components;
  for (std::size_t c = 0; c < coefficients.size(); ++c) {
    arguments.coefficients[c] = coefficients[c].get_table<Number>(points);
    require(c + n_state < coefficients.size() || arguments.coefficients[c].kind == CoefficientKind::per_point,
            "the state of the Jacobian of ", name, " has been replaced. Change it by linearize_at() alone.");
    require(
        (written >> c & 1) == 0 || arguments.coefficients[c].kind == CoefficientKind::per_point, name,
        " changes a coefficient that has no value for each point. Make it with point_state() or tabulate().");
  }
}

void BoundPhysics::mark_modified(const std::vector<Coefficient> &coefficients) const {
  for (std::size_t c = 0; written >> c != 0; ++c)
    if ((written >> c & 1) != 0)
      coefficients[c].mark_modified();
}

template void BoundPhysics::require_compatible<float>(std::size_t, int) const;
template void BoundPhysics::require_compatible<double>(std::size_t, int) const;
template void BoundPhysics::set_arguments(LaunchArguments<float> &, const std::vector<Coefficient> &,
                                          const PointSet &) const;
template void BoundPhysics::set_arguments(LaunchArguments<double> &, const std::vector<Coefficient> &,
                                          const PointSet &) const;

} // namespace quadrille::detail
