// The functions of base/math.h and their derivatives, against <cmath> in long double.
#include "math_expressions.h"

#include <gtest/gtest.h>

#include <limits>

namespace {

using Real = long double;
constexpr Real infinity = std::numeric_limits<Real>::infinity();
constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();

struct Case {
  Real x, y, value;
  Real derivative; ///< NaN if the derivative is not to be checked.
  Real dx = 1, dy = 0;
};

template <typename Number>
class Math : public testing::Test {
protected:
  using Limits = std::numeric_limits<Number>;

  /// With both signs, and each exactly representable.
  static std::vector<Real> make_arguments() {
    const Number epsilon = Limits::epsilon();
    std::vector<Real> arguments{not_a_number};
    for (const Number x : std::initializer_list<Number>{0,
                                                        Limits::denorm_min(),
                                                        Limits::min(),
                                                        1e-20F,
                                                        1e-5F,
                                                        0.25,
                                                        0.5,
                                                        0.75,
                                                        0.9999F,
                                                        1 - epsilon,
                                                        1,
                                                        1 + epsilon,
                                                        1.5,
                                                        2,
                                                        3,
                                                        7.5,
                                                        12,
                                                        20,
                                                        40,
                                                        80,
                                                        88.5,
                                                        89,
                                                        100,
                                                        300,
                                                        700,
                                                        709.5,
                                                        710,
                                                        800,
                                                        1e6F,
                                                        1e20F,
                                                        Limits::max(),
                                                        Limits::infinity()})
      arguments.insert(arguments.end(), {x, -x});
    return arguments;
  }

  /// Results below the normal range may be flushed to zero.
  static bool is_close(Number actual, Real expected, Real ulps) {
    const auto rounded = static_cast<Number>(expected);
    if (std::isnan(expected))
      return std::isnan(actual);
    return actual == rounded ||
           (std::isfinite(rounded) &&
            std::abs(actual - expected) <= ulps * Limits::epsilon() * std::abs(expected) + 4 * Limits::min());
  }

  /// Checks both host scalars and the number type of a kernel.
  static void expect_results(const char *name, Expression expression, const std::vector<Case> &cases,
                             Real ulps = 8) {
    std::vector<Sample<Number>> in_kernel;
    in_kernel.reserve(cases.size());
    for (const Case &c : cases)
      in_kernel.push_back({{Number(c.x), Number(c.dx)}, {Number(c.y), Number(c.dy)}, {}});
    evaluate_in_kernel(expression, in_kernel);
    for (std::size_t k = 0; k < cases.size(); ++k)
      for (const bool on_host : {true, false}) {
        const Case &c = cases[k];
        const Sample<Number> &sample = in_kernel[k];
        const auto result = on_host ? evaluate_expression(expression, sample.x, sample.y) : sample.result;
        EXPECT_TRUE(is_close(result.value, c.value, ulps) &&
                    (c.value != 0 || std::signbit(result.value) == std::signbit(c.value)) &&
                    (std::isnan(c.derivative) || is_close(result.derivative, c.derivative, ulps)))
            << name << (on_host ? " on the host" : " in a kernel") << " at " << c.x << ", " << c.y << " is "
            << result.value << " with derivative " << result.derivative << "; expected " << c.value << " and "
            << c.derivative;
      }
  }

  static void expect_function(const char *name, Expression expression, Real (*function)(Real),
                              Real (*derivative)(Real), Real ulps = 8) {
    std::vector<Case> cases;
    for (const Real x : make_arguments()) {
      const Real value = function(x);
      cases.push_back({x, 0, value, std::isnan(value) ? not_a_number : derivative(x)});
      if (std::isfinite(static_cast<Number>(value)) && std::isfinite(1 / static_cast<Number>(x == 0 ? 1 : x)))
        cases.push_back({x, 0, value, 0, 0});
    }
    expect_results(name, expression, cases, ulps);
  }
};

using NumberTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(Math, NumberTypes);

#define EXPECT_FUNCTION(name, derivative, ...)                                                               \
  this->expect_function(                                                                                     \
      #name, Expression::name, [](Real x) { return std::name(x); },                                          \
      [](Real x) -> Real { return derivative; } __VA_OPT__(, ) __VA_ARGS__)
#define EXPECT_RESULTS(name, ...) this->expect_results(#name, Expression::name, __VA_ARGS__)

TYPED_TEST(Math, FunctionsAndDerivativesEqualThoseInLongDouble) {
  EXPECT_FUNCTION(abs, x < 0 ? -1 : 1);
  EXPECT_FUNCTION(sqrt, std::pow(std::abs(x), -0.5L) / 2);
  EXPECT_FUNCTION(cbrt, std::pow(std::abs(x), -2 / 3.L) / 3);
  EXPECT_FUNCTION(exp, std::exp(x));
  EXPECT_FUNCTION(expm1, std::exp(x));
  EXPECT_FUNCTION(log, 1 / x);
  EXPECT_FUNCTION(log1p, 1 / (1 + x));
  EXPECT_FUNCTION(erf, 2 / std::sqrt(std::acos(-1.L)) * std::exp(-x * x), 32);
  EXPECT_FUNCTION(sin, std::cos(x));
  EXPECT_FUNCTION(cos, -std::sin(x));
  EXPECT_FUNCTION(tan, std::pow(std::cos(x), -2));
  EXPECT_FUNCTION(asin, 1 / std::sqrt(std::fma(-x, x, 1)));
  EXPECT_FUNCTION(acos, -1 / std::sqrt(std::fma(-x, x, 1)));
  EXPECT_FUNCTION(atan, 1 / (1 + x * x));
  EXPECT_FUNCTION(sinh, std::cosh(x));
  EXPECT_FUNCTION(cosh, std::sinh(x));
  EXPECT_FUNCTION(tanh, std::pow(std::cosh(x), -2));
}

TYPED_TEST(Math, PowHasTheSpecialValuesOfTheStandard) {
  const std::vector<Real> arguments{0, -0.L, 0.5, -0.5, 1,        -1,        2,           -2,
                                    3, -3,   2.5, -2.5, infinity, -infinity, not_a_number};
  std::vector<Case> cases;
  for (const Real x : arguments)
    for (const Real y : arguments) {
      const Real value = std::pow(x, y);
      const bool is_smooth = std::isfinite(x) && std::isfinite(y) && std::isfinite(value);
      cases.push_back({x, y, value, !is_smooth ? not_a_number : y == 0 ? 0 : y * std::pow(x, y - 1)});
      if (is_smooth && x > 0)
        cases.push_back({x, y, value, value * std::log(x), 0, 1});
    }
  cases.push_back({0, 2, 0, 0, 0, 1});
  cases.push_back({-1, 0x1p23L + 1, -1, 0x1p23L + 1});
  cases.push_back({-1, 0x1p70L, 1, not_a_number});
  EXPECT_RESULTS(pow, cases);
}

TYPED_TEST(Math, AZeroFactorCancelsAnInfiniteDerivative) {
  const std::vector<Case> signed_power{{0, 0, 0, 0}, {-0.L, 0, -0.L, 0}, {4, 0, 8, 3}, {-4, 0, -8, 3}};
  EXPECT_RESULTS(root_times_x, signed_power);
  EXPECT_RESULTS(power_times_x, signed_power);
  EXPECT_RESULTS(norm_times_x, {{0, 0, 0, 0, 1, 1}, {3, 4, 15, 6.8L}});
  EXPECT_RESULTS(x_over_root, {{0, 0, 0, 1}, {1, 0, 0.5, 0.375}});
  EXPECT_RESULTS(root_times_expm1, {{0, 0, 0, 0}});
  EXPECT_RESULTS(sigmoid, {{1000, 0, 0, 0}, {-1000, 0, 1, 0}, {1000, 0, 0, 0, 0}, {0, 0, 0.5, -0.25}});
}

TYPED_TEST(Math, TwoInfiniteDerivativesGiveNaNAndNotAWrongLimit) {
  const quadrille::Dual<TypeParam> zero(0, 1);
  EXPECT_TRUE(std::isnan(evaluate_expression(Expression::root_squared, zero, zero).derivative));
}

TYPED_TEST(Math, ComparisonsActOnEachLane) {
  EXPECT_RESULTS(min, {{1, 2, 1, 1}, {2, 1, 1, 0}, {1, 1, 1, 1}, {infinity, -1, -1, 0}});
  EXPECT_RESULTS(max, {{1, 2, 2, 0}, {2, 1, 2, 1}, {1, 1, 1, 1}, {-infinity, -1, -1, 0}});
  EXPECT_RESULTS(negation, {{0, 0, -0.L, -1}, {-0.L, 0, 0, -1}, {2, 0, -2, -1}});
  EXPECT_RESULTS(unequal, {{1, 1, 0.5, 0}, {1, 2, 0.25, 0}, {not_a_number, not_a_number, 0.25, 0}});
  EXPECT_RESULTS(masks, {{1, 1, 19, 0}, {1, -1, 30, 0}, {-1, 1, 12, 0}, {-1, -2, 6, 0}, {0, 0, 2, 0}});
}

} // namespace
