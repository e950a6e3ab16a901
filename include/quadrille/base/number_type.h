/// @file
/// What the number types of a physics have in common: SIMD packs, dual numbers and tracers.
///
/// The operators `+ - * /` and the six comparisons accept such a number together with a constant or a scalar
/// Value. A comparison gives a mask, which supports `&`, `|`, `^` and `!`, and is passed to select(). Code
/// that uses a mask as a `bool`, or passes such a number to a function of `<cmath>`, fails with a static
/// assertion.
#pragma once

#include <quadrille/base/macros.h>

#include <concepts>
#include <type_traits>

namespace quadrille {
namespace detail {

// All number types pass `void` to these two functions, so that a source file reports each message once.
template <typename Void>
QUADRILLE_FUNCTION void reject_mask_as_bool() {
  static_assert(!std::is_void_v<Void>,
                "quadrille: a comparison of numbers of type T is a mask, not a bool. Write "
                "quadrille::select(mask, a, b) for if and ?:, & and | for && and ||, and quadrille::min and "
                "quadrille::max for std::min, std::max and std::clamp.");
}

template <typename Void>
QUADRILLE_FUNCTION void reject_standard_function() {
  static_assert(!std::is_void_v<Void>,
                "quadrille: the functions of <cmath> do not take a number of type T. Call those of "
                "quadrille/base/math.h: quadrille::exp for std::exp, and so on.");
}

/// `void`, but dependent on T.
template <typename T>
using DependentVoid = typename std::conditional<sizeof(T *) != 0, void, T>::type;

template <typename T>
concept PlainNumber = std::is_arithmetic_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, int>);

template <typename T>
concept NumberClass = requires { typename T::IsNumberClass; };

template <typename T>
concept MaskClass = requires { typename T::MaskedNumber; };

/// The result of comparing two values of type Number. Bits has the operators & | ! and a constructor from
/// bool.
template <typename Number, typename Bits>
struct Mask {
  using MaskedNumber = Number;
  Bits bits;

  QUADRILLE_FUNCTION Mask operator!() const { return {!bits}; }
  /// @cond
#define QUADRILLE_MASK_OPERATOR(op)                                                                          \
  QUADRILLE_FUNCTION friend Mask operator op(const Mask &a, const Mask &b) { return {a.bits op b.bits}; }    \
  QUADRILLE_FUNCTION friend Mask operator op(const Mask &a, bool b) { return {a.bits op Bits(b)}; }          \
  QUADRILLE_FUNCTION friend Mask operator op(bool a, const Mask &b) { return b op a; }                       \
  QUADRILLE_FUNCTION Mask &operator op## = (const Mask &b) { return *this = *this op b; }
  QUADRILLE_MASK_OPERATOR(&)
  QUADRILLE_MASK_OPERATOR(|)
#undef QUADRILLE_MASK_OPERATOR
  /// @endcond
  // xsimd's operator^ is wrong with AVX-512.
  QUADRILLE_FUNCTION friend Mask operator^(const Mask &a, const Mask &b) { return (a | b) & !(a & b); }

  // Overload resolution accepts these conversions, so that the compiler prints one assertion and not a list
  // of candidates.
  QUADRILLE_FUNCTION operator bool() const {
    reject_mask_as_bool<DependentVoid<Number>>();
    return false;
  }
  template <NumberClass T>
  QUADRILLE_FUNCTION operator T() const {
    return T(static_cast<bool>(*this));
  }
};

/// The number type that an argument converts to.
template <typename T>
struct NumberIn {
  using Type = T;
};

/// The number type of an operation on two arguments, either of which may be a constant.
template <typename A, typename B, typename X = typename NumberIn<A>::Type,
          typename Y = typename NumberIn<B>::Type>
using CommonNumber =
    typename std::conditional_t<std::is_arithmetic_v<X> && std::is_arithmetic_v<Y>, std::common_type<X, Y>,
                                std::conditional<NumberClass<Y> && std::is_convertible_v<X, Y>, Y, X>>::type;

template <typename A>
concept ClassOperand = NumberClass<typename NumberIn<A>::Type>;

template <typename A>
concept NumberOperand = ClassOperand<A> || PlainNumber<A> || MaskClass<A>;

/// Operands of which at least one converts to a number class, and at least one needs a conversion.
template <typename A, typename B>
concept OperandsNeedConversion =
    ((ClassOperand<A> && NumberOperand<B>) || (ClassOperand<B> && NumberOperand<A>)) &&
    !(std::is_same_v<A, B> && NumberClass<A>);

} // namespace detail

/// @cond
// Directs a call such as std::exp(x) to its overload for long double, and fails there with one assertion. A
// conversion to double would make `condition ? x : 0.5` ambiguous.
#define QUADRILLE_REJECT_STANDARD_FUNCTIONS(T)                                                               \
  template <std::same_as<long double> Plain>                                                                 \
    requires(!std::is_arithmetic_v<T>)                                                                       \
  operator Plain() const {                                                                                   \
    detail::reject_standard_function<detail::DependentVoid<Plain>>();                                        \
    return 0;                                                                                                \
  }
/// @endcond

/// The base of each number class. It makes argument-dependent lookup find the operators of this file and the
/// functions of math.h.
/// @tparam Derived The number class, which defines `+ - * /` and the comparisons for two operands of its
/// type.
/// @ingroup pointwise
template <typename Derived>
struct NumberBase {
  /// Identifies a number class.
  using IsNumberClass = void;

  /// Adds to this number.
  /// @param b The summand.
  /// @return This number.
  QUADRILLE_FUNCTION Derived &operator+=(const Derived &b) { return as_derived() = as_derived() + b; }
  /// Subtracts from this number.
  /// @param b The subtrahend.
  /// @return This number.
  QUADRILLE_FUNCTION Derived &operator-=(const Derived &b) { return as_derived() = as_derived() - b; }
  /// Multiplies this number.
  /// @param b The factor.
  /// @return This number.
  QUADRILLE_FUNCTION Derived &operator*=(const Derived &b) { return as_derived() = as_derived() * b; }
  /// Divides this number.
  /// @param b The divisor.
  /// @return This number.
  QUADRILLE_FUNCTION Derived &operator/=(const Derived &b) { return as_derived() = as_derived() / b; }
  /// Unary plus.
  /// @param a The operand.
  /// @return `a`.
  QUADRILLE_FUNCTION friend Derived operator+(const Derived &a) { return a; }
  /// @cond
  QUADRILLE_REJECT_STANDARD_FUNCTIONS(Derived)
  /// @endcond

private:
  QUADRILLE_FUNCTION Derived &as_derived() { return static_cast<Derived &>(*this); }
};

/// @cond
// These match their operands exactly. With implicit conversions, the built-in operators for long double would
// be candidates too.
#define QUADRILLE_CONVERTING_OPERATOR(op)                                                                    \
  template <typename A, typename B>                                                                          \
    requires detail::OperandsNeedConversion<A, B>                                                            \
  QUADRILLE_FUNCTION auto operator op(const A &a, const B &b) {                                              \
    using X = typename detail::NumberIn<A>::Type;                                                            \
    using Y = typename detail::NumberIn<B>::Type;                                                            \
    if constexpr (std::is_same_v<X, A> && std::is_same_v<Y, B>) {                                            \
      const detail::CommonNumber<A, B> &x = a, &y = b;                                                       \
      return x op y;                                                                                         \
    } else {                                                                                                 \
      const X &x = a;                                                                                        \
      const Y &y = b;                                                                                        \
      return x op y;                                                                                         \
    }                                                                                                        \
  }
QUADRILLE_CONVERTING_OPERATOR(+)
QUADRILLE_CONVERTING_OPERATOR(-)
QUADRILLE_CONVERTING_OPERATOR(*)
QUADRILLE_CONVERTING_OPERATOR(/)
QUADRILLE_CONVERTING_OPERATOR(<)
QUADRILLE_CONVERTING_OPERATOR(>)
QUADRILLE_CONVERTING_OPERATOR(<=)
QUADRILLE_CONVERTING_OPERATOR(>=)
QUADRILLE_CONVERTING_OPERATOR(==)
QUADRILLE_CONVERTING_OPERATOR(!=)
#undef QUADRILLE_CONVERTING_OPERATOR
/// @endcond

} // namespace quadrille
