/// @file
/// The arguments and results of a physics at a quadrature point.
///
/// A point-wise physics is a trivially copyable functor whose `const operator()` is a template with the
/// number type `T` as its first parameter. It takes a quadrille::Value, a quadrille::Gradient or both in that
/// order, and then up to 16 coefficients with 48 scalars in total, each a `T`, a `Tensor<T, dim>` or a
/// `Matrix<T, dim>`. It returns times_value(), times_gradient() or their sum. It may declare these constants
/// as `static constexpr bool`:
///
/// | Constant | Meaning |
/// |---|---|
/// | `symmetric` | The bilinear form, or that of the Jacobian, is symmetric |
/// | `componentwise` | Each component has the same scalar physics |
/// | `isotropic` | Rotating the input gradients rotates the output gradients equally |
/// | `nonlinear` | It is a residual, and the kernels of its Jacobian are compiled |
/// | `on_boundary`, `on_interior_faces` | It is integrated over faces; see pointwise_faces.h |
#pragma once

#include <quadrille/base/math.h>
#include <quadrille/base/tensor.h>

#include <type_traits>

namespace quadrille {

/// @addtogroup pointwise
/// @{

/// The value of the solution at a quadrature point: a vector of n > 1 components.
/// @tparam T The number type.
/// @tparam n The number of components.
template <typename T, int n = 1>
struct Value : Tensor<T, n> {};

/// The value of a scalar solution at a quadrature point. It converts to T.
/// @tparam T The number type.
template <typename T>
struct Value<T, 1> {
  T value; ///< The value.
  /// Converts to the number type.
  /// @return The value.
  QUADRILLE_FUNCTION operator T() const { return value; } // NOLINT(google-explicit-constructor)
  /// @cond
  QUADRILLE_REJECT_STANDARD_FUNCTIONS(T)
  /// @endcond
};

namespace detail {
template <typename T>
struct NumberIn<Value<T, 1>> : NumberIn<T> {};
} // namespace detail

/// The gradient of the solution in real space: a matrix with one row for each of n > 1 components.
/// @tparam T The number type.
/// @tparam dim The space dimension.
/// @tparam n The number of components.
template <typename T, int dim, int n = 1>
struct Gradient : Matrix<T, n, dim> {};

/// The gradient of a scalar solution in real space: a vector.
/// @tparam T The number type.
/// @tparam dim The space dimension.
template <typename T, int dim>
struct Gradient<T, dim, 1> : Tensor<T, dim> {};

/// The symmetric part of a gradient.
/// @tparam T The number type.
/// @tparam dim The space dimension.
/// @param gradient The gradient ∇u of a field of dim components.
/// @return (∇u + ∇uᵀ) / 2.
template <typename T, int dim>
QUADRILLE_FUNCTION Matrix<T, dim> symmetric_gradient(const Matrix<T, dim> &gradient) {
  return T(0.5F) * (gradient + transpose(gradient));
}

/// The divergence of a vector field.
/// @tparam T The number type.
/// @tparam dim The space dimension.
/// @param gradient The gradient of a field of dim components.
/// @return The trace of `gradient`.
template <typename T, int dim>
QUADRILLE_FUNCTION T divergence(const Matrix<T, dim> &gradient) {
  return trace(gradient);
}

/// The curl of a vector field.
/// @tparam T The number type.
/// @tparam dim The space dimension.
/// @param gradient The gradient of a field of dim components.
/// @return A scalar in 2D, and a vector in 3D.
template <typename T, int dim>
QUADRILLE_FUNCTION auto curl(const Matrix<T, dim> &gradient) {
  const Matrix<T, dim> &g = gradient;
  if constexpr (dim == 2)
    return g[1][0] - g[0][1];
  else
    return Tensor<T, 3>{{g[2][1] - g[1][2], g[0][2] - g[2][0], g[1][0] - g[0][1]}};
}

/// What a cell functor evaluates or integrates.
enum class Parts {
  values,    ///< Values only.
  gradients, ///< Gradients only.
  both       ///< Values and gradients.
};

/// The values and gradients of all components at a quadrature point, as a cell functor accesses them.
/// @tparam T The number type.
/// @tparam dim The space dimension.
/// @tparam n The number of components. The members are indexed by component for n = 1 too.
template <typename T, int dim, int n>
struct PointData {
  Tensor<T, n> value;         ///< The value of each component.
  Matrix<T, n, dim> gradient; ///< The gradient of each component, in real space.
};

/// The type of the part of an Integrand that a physics omits.
struct Absent {};

/// The result of a physics: the integrand of (v, value) + (∇v, gradient). Construct it with times_value() and
/// times_gradient().
/// @tparam V The type of the factor of the test function's value, or Absent.
/// @tparam G The type of the factor of the test function's gradient, or Absent.
template <typename V, typename G>
struct Integrand {
  V value;    ///< The factor of the test function's value.
  G gradient; ///< The factor of the test function's gradient.
};

/// The term (v, factor).
/// @tparam T The type of the factor.
/// @param factor A scalar for one component, and a vector for several.
/// @return The Integrand of the term.
template <typename T>
QUADRILLE_FUNCTION Integrand<T, Absent> times_value(const T &factor) {
  return {factor, {}};
}

/// The term (v, u) for the solution's own value.
/// @tparam T The number type.
/// @tparam n The number of components.
/// @param factor The value u.
/// @return The Integrand of the term.
template <typename T, int n>
QUADRILLE_FUNCTION auto times_value(const Value<T, n> &factor) {
  return Integrand<std::conditional_t<n == 1, T, Tensor<T, n>>, Absent>{factor, {}};
}

/// The term (∇v, factor).
/// @tparam Entry The number type, or the row type of a matrix.
/// @tparam n The number of entries or rows.
/// @param factor A vector for one component, and a matrix with one row per component for several.
/// @return The Integrand of the term.
template <typename Entry, int n>
QUADRILLE_FUNCTION Integrand<Absent, Tensor<Entry, n>> times_gradient(const Tensor<Entry, n> &factor) {
  return {{}, factor};
}

/// The term (ε(v), factor), where ε(v) is the symmetric gradient.
/// @tparam T The number type.
/// @tparam dim The space dimension, and the number of components.
/// @param factor A matrix.
/// @return The Integrand of the term.
template <typename T, int dim>
QUADRILLE_FUNCTION auto times_symmetric_gradient(const Matrix<T, dim> &factor) {
  return times_gradient(symmetric_gradient(factor));
}

/// The term (∇·v, factor).
/// @tparam dim The space dimension, and the number of components. It must be given explicitly.
/// @tparam T The number type.
/// @param factor A scalar.
/// @return The Integrand of the term.
template <int dim, typename T>
QUADRILLE_FUNCTION auto times_divergence(const T &factor) {
  return times_gradient(Matrix<T, dim>::from([&](int i) QUADRILLE_INLINE {
    return Tensor<T, dim>::from([&](int j) QUADRILLE_INLINE { return i == j ? factor : T(0); });
  }));
}

/// The term (curl v, factor) in 2D.
/// @tparam T The number type.
/// @param factor A scalar.
/// @return The Integrand of the term.
template <typename T>
QUADRILLE_FUNCTION auto times_curl(const T &factor) {
  return times_gradient(Matrix<T, 2>{{{{T(0), -factor}}, {{factor, T(0)}}}});
}

/// The term (curl v, f) in 3D.
/// @tparam T The number type.
/// @param f A vector.
/// @return The Integrand of the term.
template <typename T>
QUADRILLE_FUNCTION auto times_curl(const Tensor<T, 3> &f) {
  return times_gradient(Matrix<T, 3>{{{{T(0), -f[2], f[1]}}, {{f[2], T(0), -f[0]}}, {{-f[1], f[0], T(0)}}}});
}

namespace detail {
template <typename A, typename B>
QUADRILLE_FUNCTION auto add_parts(const A &a, const B &b) {
  if constexpr (std::is_same_v<B, Absent>)
    return a;
  else if constexpr (std::is_same_v<A, Absent>)
    return b;
  else
    return a + b;
}
} // namespace detail

/// The sum of two terms.
/// @tparam V1,G1 The types of the parts of `a`.
/// @tparam V2,G2 The types of the parts of `b`.
/// @param a The first term.
/// @param b The second term.
/// @return The Integrand of the sum. A part is Absent if it is in both terms.
template <typename V1, typename G1, typename V2, typename G2>
QUADRILLE_FUNCTION auto operator+(const Integrand<V1, G1> &a, const Integrand<V2, G2> &b) {
  auto value = detail::add_parts(a.value, b.value);
  auto gradient = detail::add_parts(a.gradient, b.gradient);
  return Integrand<decltype(value), decltype(gradient)>{value, gradient};
}

/// @}

} // namespace quadrille
