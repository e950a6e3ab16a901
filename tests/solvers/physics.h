#pragma once

#include <quadrille/matrix_free/pointwise.h>

/// (v, wind ∂u/∂x) + (∇v, ∇u), not declared symmetric, and compiled in double only.
struct Drift {
  double wind;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(quadrille::Gradient<T, dim> grad_u) const {
    return quadrille::times_value(T(wind) * grad_u[0]) + quadrille::times_gradient(grad_u);
  }
};

/// Compiled for degree 9, which the library lacks by default, with the keyword MULTIGRID.
struct HighDegreeDiffusion {
  static constexpr bool symmetric = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(quadrille::Gradient<T, dim> grad_u) const {
    return quadrille::times_gradient(grad_u);
  }
};

/// Compiled for degree 4, and for no coarser degree.
struct OnlyQuartic : Drift {};

/// (∇v, ∇u) + (v, max(u, 0)), which is not declared nonlinear.
struct Rectified {
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(quadrille::Value<T> u, quadrille::Gradient<T, dim> grad_u) const {
    return quadrille::times_value(quadrille::select(u > 0, u, 0 * u)) + quadrille::times_gradient(grad_u);
  }
};

/// (∇v, (1 + |∇u|²) ∇u).
struct Stiffening {
  static constexpr bool nonlinear = true, symmetric = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(quadrille::Gradient<T, dim> grad_u) const {
    return quadrille::times_gradient((T(1) + dot(grad_u, grad_u)) * grad_u);
  }
};

/// (∇v, ∇u) - (v, f), which is affine.
struct WithSource {
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(quadrille::Gradient<T, dim> grad_u, T f) const {
    return quadrille::times_value(-f) + quadrille::times_gradient(grad_u);
  }
};

/// (∇v, K ∇u), declared symmetric, which it is only if K is.
struct SymmetricDiffusion {
  static constexpr bool symmetric = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(quadrille::Gradient<T, dim> grad_u, quadrille::Matrix<T, dim> K) const {
    return quadrille::times_gradient(K * grad_u);
  }
};

/// The cell functor of (∇v, ∇u) + (v, reaction u² + wind ∂u/∂x), declared symmetric.
struct ReactionFunctor {
  static constexpr quadrille::Parts evaluates = quadrille::Parts::both, integrates = quadrille::Parts::both;
  static constexpr int n_coefficients = 2;
  static constexpr bool symmetric = true;

  template <typename Cell>
  QUADRILLE_FUNCTION void operator()(Cell &cell) const {
    cell.gather();
    cell.evaluate();
    cell.for_each_point([](auto &point) {
      point.factor.value[0] = point.coefficients[0] * point.u.value[0] * point.u.value[0] +
                              point.coefficients[1] * point.u.gradient[0][0];
      point.factor.gradient[0] = point.u.gradient[0];
    });
    cell.integrate();
    cell.scatter();
  }
};
