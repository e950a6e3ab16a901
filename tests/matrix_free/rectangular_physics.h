// Bilinear forms between two spaces.
#pragma once

#include <quadrille/matrix_free/pointwise.h>
#include <quadrille/physics/mass.h>

namespace rectangular_physics {
using namespace quadrille;

/// (q, k ∇·u)
struct Divergence {
  static constexpr bool rectangular = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Gradient<T, dim, dim> grad_u, T k) const {
    return times_value(k * divergence(grad_u));
  }
};

/// (v, k ∇p) + (∇·v, p)
struct PressureGradient {
  static constexpr bool rectangular = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Value<T> p, Gradient<T, dim> grad_p, T k) const {
    return times_value(k * grad_p) + times_divergence<dim>(T(p));
  }
};

/// (v, ∇p). The factor is a Gradient, and not a plain Tensor.
struct PlainGradient {
  static constexpr bool rectangular = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Gradient<T, dim> grad_p) const {
    return times_value(grad_p);
  }
};

/// (q, k p). It inherits `symmetric`, which does not apply between two spaces.
struct MixedMass : Mass {
  static constexpr bool rectangular = true;
};

struct MixedSquare {
  static constexpr bool rectangular = true;

  template <typename T>
  QUADRILLE_FUNCTION auto operator()(Value<T> p) const {
    return times_value(T(p) * T(p));
  }
};

} // namespace rectangular_physics
