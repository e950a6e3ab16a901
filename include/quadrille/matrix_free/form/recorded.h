// Stores the input of a nonlinear physics on faces, as the linearization point of its Jacobian.
#pragma once

#include <quadrille/matrix_free/form/linearized.h>

namespace quadrille::detail {

template <typename Physics>
inline constexpr int n_sides<Linearized<Physics>> = n_sides<Physics>;

/// Replaces a Signature. Its coefficients are those that Linearized appends to the coefficients of the
/// physics.
template <typename Physics, int dim, int n>
struct Recorded : Signature<Physics, dim, n> {
  using Residual = Signature<Physics, dim, n>;
  static constexpr int n_values = Residual::reads_value ? n : 0;
  static constexpr int n_derivatives = Residual::reads_gradient ? n * dim : 0;
  static constexpr int n_coefficients = Residual::n_face_scalars + n_values + n_derivatives;
  static constexpr std::uint64_t written = (std::uint64_t{1} << (n_values + n_derivatives)) - 1;
  static constexpr bool tests_value = false, tests_gradient = false;

  template <typename T>
  QUADRILLE_FUNCTION static void call(const Physics & /*physics*/, const PointData<T, dim, n> &in,
                                      T *coefficients, PointData<T, dim, n> & /*out*/) {
    QUADRILLE_UNROLL
    for (int k = 0; k < n_values + n_derivatives; ++k)
      coefficients[Residual::n_face_scalars + k] =
          k < n_values ? in.value[k] : in.gradient[(k - n_values) / dim][(k - n_values) % dim];
  }
};

} // namespace quadrille::detail
