// Physics that the library does not have, written as a user would.
#pragma once

#include <quadrille/matrix_free/pointwise.h>

/// (v, wind·∇u), which is not symmetric.
struct Advection {
  double wind[3];

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(quadrille::Gradient<T, dim> grad_u) const {
    return quadrille::times_value(
        dot(quadrille::Tensor<T, dim>::from([&](int d) { return T(wind[d]); }), grad_u));
  }
};

/// Helmholtz, with its two coefficients in the first and last bytes of a functor of the given size.
template <int bytes>
struct Padded {
  double values[bytes / sizeof(double)];

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(quadrille::Value<T> u, quadrille::Gradient<T, dim> grad_u) const {
    return quadrille::times_value(values[0] * u) +
           quadrille::times_gradient(values[bytes / sizeof(double) - 1] * grad_u);
  }
};

/// (v, u²).
struct Square {
  template <typename T>
  QUADRILLE_FUNCTION auto operator()(quadrille::Value<T> u) const {
    return quadrille::times_value(u * u);
  }
};

/// A vector Laplace that is not componentwise, so that all components are in scratch memory at once.
struct Coupled {
  template <typename T, int dim, int n>
  QUADRILLE_FUNCTION auto operator()(quadrille::Gradient<T, dim, n> grad_u) const {
    return quadrille::times_gradient(grad_u);
  }
};
