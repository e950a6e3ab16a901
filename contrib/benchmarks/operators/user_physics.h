// User-written counterparts of a built-in physics and of an automatically differentiated Jacobian.
#pragma once

#include <quadrille/matrix_free/pointwise.h>

namespace quadrille::bench {

struct UserLaplace {
  static constexpr bool symmetric = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Gradient<T, dim> grad_u, T k) const {
    return times_gradient(k * grad_u);
  }
};

/// The derivative of NeoHookean at the displacement whose gradient is `grad_u`.
struct NeoHookeanTangent {
  static constexpr bool symmetric = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Gradient<T, dim, dim> H, T lambda, T mu, Matrix<T, dim> grad_u) const {
    Matrix<T, dim> F = plus_identity(grad_u, T(1)), C = cofactors(F);
    T J = dot(F[0], C[0]);
    Matrix<T, dim> G = C / J, GH = G * transpose(H);
    return times_gradient(mu * H + lambda * trace(GH) * G + (mu - lambda * log(J)) * (GH * G));
  }
};

} // namespace quadrille::bench
