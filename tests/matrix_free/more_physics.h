// Systems, residuals, expressions and cell functors, written as a user would.
#pragma once

#include <quadrille/matrix_free/pointwise.h>
#include <quadrille/physics/helmholtz.h>

namespace user {

using quadrille::Gradient, quadrille::Matrix, quadrille::Tensor, quadrille::Value;
using quadrille::times_gradient, quadrille::times_value;

/// A distinct type, to be compiled for point counts that the library does not have.
struct Helmholtz : quadrille::Helmholtz {};

/// (curl v, curl u) + (∇·v, k ∇·u) + (ε(v), ε(u)) + (v, (∇u) b + M u), which is not symmetric.
struct VectorCalculusForm {
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Value<T, dim> u, Gradient<T, dim, dim> grad_u, T k, Tensor<T, dim> b,
                                     const Matrix<T, dim> &M) const {
    return quadrille::times_curl(curl(grad_u)) + quadrille::times_divergence<dim>(k * divergence(grad_u)) +
           times_symmetric_gradient(symmetric_gradient(grad_u)) + times_value(grad_u * b + M * u);
  }
};

struct FalselyIsotropic {
  static constexpr bool symmetric = true, isotropic = true;

  template <typename T>
  QUADRILLE_FUNCTION auto operator()(Gradient<T, 2> grad_u) const {
    return times_gradient(Tensor<T, 2>{{grad_u[0], 2 * grad_u[1]}});
  }
};

/// −Δu = exp(u).
struct Gelfand {
  static constexpr bool symmetric = true, nonlinear = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Value<T> u, Gradient<T, dim> grad_u) const {
    return times_gradient(grad_u) + times_value(-exp(u));
  }
};

/// Uses each mathematical function, for |u| < 1.
struct AllFunctions {
  static constexpr bool nonlinear = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Value<T> u, Gradient<T, dim> grad_u) const {
    using namespace quadrille;
    T sum =
        abs(u) + cbrt(2 + u) + exp(u) + expm1(u) + log(2 + u) + log1p(u) + sin(u) + cos(u) + tan(u) + asin(u);
    sum += 2 * acos(u) + atan(u) + sinh(u) + cosh(u) + tanh(u) + erf(u) + pow(2 + u, 1.5) + pow(2 + u, u);
    sum += min(u, 0.1) + 3 * max(u, -0.2) + quadrille::select(u > 0.3, u * u, 1) + u / (2 - u);
    return times_value(sum) + times_gradient(grad_u / sqrt(1 + dot(grad_u, grad_u)) * (1 + u * u));
  }
};

/// The right-hand side of a leap-frog step of u_tt = Δu − sin u.
struct SineGordon {
  double step;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Value<T> u, Gradient<T, dim> grad_u, T old_u) const {
    return times_value(2 * u - old_u - step * step * sin(u)) + times_gradient(-step * step * grad_u);
  }
};

/// (u − f)².
struct SquaredDifference {
  static constexpr bool componentwise = true;

  template <typename T>
  QUADRILLE_FUNCTION T operator()(Value<T> u, T f) const {
    return (u - f) * (u - f);
  }
};

struct SquaredGradient {
  template <typename T, int dim>
  QUADRILLE_FUNCTION T operator()(Gradient<T, dim> grad_u) const {
    return dot(grad_u, grad_u);
  }
};

/// a times |u − f|² plus b times (p − g)², for a velocity and a pressure.
struct FlowError {
  template <typename T, int dim, int n>
  QUADRILLE_FUNCTION T operator()(Value<T, n> w, Tensor<T, dim> f, T g, T a, T b) const {
    Tensor<T, dim> error = quadrille::slice<0, dim>(w) - f;
    return a * dot(error, error) + b * (w[dim] - g) * (w[dim] - g);
  }
};

/// An expression that does not read the solution.
struct Product {
  template <typename T>
  QUADRILLE_FUNCTION T operator()(T a, T b) const {
    return a * b;
  }
};

/// Stores the running maximum of u, and accumulates the gradient times `rate`.
struct History {
  template <typename T, int dim>
  QUADRILLE_FUNCTION void operator()(Value<T> u, Gradient<T, dim> grad_u, T rate, T &largest,
                                     Tensor<T, dim> &sum) const {
    largest = quadrille::max(largest, u);
    sum = sum + rate * grad_u;
  }
};

/// (v, c u) + (∇v, ∇u) after the mean of the cell's nodal values is subtracted from u. It is not symmetric.
struct MeanFree {
  static constexpr quadrille::Parts evaluates = quadrille::Parts::both, integrates = quadrille::Parts::both;
  static constexpr int n_coefficients = 1;

  template <typename Cell>
  QUADRILLE_FUNCTION void operator()(Cell &cell) const {
    using T = typename Cell::T;
    constexpr int n = Cell::nodes_1d, count = quadrille::power(n, Cell::dim);
    const auto &scratch = cell.shared().values;

    cell.gather();
    cell.for_each_node([&](const auto &node, const T &value) { scratch(cell.place(node)) = value; });
    cell.barrier();
    T sum(0);
    for (int k = 0; k < count; ++k)
      sum += scratch(cell.place({0, k % n, k / n % n, k / (n * n)}));
    cell.barrier();
    cell.for_each_node([&](const auto & /*node*/, T &value) { value -= sum / T(count); });

    cell.evaluate();
    cell.for_each_point([](auto &point) {
      point.factor.value[0] = point.coefficients[0] * point.u.value[0];
      point.factor.gradient[0] = point.u.gradient[0];
    });
    cell.integrate();
    cell.scatter();
  }
};

} // namespace user
