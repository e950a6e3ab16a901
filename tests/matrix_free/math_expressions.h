// The expressions that math.cc checks, for any number type.
#pragma once

#include <quadrille/base/dual.h>

#include <vector>

/// Expands F(name, expression in x and y).
#define FOR_EACH_EXPRESSION(F)                                                                               \
  F(pow, pow(x, y))                                                                                          \
  F(min, min(x, y))                                                                                          \
  F(max, max(x, y))                                                                                          \
  F(negation, -x)                                                                                            \
  F(root_times_x, sqrt(abs(x)) * x)                                                                          \
  F(power_times_x, pow(abs(x), 0.5) * x)                                                                     \
  F(norm_times_x, sqrt(x *x + y * y) * x)                                                                    \
  F(x_over_root, x / (1 + sqrt(abs(x))))                                                                     \
  F(root_times_expm1, expm1(x) * cbrt(x))                                                                    \
  F(root_squared, sqrt(x) * sqrt(x))                                                                         \
  F(sigmoid, 1 / (1 + exp(x)))                                                                               \
  F(unequal, select(x != y, 1, 2) / 4)                                                                       \
  F(masks, select((x > 0) & (0 < y), 1, 0) + select((x >= 0) | (y <= 0), 2, 0) + select(!(x == y), 4, 0) +   \
               select((x > 0) ^ (y > 0), 8, 0) + select(((x > 0) & true) | false, 16, 0))

enum class Expression {
#define ENUMERATOR(name, ...) name,
  QUADRILLE_FOR_EACH_MATH_FUNCTION(ENUMERATOR) FOR_EACH_EXPRESSION(ENUMERATOR)
#undef ENUMERATOR
};

template <typename T>
QUADRILLE_FUNCTION T evaluate_expression(Expression expression, const T &x, const T &y) {
  using namespace quadrille;
  switch (expression) {
#define CASE(name, ...)                                                                                      \
  case Expression::name:                                                                                     \
    return T(__VA_ARGS__);
#define FUNCTION_CASE(name) CASE(name, quadrille::name(x))
    QUADRILLE_FOR_EACH_MATH_FUNCTION(FUNCTION_CASE)
    FOR_EACH_EXPRESSION(CASE)
#undef FUNCTION_CASE
#undef CASE
  }
  return x;
}

template <typename Number>
struct Sample {
  quadrille::Dual<Number> x, y, result;
};

/// Sets each result in a Kokkos kernel, with the number type of a cell kernel. Adjacent samples share a SIMD
/// pack.
template <typename Number>
void evaluate_in_kernel(Expression expression, std::vector<Sample<Number>> &samples);
