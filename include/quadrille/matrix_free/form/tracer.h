// A number type that records how a result depends on the solution, and tests identities exactly.
#pragma once

#include <quadrille/base/math.h>

#include <cstdint>
#include <cstring>

// A physics is inlined into its caller; inlining these too would only cost build time.
#ifdef __CUDACC__
#define QUADRILLE_OUTLINED __host__ __device__ __attribute__((noinline)) inline
#else
#define QUADRILLE_OUTLINED __attribute__((noinline)) inline
#endif

namespace quadrille::detail {

/// An integer modulo the prime 2^61 - 1. Arithmetic has no rounding, overflow or underflow.
struct Residue {
  static constexpr std::uint64_t modulus = (std::uint64_t{1} << 61) - 1;
  std::uint64_t integer = 0;

  friend bool operator==(Residue a, Residue b) = default;
  QUADRILLE_FUNCTION friend Residue operator+(Residue a, Residue b) {
    return {(a.integer + b.integer) % modulus};
  }
  QUADRILLE_FUNCTION friend Residue operator-(Residue a) {
    return {a.integer == 0 ? 0 : modulus - a.integer};
  }
  QUADRILLE_FUNCTION friend Residue operator*(Residue a, Residue b) {
    const __uint128_t product = static_cast<__uint128_t>(a.integer) * b.integer;
    return Residue{static_cast<std::uint64_t>(product) & modulus} +
           Residue{static_cast<std::uint64_t>(product >> 61)};
  }

  /// By Fermat's little theorem. Zero gives zero.
  QUADRILLE_OUTLINED Residue invert() const {
    Residue result{1}, square = *this;
    for (std::uint64_t exponent = modulus - 2; exponent != 0; exponent /= 2, square = square * square)
      if (exponent % 2 == 1)
        result = result * square;
    return result;
  }

  /// A pseudorandom function of this residue, a different one for each seed.
  QUADRILLE_OUTLINED Residue hash(std::uint64_t seed) const {
    Residue state = *this;
    for (int round = 0; round < 4; ++round) {
      state = state + Residue{seed % modulus} + Residue{modulus / 7 + round};
      state = state * state * state;
      state.integer = (state.integer ^ state.integer >> 29) % modulus;
    }
    return state;
  }

  /// The exact image of a finite x, which is an integer times a power of 2.
  QUADRILLE_OUTLINED static Residue from_double(double x) {
    std::uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;
    const int biased = static_cast<int>(bits >> 52 & 0x7ff), exponent = (biased > 0 ? biased : 1) - 1075;
    const Residue magnitude = Residue{bits % hidden_bit + (biased > 0 ? hidden_bit : 0)} *
                              Residue{std::uint64_t{1} << (exponent % 61 + 61) % 61};
    return bits >> 63 != 0 ? -magnitude : magnitude;
  }
};

/// A sum of a literal and of terms of the kinds below. A physics cannot branch on it, so one call gives the
/// kinds of terms in its result for all values of the solution and the coefficients.
///
/// `value` is the expression at pseudorandom inputs. Each function of math.h and each comparison counts as a
/// new variable, a hash of its arguments. Two different expressions of degree d then have the same value with
/// a probability of about d / 2^61, however small their difference and in whichever branch of select().
struct Tracer : NumberBase<Tracer> {
  static constexpr unsigned coefficient = 1, linear = 2, nonlinear = 4;

  Residue value, literal;
  unsigned terms = 0;

  Tracer() = default;
  QUADRILLE_FUNCTION Tracer(Residue value, Residue literal, unsigned terms)
      : value(value), literal(literal), terms(terms) {}
  template <PlainNumber U>
  QUADRILLE_FUNCTION Tracer(U constant)
      : value(Residue::from_double(static_cast<double>(constant))), literal(value) {}

  QUADRILLE_FUNCTION bool depends_on_solution() const { return (terms & (linear | nonlinear)) != 0; }
  /// Whether a term is independent of the solution.
  QUADRILLE_FUNCTION bool has_offset() const { return (terms & coefficient) != 0 || literal.integer != 0; }

  QUADRILLE_OUTLINED friend Tracer operator-(const Tracer &a) { return {-a.value, -a.literal, a.terms}; }
  QUADRILLE_OUTLINED friend Tracer operator+(const Tracer &a, const Tracer &b) {
    return {a.value + b.value, a.literal + b.literal, a.terms | b.terms};
  }
  QUADRILLE_FUNCTION friend Tracer operator-(const Tracer &a, const Tracer &b) { return a + -b; }
  QUADRILLE_OUTLINED friend Tracer operator*(const Tracer &a, const Tracer &b) {
    return {a.value * b.value, a.literal * b.literal,
            a.get_terms_times_offset(b) | b.get_terms_times_offset(a) |
                (a.depends_on_solution() && b.depends_on_solution() ? nonlinear : 0)};
  }
  QUADRILLE_OUTLINED friend Tracer operator/(const Tracer &a, const Tracer &b) {
    const Residue inverse = b.value.invert();
    return a * (b.terms == 0 ? Tracer(inverse, inverse, 0) : b.make_function(inverse));
  }

  /// The weight of the first branch of select(), where a kernel has 1 or 0.
  struct Weight;
  using Condition = Mask<Tracer, Weight>;

#define QUADRILLE_TRACER_FUNCTION(name)                                                                      \
  QUADRILLE_FUNCTION friend Tracer name(const Tracer &x) { return x.apply_function(#name); }
  QUADRILLE_FOR_EACH_MATH_FUNCTION(QUADRILLE_TRACER_FUNCTION)
#undef QUADRILLE_TRACER_FUNCTION

  QUADRILLE_OUTLINED friend Tracer pow(const Tracer &base, const Tracer &exponent) {
    constexpr std::uint64_t max_expanded_exponent = 16;
    if (exponent.terms != 0 || exponent.value.integer > max_expanded_exponent)
      return (base + exponent.apply_function("exponent")).apply_function("pow");
    Tracer product = 1;
    for (std::uint64_t k = 0; k < exponent.value.integer; ++k)
      product *= base;
    return product;
  }

  /// An arbitrary function of this number, determined by `name`.
  QUADRILLE_OUTLINED Tracer apply_function(const char *name) const {
    std::uint64_t seed = 0;
    for (; *name != 0; ++name)
      seed = seed * 256 + *name;
    return make_function(value.hash(seed));
  }

private:
  QUADRILLE_FUNCTION Tracer make_function(Residue result) const {
    return {result, {}, depends_on_solution() ? nonlinear : coefficient};
  }

  /// The kinds of terms in the product of this number's terms and the offset of `factor`.
  QUADRILLE_FUNCTION unsigned get_terms_times_offset(const Tracer &factor) const {
    return factor.has_offset() ? terms : 0;
  }
};

struct Tracer::Weight {
  Tracer weight;

  QUADRILLE_FUNCTION explicit Weight(const Tracer &weight) : weight(weight) {}
  QUADRILLE_FUNCTION Weight operator!() const { return Weight(1 - weight); }
  QUADRILLE_FUNCTION Weight operator&(const Weight &b) const { return Weight(weight * b.weight); }
  QUADRILLE_FUNCTION Weight operator|(const Weight &b) const {
    return Weight(weight + b.weight - weight * b.weight);
  }
};

#define QUADRILLE_TRACER_COMPARISON(op)                                                                      \
  QUADRILLE_FUNCTION Tracer::Condition operator op(const Tracer &a, const Tracer &b) {                       \
    return {Tracer::Weight((a - b).apply_function(#op))};                                                    \
  }
QUADRILLE_TRACER_COMPARISON(<)
QUADRILLE_TRACER_COMPARISON(>)
QUADRILLE_TRACER_COMPARISON(<=)
QUADRILLE_TRACER_COMPARISON(>=)
QUADRILLE_TRACER_COMPARISON(==)
QUADRILLE_TRACER_COMPARISON(!=)
#undef QUADRILLE_TRACER_COMPARISON

QUADRILLE_OUTLINED Tracer select(const Tracer::Condition &condition, const Tracer &a, const Tracer &b) {
  return b + condition.bits.weight * (a - b);
}

template <>
inline constexpr bool has_infinity<Tracer> = false;

} // namespace quadrille::detail

#undef QUADRILLE_OUTLINED
