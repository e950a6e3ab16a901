// The number type of a CPU kernel. It wraps an xsimd batch, whose masks convert to bool with AVX-512 and
// whose functions differ from <cmath> at special values.
#pragma once

#include <quadrille/base/math.h>

#if !QUADRILLE_GPU
#include <xsimd/xsimd.hpp>

#include <limits>
#include <numbers>

namespace quadrille::detail {

template <typename Number>
struct SimdPack : NumberBase<SimdPack<Number>> {
  using Batch = xsimd::batch<Number>;
  using Limits = std::numeric_limits<Number>;
  using Condition = Mask<SimdPack, xsimd::batch_bool<Number>>;

  Batch batch;

  SimdPack() = default;
  QUADRILLE_FUNCTION explicit SimdPack(const Batch &batch) : batch(batch) {}
  template <PlainNumber U>
  QUADRILLE_FUNCTION SimdPack(U constant) : batch(static_cast<Number>(constant)) {}

  // xsimd subtracts from zero, which loses the sign of a zero.
  QUADRILLE_FUNCTION friend SimdPack operator-(const SimdPack &a) { return SimdPack(Batch(-a.batch.data)); }
#define QUADRILLE_PACK_OPERATOR(Result, op)                                                                  \
  QUADRILLE_FUNCTION friend Result operator op(const SimdPack &a, const SimdPack &b) {                       \
    return Result{a.batch op b.batch};                                                                       \
  }
  QUADRILLE_PACK_OPERATOR(SimdPack, +)
  QUADRILLE_PACK_OPERATOR(SimdPack, -)
  QUADRILLE_PACK_OPERATOR(SimdPack, *)
  QUADRILLE_PACK_OPERATOR(SimdPack, /)
  QUADRILLE_PACK_OPERATOR(Condition, <)
  QUADRILLE_PACK_OPERATOR(Condition, >)
  QUADRILLE_PACK_OPERATOR(Condition, <=)
  QUADRILLE_PACK_OPERATOR(Condition, >=)
  QUADRILLE_PACK_OPERATOR(Condition, ==)
#undef QUADRILLE_PACK_OPERATOR
  // With AVX, xsimd's != is false for NaN.
  QUADRILLE_FUNCTION friend Condition operator!=(const SimdPack &a, const SimdPack &b) { return !(a == b); }

  QUADRILLE_FUNCTION friend SimdPack select(const Condition &condition, const SimdPack &a,
                                            const SimdPack &b) {
    return SimdPack(xsimd::select(condition.bits, a.batch, b.batch));
  }

#define QUADRILLE_PACK_FUNCTION(name)                                                                        \
  QUADRILLE_FUNCTION friend SimdPack name(const SimdPack &x) { return SimdPack(xsimd::name(x.batch)); }
  QUADRILLE_PACK_FUNCTION(abs)
  QUADRILLE_PACK_FUNCTION(sqrt)
  QUADRILLE_PACK_FUNCTION(sin)
  QUADRILLE_PACK_FUNCTION(cos)
  QUADRILLE_PACK_FUNCTION(tan)
  QUADRILLE_PACK_FUNCTION(asin)
  QUADRILLE_PACK_FUNCTION(acos)
  QUADRILLE_PACK_FUNCTION(atan)
  QUADRILLE_PACK_FUNCTION(sinh)
  QUADRILLE_PACK_FUNCTION(cosh)
  QUADRILLE_PACK_FUNCTION(tanh)
#undef QUADRILLE_PACK_FUNCTION

  // In xsimd these two overflow too early, and expm1 and log1p lose the sign of a zero.
  QUADRILLE_FUNCTION friend SimdPack exp(const SimdPack &x) {
    const Condition is_large = x > 64;
    return SimdPack(xsimd::exp(select(is_large, x - 1, x).batch)) * select(is_large, std::numbers::e, 1);
  }
  QUADRILLE_FUNCTION friend SimdPack expm1(const SimdPack &x) {
    const Condition is_large = x > 64;
    const SimdPack result(xsimd::expm1(select(is_large, x - 1, x).batch));
    return select(x == 0, x, result * select(is_large, std::numbers::e, 1));
  }
  QUADRILLE_FUNCTION friend SimdPack log1p(const SimdPack &x) {
    return select(x == 0, x, SimdPack(xsimd::log1p(x.batch)));
  }

  // In xsimd these two are wrong for a subnormal double.
  QUADRILLE_FUNCTION friend SimdPack log(const SimdPack &x) {
    const Condition is_small = x < Limits::min();
    const SimdPack result(xsimd::log(select(is_small, x * 0x1p60, x).batch));
    return select(is_small, result - 60 * std::numbers::ln2, result);
  }
  QUADRILLE_FUNCTION friend SimdPack cbrt(const SimdPack &x) {
    const Condition is_small = abs(x) < Limits::min();
    const SimdPack result(xsimd::cbrt(select(is_small, x * 0x1p60, x).batch));
    return select(is_small, result * 0x1p-20, result);
  }

  /// xsimd::erf returns NaN for large arguments. From 6 on, the function rounds to 1.
  QUADRILLE_FUNCTION friend SimdPack erf(const SimdPack &x) {
    return SimdPack(xsimd::erf(quadrille::min(quadrille::max(x, -6), 6).batch));
  }

  /// With the special values of std::pow. xsimd::pow returns zero for a zero base and any exponent.
  friend SimdPack pow(const SimdPack &x, const SimdPack &y) {
    const auto is_integer = [](const SimdPack &z) { return SimdPack(xsimd::trunc(z.batch)) == z; };
    const SimdPack sign(xsimd::bitofsign(x.batch) | Batch(1));
    const Condition is_one = (y == 0) | (x == 1) | ((x == -1) & (abs(y) == Limits::infinity()));
    const Condition is_undefined = (x < 0) & (x >= Limits::lowest()) & !is_integer(y);
    const SimdPack result = exp(y * log(abs(x))) * select(is_integer(y) & !is_integer(y / 2), sign, 1);
    return select(is_one, 1, select(is_undefined, Limits::quiet_NaN(), result));
  }
};

} // namespace quadrille::detail
#endif
