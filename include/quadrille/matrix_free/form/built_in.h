// The two componentwise physics that the library applies internally.
#pragma once

#include <quadrille/matrix_free/pointwise.h>

namespace quadrille::detail {

/// (v, f): the right-hand side.
struct Load {
  static constexpr bool componentwise = true;

  template <typename T>
  QUADRILLE_FUNCTION auto operator()(T f) const {
    return times_value(f);
  }
};

/// Stores a finite-element function at the quadrature points.
struct Sample {
  static constexpr bool componentwise = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION void operator()(Value<T> u, Gradient<T, dim> grad_u, T &value,
                                     Tensor<T, dim> &gradient) const {
    value = u;
    gradient = grad_u;
  }
};

} // namespace quadrille::detail
