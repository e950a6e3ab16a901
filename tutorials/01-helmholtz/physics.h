#pragma once

#include <quadrille/matrix_free/pointwise.h>

/// (v, a u) + (∇v, ∇u)
struct MyHelmholtz {
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(quadrille::Value<T> u, quadrille::Gradient<T, dim> grad_u, T a) const {
    return quadrille::times_value(a * u) + quadrille::times_gradient(grad_u);
  }
};
