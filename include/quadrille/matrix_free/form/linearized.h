// The Jacobian of a nonlinear physics, by forward automatic differentiation.
#pragma once

#include <quadrille/base/dual.h>
#include <quadrille/matrix_free/form/signature.h>

namespace quadrille::detail {

/// A linear physics. Its coefficients are those of the residual, followed by the values and then the
/// gradients at the linearization point, each only if the residual reads them.
template <typename Physics>
struct Linearized {
  static constexpr bool symmetric = is_symmetric<Physics>;
  Physics residual;
};

template <typename Physics, int dim, int n>
class Signature<Linearized<Physics>, dim, n, false> : public Signature<Physics, dim, n> {
  using Residual = Signature<Physics, dim, n>;
  static constexpr int first_value = Residual::n_coefficients;
  static constexpr int first_gradient = first_value + (Residual::reads_value ? n : 0);

public:
  static constexpr int n_coefficients = first_gradient + (Residual::reads_gradient ? n * dim : 0);
  static constexpr int n_state = n_coefficients - first_value;
  static constexpr std::uint64_t written = 0;
  static constexpr bool isotropic = false;
  static_assert(n_coefficients <= max_coefficients, "quadrille: the coefficients, values and gradients of a "
                                                    "residual may have at most 48 scalars in total.");

  template <typename T>
  QUADRILLE_FUNCTION static void call(const Linearized<Physics> &physics, const PointData<T, dim, n> &in,
                                      const T *coefficients, PointData<T, dim, n> &out) {
    PointData<Dual<T>, dim, n> u, factor;
    Dual<T> constants[first_value + 1];
    QUADRILLE_UNROLL
    for (int k = 0; k < first_value; ++k)
      constants[k] = coefficients[k];
    for_each_part<Residual::reads_value, Residual::reads_gradient>(
        [&](int c) QUADRILLE_INLINE { u.value[c] = {coefficients[first_value + c], in.value[c]}; },
        [&](int c, int d) QUADRILLE_INLINE {
          u.gradient[c][d] = {coefficients[first_gradient + c * dim + d], in.gradient[c][d]};
        });
    Residual::call(physics.residual, u, constants, factor);
    for_each_part<Residual::tests_value, Residual::tests_gradient>(
        [&](int c) QUADRILLE_INLINE { out.value[c] = factor.value[c].derivative; },
        [&](int c, int d) QUADRILLE_INLINE { out.gradient[c][d] = factor.gradient[c][d].derivative; });
  }

private:
  template <bool values, bool gradients, typename V, typename G>
  QUADRILLE_FUNCTION static void for_each_part([[maybe_unused]] const V &value,
                                               [[maybe_unused]] const G &gradient) {
    QUADRILLE_UNROLL
    for (int c = 0; c < n; ++c) {
      if constexpr (values)
        value(c);
      QUADRILLE_UNROLL
      for (int d = 0; d < dim; ++d)
        if constexpr (gradients)
          gradient(c, d);
    }
  }
};

} // namespace quadrille::detail
