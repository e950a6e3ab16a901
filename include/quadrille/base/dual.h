/// @file
/// Dual numbers, for forward automatic differentiation. Each function of math.h has an overload for them.
#pragma once

#include <quadrille/base/math.h>

namespace quadrille {
namespace detail {

/// Resolves the indeterminate form 0 · ∞: returns 0 where `condition` holds, and otherwise `product`.
template <typename Condition, typename T>
QUADRILLE_FUNCTION T zero_product_where(const Condition &condition, const T &product) {
  if constexpr (has_infinity<T>)
    return quadrille::select(condition, T(0), product);
  else
    return product;
}

template <typename T>
QUADRILLE_FUNCTION T square(const T &x) {
  return x * x;
}

/// A type that Dual<T> treats as a constant, with derivative zero.
template <typename U, typename T>
concept ConstantOf = PlainNumber<U> || std::is_same_v<U, T>;

} // namespace detail

/// @addtogroup pointwise
/// @{

/// A number together with its derivative in one direction. Comparisons use only the value.
/// @tparam T A scalar or a SIMD pack.
template <typename T>
struct Dual : NumberBase<Dual<T>> {
  T value;      ///< The value.
  T derivative; ///< The derivative.
  /// Whether it derives from a function whose derivative may be infinite. Inlining makes this a compile-time
  /// constant, so only products with such a number pay for the test for 0 · ∞. A default initializer would
  /// keep tensors of dual numbers out of registers.
  bool singular;

  /// Leaves the members uninitialized.
  Dual() = default;
  /// Constructs from the members.
  /// @param value The value.
  /// @param derivative The derivative.
  /// @param singular Whether the derivative may be infinite.
  QUADRILLE_FUNCTION Dual(const T &value, const T &derivative, bool singular = false)
      : value(value), derivative(derivative), singular(singular) {}
  /// Converts a constant, whose derivative is zero.
  /// @tparam U An arithmetic type, or T.
  /// @param constant The value.
  template <detail::ConstantOf<T> U>
  QUADRILLE_FUNCTION Dual(const U &constant)
      : Dual(T(constant), T(-0.F)) {} // NOLINT(google-explicit-constructor)

  /// Negation.
  /// @param a The operand.
  /// @return -a.
  QUADRILLE_FUNCTION friend Dual operator-(const Dual &a) { return {-a.value, -a.derivative, a.singular}; }
  /// Addition.
  /// @param a,b The operands.
  /// @return a + b.
  QUADRILLE_FUNCTION friend Dual operator+(const Dual &a, const Dual &b) {
    return {a.value + b.value, a.derivative + b.derivative, a.singular || b.singular};
  }
  /// Subtraction.
  /// @param a,b The operands.
  /// @return a - b.
  QUADRILLE_FUNCTION friend Dual operator-(const Dual &a, const Dual &b) {
    return {a.value - b.value, a.derivative - b.derivative, a.singular || b.singular};
  }
  /// Multiplication. A zero factor with a finite derivative cancels an infinite derivative of the other.
  /// @param a,b The operands.
  /// @return a b.
  QUADRILLE_FUNCTION friend Dual operator*(const Dual &a, const Dual &b) {
    return {a.value * b.value, a.multiply_derivative(b) + b.multiply_derivative(a), a.singular || b.singular};
  }
  /// Division. On a GPU a subnormal divisor counts as zero.
  /// @param a The dividend.
  /// @param b The divisor.
  /// @return a / b.
  QUADRILLE_FUNCTION friend Dual operator/(const Dual &a, const Dual &b) {
    const T inverse = detail::reciprocal<true>(b.value), quotient = a.value * inverse;
    return {quotient, (a.derivative - b.multiply_derivative({quotient, a.derivative, a.singular})) * inverse,
            a.singular || b.singular};
  }
  /// Multiplication of a constant by a dual number.
  /// @tparam U An arithmetic type, or T.
  /// @param a The constant.
  /// @param b The dual number.
  /// @return a b.
  template <detail::ConstantOf<T> U>
  QUADRILLE_FUNCTION friend Dual operator*(const U &a, const Dual &b) {
    return {T(a) * b.value, b.multiply_derivative(a), b.singular};
  }
  /// Multiplication of a dual number by a constant.
  /// @tparam U An arithmetic type, or T.
  /// @param a The dual number.
  /// @param b The constant.
  /// @return a b.
  template <detail::ConstantOf<T> U>
  QUADRILLE_FUNCTION friend Dual operator*(const Dual &a, const U &b) {
    return b * a;
  }

  /// Compares the values.
  /// @param a,b The operands.
  /// @return The mask of a < b.
  QUADRILLE_FUNCTION friend auto operator<(const Dual &a, const Dual &b) { return a.value < b.value; }
  /// Compares the values.
  /// @param a,b The operands.
  /// @return The mask of a > b.
  QUADRILLE_FUNCTION friend auto operator>(const Dual &a, const Dual &b) { return a.value > b.value; }
  /// Compares the values.
  /// @param a,b The operands.
  /// @return The mask of a <= b.
  QUADRILLE_FUNCTION friend auto operator<=(const Dual &a, const Dual &b) { return a.value <= b.value; }
  /// Compares the values.
  /// @param a,b The operands.
  /// @return The mask of a >= b.
  QUADRILLE_FUNCTION friend auto operator>=(const Dual &a, const Dual &b) { return a.value >= b.value; }
  /// Compares the values.
  /// @param a,b The operands.
  /// @return The mask of a == b.
  QUADRILLE_FUNCTION friend auto operator==(const Dual &a, const Dual &b) { return a.value == b.value; }
  /// Compares the values.
  /// @param a,b The operands.
  /// @return The mask of a != b.
  QUADRILLE_FUNCTION friend auto operator!=(const Dual &a, const Dual &b) { return a.value != b.value; }

  /// Applies a function by the chain rule.
  /// @param f The function at `value`.
  /// @param f_prime Its derivative at `value`, which must be finite.
  /// @return The function of this dual number.
  QUADRILLE_FUNCTION Dual apply_chain_rule(const T &f, const T &f_prime) const {
    return {f, f_prime * derivative, singular};
  }
  /// Applies a function whose derivative may be infinite. A zero `derivative` stays zero.
  /// @param f The function at `value`.
  /// @param f_prime Its derivative at `value`.
  /// @return The function of this dual number.
  QUADRILLE_FUNCTION Dual apply_singular_chain_rule(const T &f, const T &f_prime) const {
    return {f, detail::zero_product_where(derivative == T(0), f_prime * derivative), true};
  }

private:
  /// The term derivative · factor of the product rule. It vanishes where `factor` is zero and has a finite
  /// derivative, as in sqrt(abs(u)) * u at 0. If both derivatives are infinite, they do not determine the
  /// limit.
  QUADRILLE_FUNCTION T multiply_derivative(const Dual &factor) const {
    const T product = derivative * factor.value;
    if (!singular)
      return product;
    if (!factor.singular)
      return detail::zero_product_where(factor.value == T(0), product);
    return detail::zero_product_where(
        (factor.value == T(0)) & (quadrille::abs(factor.derivative) < T(INFINITY)), product);
  }
};

/// Chooses between two dual numbers without a branch.
/// @tparam Condition `bool`, or the mask type of T.
/// @tparam T A scalar or a SIMD pack.
/// @param condition A comparison of numbers.
/// @param a The result where `condition` holds.
/// @param b The result elsewhere.
/// @return `a` or `b`, lane by lane.
template <typename Condition, typename T>
QUADRILLE_FUNCTION Dual<T> select(const Condition &condition, const Dual<T> &a, const Dual<T> &b) {
  return {select(condition, a.value, b.value), select(condition, a.derivative, b.derivative),
          a.singular || b.singular};
}

/// @cond
// In the expression for the derivative, x is the argument and f the value of the function.
#define QUADRILLE_DUAL_FUNCTION(name, rule, derivative)                                                      \
  template <typename T>                                                                                      \
  QUADRILLE_FUNCTION Dual<T> name(const Dual<T> &a) {                                                        \
    const T x = a.value, f = quadrille::name(x);                                                             \
    return a.rule(f, derivative);                                                                            \
  }
QUADRILLE_DUAL_FUNCTION(abs, apply_chain_rule, select(x < T(0), T(-1), T(1)))
QUADRILLE_DUAL_FUNCTION(sqrt, apply_singular_chain_rule, T(0.5) / quadrille::abs(f))
QUADRILLE_DUAL_FUNCTION(cbrt, apply_singular_chain_rule, T(1) / (T(3) * f * f))
QUADRILLE_DUAL_FUNCTION(exp, apply_singular_chain_rule, f)
QUADRILLE_DUAL_FUNCTION(expm1, apply_singular_chain_rule, quadrille::exp(x))
QUADRILLE_DUAL_FUNCTION(log, apply_chain_rule, detail::reciprocal<true>(x))
QUADRILLE_DUAL_FUNCTION(log1p, apply_chain_rule, T(1) / (T(1) + x))
QUADRILLE_DUAL_FUNCTION(sin, apply_chain_rule, quadrille::cos(x))
QUADRILLE_DUAL_FUNCTION(cos, apply_chain_rule, -quadrille::sin(x))
QUADRILLE_DUAL_FUNCTION(tan, apply_chain_rule, T(1) + f * f)
QUADRILLE_DUAL_FUNCTION(asin, apply_singular_chain_rule, T(1) / quadrille::sqrt((T(1) - x) * (T(1) + x)))
QUADRILLE_DUAL_FUNCTION(acos, apply_singular_chain_rule, T(-1) / quadrille::sqrt((T(1) - x) * (T(1) + x)))
QUADRILLE_DUAL_FUNCTION(atan, apply_chain_rule, T(1) / (T(1) + x * x))
QUADRILLE_DUAL_FUNCTION(sinh, apply_singular_chain_rule, quadrille::cosh(x))
QUADRILLE_DUAL_FUNCTION(cosh, apply_singular_chain_rule, quadrille::sinh(x))
QUADRILLE_DUAL_FUNCTION(tanh, apply_chain_rule, detail::square(T(1) / quadrille::cosh(x)))
QUADRILLE_DUAL_FUNCTION(erf, apply_chain_rule, T(1.1283791670955126) * quadrille::exp(-x * x))
#undef QUADRILLE_DUAL_FUNCTION
/// @endcond

/// The power function for dual numbers.
/// @tparam T A scalar or a SIMD pack.
/// @param base The base.
/// @param exponent The exponent.
/// @return `base` to the power `exponent`, and its derivative.
template <typename T>
QUADRILLE_FUNCTION Dual<T> pow(const Dual<T> &base, const Dual<T> &exponent) {
  const T x = base.value, y = exponent.value, f = quadrille::pow(x, y);
  const T by_base = detail::zero_product_where(y == T(0), y * quadrille::pow(x, y - T(1)));
  const T by_exponent = detail::zero_product_where(f == T(0), f * quadrille::log(x));
  return {f,
          base.apply_singular_chain_rule(f, by_base).derivative +
              exponent.apply_singular_chain_rule(f, by_exponent).derivative,
          true};
}

/// @}

} // namespace quadrille
