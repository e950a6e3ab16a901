#pragma once

#include <quadrille/matrix_free/pointwise.h>

/// The integrand of the area of the graph of u.
struct Area {
  template <typename T, int dim>
  QUADRILLE_FUNCTION T operator()(quadrille::Gradient<T, dim> grad_u) const {
    return quadrille::sqrt(1 + dot(grad_u, grad_u));
  }
};

/// (∇v, ∇u / √(1 + |∇u|²))
struct MinimalSurface {
  static constexpr bool nonlinear = true, symmetric = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(quadrille::Gradient<T, dim> grad_u) const {
    return quadrille::times_gradient(grad_u / Area{}(grad_u));
  }
};
