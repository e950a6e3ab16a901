// The results that deal.II's tutorials publish.
#include "more_physics.h"
#include "reference.h"

#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/manifold_lib.h>
#include <deal.II/lac/solver_gmres.h>

using namespace quadrille;
using dealii::Point;

namespace {

class Published : public testing::Test {
protected:
  void SetUp() override {
    if (filter_compiled_degrees({1, 2, 4}).size() < 3 || compiled_rules.size() < 3)
      GTEST_SKIP() << "needs the degrees 1, 2 and 4, and all rules";
  }
};

/// The manufactured flow of step-104.
struct Flow {
  /// The derivative of sin²πx sin²πy sin²πz with the given order in each direction.
  static double derivative(const Point<3> &x, const std::array<int, 3> &orders) {
    double product = 1;
    for (int d = 0; d < 3; ++d)
      product *= (orders[d] == 0 ? 0.5 : 0) -
                 std::pow(2 * M_PI, orders[d]) * std::cos(2 * M_PI * x[d] + orders[d] * M_PI / 2) / 2;
    return product;
  }
  static double velocity(const Point<3> &x, int c, std::array<int, 3> orders = {}) {
    std::array<int, 3> other = orders;
    ++orders[(c + 1) % 3];
    ++other[(c + 2) % 3];
    return derivative(x, orders) - derivative(x, other);
  }
  static double pressure(const Point<3> &x) {
    return std::cos(M_PI * x[0]) * std::cos(M_PI * x[1]) * std::cos(M_PI * x[2]);
  }
  static double force(const Point<3> &x, int c) {
    return M_PI * pressure(x + 0.5 * Point<3>::unit_vector(c)) - velocity(x, c, {2, 0, 0}) -
           velocity(x, c, {0, 2, 0}) - velocity(x, c, {0, 0, 2});
  }
  template <typename F>
  static Coefficients tabulate(const Space<3> &space, const F &f) {
    return space.tabulate([&](const Point<3> &x) { return Point<3>(f(x, 0), f(x, 1), f(x, 2)); });
  }
};

} // namespace

TEST_F(Published, SineGordonNormsAreThoseOfStep48) {
  Problem<2> problem;
  dealii::GridGenerator::hyper_cube(*problem.mesh, -15, 15);
  problem.mesh->refine_global(5);
  for (const double radius : {11, 6})
    problem.refine([&](const Point<2> &x) { return x.norm() < radius; });
  problem.distribute(4);
  ASSERT_EQ(problem.dofs.n_dofs(), 63529);
  const Space<2> space = problem.make_space({Rule::lobatto}), gauss = problem.make_space();

  const double step = 5. / 853, omega = std::sqrt(0.75);
  const auto interpolate_at_time = [&](double t) {
    const auto wave = [&](double x) {
      return 4 * std::atan(std::sin(omega * t) / (2 * omega * std::cosh(x / 2)));
    };
    return space.interpolate(*problem.mapping, [&](const Point<2> &x) { return wave(x[0]) * wave(x[1]); });
  };
  Vector<double> u = interpolate_at_time(-10), previous = interpolate_at_time(-10 - step);
  const Vector<double> inverse = inverse_mass(space);
  PointValues old = space.point_values();
  const auto leapfrog = make_operator(space, user::SineGordon{step}, old.values());
  const auto square = make_functional(gauss, user::SquaredDifference{}, 0);
  for (const double norm : {9.5599, 23.497, 29.495, 27.202, 18.398}) {
    EXPECT_NEAR(std::sqrt(square.integrate(u)), norm, 6e-4);
    for (int k = 0; k < 200 && norm != 18.398; ++k) {
      old.update(previous);
      leapfrog.residual(previous, u);
      previous.scale(inverse);
      u.swap(previous);
    }
  }
}

TEST_F(Published, Step66NewtonConvergesQuadratically) {
  Problem<2> problem;
  dealii::GridGenerator::hyper_ball(*problem.mesh);
  problem.mesh->set_all_manifold_ids(1);
  problem.mesh->set_all_manifold_ids_on_boundary(0);
  problem.mesh->set_manifold(0, dealii::SphericalManifold<2>());
  dealii::TransfiniteInterpolationManifold<2> interior_manifold;
  interior_manifold.initialize(*problem.mesh);
  problem.mesh->set_manifold(1, interior_manifold);
  problem.mesh->refine_global(1);
  problem.mapping = std::make_unique<dealii::MappingQ<2>>(4);
  problem.distribute(4);
  problem.fix_boundary();
  const Space<2> space = problem.make_space();

  const auto F = make_operator(space, user::Gelfand{});
  auto J = make_jacobian(space, user::Gelfand{});
  Vector<double> u(F.layout()), r = u;
  std::vector<double> steps;
  Multigrid multigrid(J);
  for (int k = 0; k < 4; ++k) {
    F.residual(r, u);
    J.linearize_at(u);
    multigrid.update();
    Vector<double> step(F.layout());
    dealii::SolverControl control(50, 1e-12);
    FusedCG<double>(control).solve(J, step, r, multigrid);
    u -= step;
    steps.push_back(step.l2_norm());
  }
  using testing::DoubleNear;
  EXPECT_THAT(steps, testing::ElementsAre(DoubleNear(3.61904, 1e-5), DoubleNear(0.104353, 1e-6),
                                          DoubleNear(1.0511e-4, 1e-8), testing::Lt(1e-9)));
  EXPECT_NEAR(
      std::sqrt(
          make_functional(problem.make_space({Rule::gauss_plus_one}), user::SquaredGradient{}).integrate(u)),
      0.773426, 1e-6);
}

TEST_F(Published, StokesErrorsAreThoseOfStep104) {
  for (const auto &[level, velocity_error, pressure_error] :
       {std::tuple(2, 0.04512777779, 0.1489693597), std::tuple(3, 0.006038671786, 0.01232929908)}) {
    Problem<3> flow;
    dealii::GridGenerator::hyper_cube(*flow.mesh);
    flow.mesh->refine_global(level);
    const auto make_space = [&](dealii::DoFHandler<3> &dofs, const dealii::FiniteElement<3> &element,
                                Rule rule) {
      dofs.reinit(*flow.mesh);
      dofs.distribute_dofs(element);
      std::vector<bool> is_velocity(element.n_components(), element.n_components() > 1);
      flow.constraints.clear();
      if (is_velocity.size() > 3)
        is_velocity[3] = false;
      if (is_velocity[0])
        dealii::DoFTools::make_zero_boundary_constraints(dofs, flow.constraints,
                                                         dealii::ComponentMask(is_velocity));
      flow.constraints.close();
      return Space<3>(*flow.mapping, dofs, flow.constraints, {rule});
    };
    const dealii::FE_Q<3> quadratic(2), linear(1);
    dealii::DoFHandler<3> velocity_dofs, pressure_dofs;
    const auto viscous = make_operator(
        make_space(velocity_dofs, dealii::FESystem<3>(quadratic, 3), Rule::gauss), Laplace{}, 1);
    const auto mass = make_operator(make_space(pressure_dofs, linear, Rule::gauss), Mass{}, 1);
    const Space<3> fine =
        make_space(flow.dofs, dealii::FESystem<3>(quadratic, 3, linear, 1), Rule::gauss_plus_one);
    const Space<3> space = flow.make_space();

    Coefficients loads = Flow::tabulate(fine, Flow::force);
    loads.emplace_back(0);
    Vector<double> w = make_operator(fine, Mass{}, 1).right_hand_side(loads);
    const BlockOperator system(make_operator(space, Stokes{}, 1), {3, 1});
    BlockVector<double> b, x;
    system.initialize_dof_vector(b);
    system.initialize_dof_vector(x);
    system.split(b, w);
    dealii::SolverControl control(100, 1e-8 * b.l2_norm());
    dealii::SolverGMRES<BlockVector<double>>::AdditionalData settings(52);
    settings.right_preconditioning = true;
    dealii::SolverGMRES<BlockVector<double>> solver(control, settings);
    const StokesPreconditioner preconditioner(system, viscous, mass);
    solver.solve(system, x, b, preconditioner);
    EXPECT_LE(control.last_step(), level == 2 ? 10 : 20) << "step-104 takes no more";
    control.set_tolerance(1e-12 * b.l2_norm());
    solver.solve(system, x, b, preconditioner);

    x.block(1).add(-(mass.right_hand_side(1) * x.block(1)));
    system.join(w, x);
    const auto error = [&](double velocity_weight) {
      const auto velocity =
          Flow::tabulate(space, [](const Point<3> &p, int c) { return Flow::velocity(p, c); });
      return std::sqrt(make_functional(space, user::FlowError{}, velocity, space.tabulate(Flow::pressure),
                                       velocity_weight, 1 - velocity_weight)
                           .integrate(w));
    };
    EXPECT_NEAR(error(1) / velocity_error, 1, 1e-6);
    // The published errors are from solves to 1e-8, which determine fewer digits of this one.
    EXPECT_NEAR(error(0), pressure_error, 3e-7);
  }
}
