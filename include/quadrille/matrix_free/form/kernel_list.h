// The kernels that were compiled for a physics, and their selection at run time.
#pragma once

#include <quadrille/matrix_free/element/basis.h>
#include <quadrille/matrix_free/element/face_tables.h>
#include <quadrille/matrix_free/space_options.h>

#include <span>
#include <string>
#include <vector>

namespace quadrille::detail {

/// Defined in the solvers layer.
struct TransferKernels;

struct KernelKey {
  int degree, points;
  bool collocated;
  int n_components;
  bool fits_device = true; ///< Whether a cell fits into the scratch memory and threads of a team.
};

/// The properties of a Signature, as run-time values.
struct EvaluationFlags {
  std::vector<int> sizes; ///< The number of scalars in each coefficient that the user passes.
  int n_coefficients = 0; ///< The number of scalar coefficients of the kernel.
  /// A bit for each scalar coefficient that the physics modifies.
  std::uint64_t written = 0;
  bool reads_value = false, reads_gradient = false;
  bool is_form = true;        ///< Whether it has a test function.
  bool is_expression = false; ///< Whether it returns a scalar to integrate.
  bool tests_gradient = false;
  int n_state = 0; ///< The number of trailing coefficients that must be stored per point.
  int n_test_components = 1;

  bool reads_input() const { return reads_value || reads_gradient; }
  bool has_gradients() const { return reads_gradient || tests_gradient; }
};

/// The properties of a point-wise physics that hold for all values of its coefficients. The defaults apply to
/// a cell functor.
struct ProbeResult {
  bool linear = true, affine = false;
  bool symmetric = false;                      ///< Of the linear part, if it is linear or affine.
  bool isotropic = true, componentwise = true; ///< Tested only if they are declared.
  /// Identifies what a componentwise physics does to one component.
  std::uint64_t component_hash = 0;
};

/// A launcher is null if the physics has no such kernel. Diagonals are computed in double only.
template <typename Physics, typename Number>
struct Kernels {
  using Launcher = void (*)(const Physics &, const LaunchArguments<Number> &);
  Launcher apply = nullptr, transposed = nullptr, diagonal = nullptr;
  Launcher record = nullptr; ///< Stores the linearization point of a nonlinear physics on faces.
  /// Load and Sample, for a point count that the library is not compiled for.
  void (*load)(const LaunchArguments<Number> &) = nullptr;
  void (*sample)(const LaunchArguments<Number> &) = nullptr;
  /// For a physics on faces, in a dimension or degree that the library is not compiled for.
  TraceKernels<Number> traces;
  EvaluationFlags flags;
  ProbeResult (*probe)(const Physics &) = nullptr;
};

template <typename Physics, typename Number>
struct KernelList {
  const char *physics_name = "";
  std::vector<KernelKey> keys;
  std::vector<Kernels<Physics, Number>> kernels;
  /// Multigrid's transfer kernels for the degrees that the library is not compiled for, or null.
  TransferKernels (*find_transfer_kernels)(int degree) = nullptr;
};

/// The index of the key that matches `requested`. Throws an Error that names the remedy if there is none.
int choose_kernel(std::span<const KernelKey> keys, const KernelKey &requested, Rule rule, bool componentwise,
                  int dim, const std::string &physics, const std::string &precision);

} // namespace quadrille::detail

namespace quadrille {

/// Lists the compiled kernels of a physics. The CMake function quadrille_add_physics() defines it, so an
/// undefined reference to it means that this call is missing for the physics.
/// @tparam Physics The physics.
/// @tparam Number `double` or `float`.
/// @tparam dim The space dimension.
/// @return The kernels. The list is empty if the precision or dimension was not requested.
/// @ingroup pointwise
template <typename Physics, typename Number, int dim>
detail::KernelList<Physics, Number> kernels_from_quadrille_add_physics();

} // namespace quadrille
