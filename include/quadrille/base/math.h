/// @file
/// Mathematical functions for point-wise code, for scalars, SIMD packs and dual numbers.
///
/// `abs`, `sqrt`, `cbrt`, `exp`, `expm1`, `log`, `log1p`, `erf`, `sin`, `cos`, `tan`, `asin`, `acos`, `atan`,
/// `sinh`, `cosh` and `tanh` in namespace quadrille each take one number, or a scalar Value, and return a
/// number of that type. They agree with `<cmath>` at zeros, infinities and the edges of their domains.
#pragma once

#include <quadrille/base/number_type.h>

#include <cmath>
#include <type_traits>

namespace quadrille {

namespace detail {
/// Whether arithmetic in T can give indeterminate forms such as 0 · ∞.
template <typename T>
inline constexpr bool has_infinity = true;

/// 1 / x for a normal floating-point number x. A GPU's division spends most of its time on the other cases.
/// With `allows_special`, x may also be zero, infinite or NaN, and subnormal numbers count as zero.
template <bool allows_special = false, typename T>
QUADRILLE_FUNCTION T reciprocal(const T &x) {
#ifdef __CUDA_ARCH__
  T r;
  if constexpr (std::is_same_v<T, double>) {
    // The estimate has about 20 correct bits, and this iteration triples them.
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    const T error = 1 - x * r;
    const T refined = r + r * (error + error * error);
    r = allows_special && refined != refined ? r : refined;
  } else if constexpr (std::is_same_v<T, float>) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
  } else {
    r = T(1) / x;
  }
  return r;
#else
  return T(1) / x;
#endif
}
} // namespace detail

/// @addtogroup pointwise
/// @{

/// Expands `F(name)` for each mathematical function of one argument.
/// @param F A macro with one parameter.
// clang-format off
#define QUADRILLE_FOR_EACH_MATH_FUNCTION(F)                                                                  \
  F(abs) F(sqrt) F(cbrt) F(exp) F(expm1) F(log) F(log1p) F(erf)                                              \
  F(sin) F(cos) F(tan) F(asin) F(acos) F(atan) F(sinh) F(cosh) F(tanh)
// clang-format on

/// @cond
// Lookup finds the standard function for a scalar, and the type's own function for a number class. The empty
// parameter pack gives a standard template precedence if a program sees both.
#define QUADRILLE_MATH_FUNCTION(name)                                                                        \
  template <typename X, typename... None>                                                                    \
  QUADRILLE_FUNCTION auto name(const X &x, None...) {                                                        \
    using std::name;                                                                                         \
    return name(static_cast<typename detail::NumberIn<X>::Type>(x));                                         \
  }
QUADRILLE_FOR_EACH_MATH_FUNCTION(QUADRILLE_MATH_FUNCTION)
#undef QUADRILLE_MATH_FUNCTION
/// @endcond

/// The power function, with the special values of std::pow. On a CPU its relative error grows in proportion
/// to the absolute value of `exponent * log(base)`, so write a square as a product.
/// @tparam A,B Number types. Either may be that of a constant.
/// @tparam None Empty. It gives std::pow precedence if a program sees both.
/// @param base The base.
/// @param exponent The exponent.
/// @return `base` to the power `exponent`.
template <typename A, typename B, typename... None>
QUADRILLE_FUNCTION auto pow(const A &base, const B &exponent, None... /*none*/) {
  using T = detail::CommonNumber<A, B>;
  using std::pow;
  return pow(T(base), T(exponent));
}

/// Chooses between two numbers without a branch. Both are computed.
/// @tparam Condition `bool`, or the mask type of a comparison.
/// @tparam A,B Number types. Either may be that of a constant.
/// @param condition A comparison of numbers, or several combined with `&`, `|`, `^` and `!`.
/// @param a The result where `condition` holds.
/// @param b The result elsewhere.
/// @return `a` or `b`, lane by lane. Two integers give a floating-point number.
template <typename Condition, typename A, typename B>
QUADRILLE_FUNCTION auto select(const Condition &condition, const A &a, const B &b) {
  using T = detail::CommonNumber<A, B>;
  if constexpr (std::is_integral_v<Condition>) {
    // Two integers give a floating-point number, as with a mask. Otherwise select(c, 1, 2) / 4 would
    // truncate.
    using Chosen = std::conditional_t<std::is_integral_v<T>, double, T>;
    return condition ? Chosen(a) : Chosen(b);
  } else {
    using Chosen = std::conditional_t<std::is_arithmetic_v<T>, typename Condition::MaskedNumber, T>;
    static_assert(detail::NumberClass<Chosen>,
                  "quadrille: select() takes numbers. Call it for each entry of a tensor.");
    return select(condition, Chosen(a), Chosen(b));
  }
}

/// The minimum of two numbers, lane by lane.
/// @tparam A,B Number types. Either may be that of a constant.
/// @tparam T Their common type.
/// @param a The first number.
/// @param b The second number.
/// @return `b` where it is less than `a`, and otherwise `a`.
template <typename A, typename B, typename T = detail::CommonNumber<A, B>>
QUADRILLE_FUNCTION T min(const A &a, const B &b) {
  if constexpr (std::is_arithmetic_v<T>)
    return T(b) < T(a) ? T(b) : T(a);
  else
    return select(T(b) < T(a), T(b), T(a));
}

/// The maximum of two numbers, lane by lane.
/// @tparam A,B Number types. Either may be that of a constant.
/// @tparam T Their common type.
/// @param a The first number.
/// @param b The second number.
/// @return `b` where it is greater than `a`, and otherwise `a`.
template <typename A, typename B, typename T = detail::CommonNumber<A, B>>
QUADRILLE_FUNCTION T max(const A &a, const B &b) {
  if constexpr (std::is_arithmetic_v<T>)
    return T(a) < T(b) ? T(b) : T(a);
  else
    return select(T(a) < T(b), T(b), T(a));
}

/// @}

} // namespace quadrille
