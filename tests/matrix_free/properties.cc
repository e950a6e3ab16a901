// What the probe determines of a physics, with no kernel and no mesh.
#include <quadrille/matrix_free/form/linearized.h>
#include <quadrille/matrix_free/kernel/probe.h>
#include <quadrille/physics/advection_diffusion_reaction.h>
#include <quadrille/physics/anisotropic_diffusion.h>
#include <quadrille/physics/boundary.h>
#include <quadrille/physics/elasticity.h>
#include <quadrille/physics/helmholtz.h>
#include <quadrille/physics/interior_penalty.h>
#include <quadrille/physics/laplace.h>
#include <quadrille/physics/mass.h>
#include <quadrille/physics/neo_hookean.h>
#include <quadrille/physics/stokes.h>
#include <quadrille/physics/upwind.h>

#include <quadrille/matrix_free/execution/bound_physics.h>
#include <quadrille/matrix_free/form/recorded.h>

#include <gtest/gtest.h>

namespace {

using namespace quadrille;

template <int n = 1, typename Physics>
detail::ProbeResult probe(const Physics &physics) {
  return detail::probe_physics<Physics, 3, n>(physics);
}

/// Declares all properties, and passes u, its gradient and a coefficient k to a generic lambda.
template <typename F>
struct FromLambda {
  static constexpr bool isotropic = true, componentwise = true;
  F f;

  template <typename T, int dim, int n>
  auto operator()(Value<T, n> u, Gradient<T, dim, n> grad_u, T k) const {
    return f(u, grad_u, k);
  }
};

#define PHYSICS(...)                                                                                         \
  FromLambda {                                                                                               \
    []([[maybe_unused]] auto u, [[maybe_unused]] auto grad_u, [[maybe_unused]] auto k) {                     \
      return __VA_ARGS__;                                                                                    \
    }                                                                                                        \
  }
template <typename F>
FromLambda(F) -> FromLambda<F>;

std::string classify(const detail::ProbeResult &probe_result) {
  return probe_result.linear ? "linear" : probe_result.affine ? "affine" : "nonlinear";
}
#define EXPECT_CLASS(expected, ...)                                                                          \
  {                                                                                                          \
    const auto physics = PHYSICS(times_value(__VA_ARGS__));                                                  \
    EXPECT_EQ(classify(probe(physics)), expected) << #__VA_ARGS__;                                           \
  }

TEST(Linearity, DoesNotDependOnThresholdsOrMagnitudes) {
  EXPECT_CLASS("nonlinear", select(u > 0, u, 0 * u));
  EXPECT_CLASS("nonlinear", min(u, 1e300));
  EXPECT_CLASS("nonlinear", select(k == 7, u * u, u));
  EXPECT_CLASS("nonlinear", select((k > 0) & (grad_u[1] > 1e9), u, 0));
  EXPECT_CLASS("nonlinear", u + 1e-300 * u * u);
  EXPECT_CLASS("nonlinear", k / u);
  EXPECT_CLASS("nonlinear", quadrille::abs(u));
  EXPECT_CLASS("nonlinear", quadrille::pow(k, u));
  EXPECT_CLASS("affine", u + 1e-300);
  EXPECT_CLASS("affine", u + max(k - 1e6, 0));
  EXPECT_CLASS("affine", select(k > 5, 1, u));
}

TEST(Linearity, IsPreservedByZerosAndFunctionsOfCoefficients) {
  EXPECT_CLASS("linear", u + 0 + 0 * k + 0 * u * u);
  EXPECT_CLASS("linear", (u + 1) * 2 - 2);
  EXPECT_CLASS("linear", u / k + quadrille::exp(k) * grad_u[0]);
  EXPECT_CLASS("linear", select((k > 0) | !(k < -1), u, 0));
  EXPECT_CLASS("linear", quadrille::pow(u, 1));
}

TEST(Symmetry, IsProvedForTheReadyMadePhysics) {
  for (const detail::ProbeResult &probe_result :
       {probe(Mass{}), probe(Laplace{}), probe<2>(Helmholtz{}), probe<3>(Elasticity{}), probe<4>(Stokes{}),
        probe(Robin{}), probe(Nitsche{}), probe<2>(InteriorPenalty{}), probe(Outflow{}),
        probe<3>(detail::Linearized<NeoHookean>{})}) {
    EXPECT_TRUE(probe_result.linear);
    EXPECT_TRUE(probe_result.symmetric);
  }
}

TEST(Symmetry, IsNotProvedWhereAnyCoefficientValueBreaksIt) {
  const auto in_one_branch = PHYSICS(times_value(select(k == 7, grad_u[0], u)));
  const auto tiny = PHYSICS(times_value(u + 1e-300 * quadrille::exp(-1e9 * k * k) * grad_u[0]));
  const auto quasilinear = PHYSICS(times_gradient((1 + u * u) * grad_u));
  for (const detail::ProbeResult &probe_result :
       {probe(AnisotropicDiffusion{}), probe(AdvectionDiffusionReaction{}), probe<2>(Upwind{}),
        probe(in_one_branch), probe(tiny), probe(detail::Linearized{quasilinear})}) {
    EXPECT_TRUE(probe_result.linear);
    EXPECT_FALSE(probe_result.symmetric);
  }
}

TEST(Symmetry, IsProvedForJacobiansOfEnergiesAndForAffinePhysics) {
  const auto p_laplace = PHYSICS(times_gradient(quadrille::pow(max(dot(grad_u, grad_u), k), 0.75) * grad_u) +
                                 times_value(quadrille::sqrt(quadrille::abs(u)) * u));
  const auto with_source = PHYSICS(times_gradient(grad_u) + times_value(u - k));
  EXPECT_TRUE(probe(detail::Linearized{p_laplace}).linear);
  EXPECT_TRUE(probe(detail::Linearized{p_laplace}).symmetric);
  EXPECT_TRUE(probe(with_source).symmetric);
}

TEST(Isotropy, IsCheckedInEveryBranch) {
  const auto of_norm = PHYSICS(times_gradient(max(quadrille::sqrt(dot(grad_u, grad_u)), k) * grad_u));
  const auto in_one_branch = PHYSICS(times_value(select(k > 1e6, grad_u[2], u)));
  const auto in_condition = PHYSICS(times_gradient(select(grad_u[0] > 1e6, k, 1) * grad_u));
  EXPECT_TRUE(probe(Laplace{}).isotropic);
  EXPECT_TRUE(probe<3>(Helmholtz{}).isotropic);
  EXPECT_TRUE(probe(of_norm).isotropic);
  EXPECT_FALSE(probe(in_one_branch).isotropic);
  EXPECT_FALSE(probe(in_condition).isotropic);
}

/// Performs the check of bind_physics() for a physics that is compiled for each component count n.
template <int... n, typename Physics>
bool verify_componentwise(const Physics &physics) {
  detail::KernelList<Physics, double> list;
  ((list.keys.push_back({2, 3, false, n}), list.kernels.emplace_back().probe = probe<n, Physics>), ...);
  return detail::verify_componentwise(list, 0, list.kernels[0].probe(physics), physics);
}

TEST(Componentwise, MeansTheSameScalarPhysicsOnEachComponent) {
  const auto sum_of_squares = PHYSICS(dot(u, u));
  const auto coupled = PHYSICS(times_value(select(k > 1e6, dot(u, u), 1) * u));
  const auto unequal = PHYSICS(times_value(Tensor<decltype(k), 2>{{u[0], k * u[1]}}));
  const auto depends_on_count = PHYSICS(times_value(static_cast<int>(sizeof(u) / sizeof(k)) * u));
  EXPECT_TRUE((verify_componentwise<1, 2, 3>(Helmholtz{})));
  EXPECT_TRUE((verify_componentwise<2, 3>(sum_of_squares)));
  EXPECT_FALSE(verify_componentwise<2>(coupled));
  EXPECT_FALSE(verify_componentwise<2>(unequal));
  EXPECT_FALSE((verify_componentwise<1, 2>(depends_on_count)));
}

} // namespace
