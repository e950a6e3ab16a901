#pragma once

#include <quadrille/physics/euler.h>

/// Returns the density, momentum and energy of a vortex that moves in x with speed 1.
template <typename T>
QUADRILLE_FUNCTION quadrille::Tensor<T, 4> evaluate_vortex(const quadrille::Tensor<T, 2> &position,
                                                           const T &time) {
  const double gamma = quadrille::IdealGas().gamma, strength = 5 / (2 * M_PI);
  const T x = position[0] - 5 - time, y = position[1], swirl = strength * quadrille::exp(1 - x * x - y * y);
  const T temperature = 1 - (gamma - 1) / (4 * gamma) * swirl * swirl;
  const T density = quadrille::pow(temperature, 1 / (gamma - 1)), u = 1 - swirl * y, v = swirl * x;
  return {{density, density * u, density * v, density * (temperature / (gamma - 1) + 0.5 * (u * u + v * v))}};
}

/// The numerical flux between the solution and the exact state outside.
struct VortexOutside {
  static constexpr bool on_boundary = true;

  template <typename T>
  QUADRILLE_FUNCTION auto operator()(quadrille::Face<T, 2> face, quadrille::Value<T, 4> w,
                                     quadrille::Tensor<T, 2> x, T time) const {
    return quadrille::times_value(quadrille::IdealGas().flux<T, 2>(w, evaluate_vortex(x, time), face.normal));
  }
};

/// The squared error of the components from `first` to `last`.
struct SquaredError {
  int first, last;

  template <typename T>
  QUADRILLE_FUNCTION T operator()(quadrille::Value<T, 4> w, quadrille::Tensor<T, 2> x, T time) const {
    const auto error = w - evaluate_vortex(x, time);
    T sum(0);
    for (int c = first; c <= last; ++c)
      sum += error[c] * error[c];
    return sum;
  }
};
