// Whole schemes with terms on faces: published errors, conservation, and multigrid.
#include "physics.h"
#include "reference.h"

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/fe/mapping_q_cache.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/lac/solver_gmres.h>

using namespace dealii;
using quadrille::Rule;
using DeviceVector = quadrille::Vector<double>;

namespace {

/// With p + 2 Gauss points.
template <int dim, typename Function>
double l2_error(const Problem<dim> &problem, const DeviceVector &u, const Function &exact) {
  const ValueArray entries = problem.from_device(u);
  FEValues<dim> values(*problem.mapping, problem.dofs.get_fe(), QGauss<dim>(problem.dofs.get_fe().degree + 2),
                       update_values | update_quadrature_points | update_JxW_values);
  std::vector<types::global_dof_index> dofs(values.dofs_per_cell);
  double sum = 0;
  for (const auto &cell : problem.dofs.active_cell_iterators())
    if (cell->is_locally_owned()) {
      values.reinit(cell);
      cell->get_dof_indices(dofs);
      for (const unsigned q : values.quadrature_point_indices()) {
        double error = exact(values.quadrature_point(q));
        for (const unsigned i : values.dof_indices())
          error -= entries[dofs[i]] * values.shape_value(i, q);
        sum += error * error * values.JxW(q);
      }
    }
  return std::sqrt(Utilities::MPI::sum(sum, MPI_COMM_WORLD));
}

/// Returns the iterations.
unsigned solve(const quadrille::Operator<double> &A, DeviceVector &u, const DeviceVector &b,
               double tolerance) {
  SolverControl control(100, tolerance * b.l2_norm());
  A.initialize_dof_vector(u);
  quadrille::MultigridOptions options;
  options.direct_size = 30;
  quadrille::FusedCG<>(control).solve(A, u, b, quadrille::Multigrid(A, options));
  return control.last_step();
}

/// Of degree 2, so that the cells at a hanging face leave no gap.
template <int dim>
std::unique_ptr<Mapping<dim>> quadratic_mapping(const Triangulation<dim> &mesh) {
  auto mapping = std::make_unique<MappingQCache<dim>>(2);
  mapping->initialize(
      MappingQ<dim>(1), mesh,
      [](const auto & /*cell*/, Point<dim> x) {
        const Point<dim> old = x;
        for (int d = 0; d < dim; ++d)
          x[d] += 0.3 * old[(d + 1) % dim] * (1 - old[(d + 1) % dim]) * (1 + old[d]);
        return x;
      },
      false);
  return mapping;
}

template <int dim>
void make_curved_and_adaptive(Problem<dim> &problem, int n_components) {
  problem.element = Element::discontinuous;
  make_box(*problem.mesh, 2, 0, true);
  for (const double radius : {0.8, 0.4})
    problem.refine([&](const Point<dim> &x) { return x.norm() < radius; });
  problem.mapping = quadratic_mapping(*problem.mesh);
  problem.distribute(2, n_components);
}

template <int dim>
double gas_at_rest_but_for_waves(const Point<dim> &x, unsigned c) {
  return (c == 0 ? 1 : c == dim + 1 ? 3 : 0) + 0.2 * std::sin(3 * x[0] + (c + 1) * x[1] - x[dim - 1]);
}

template <int dim, typename Cells, typename Flux, typename FarField, typename Wall>
void check_euler(Rule rule) {
  Problem<dim> problem;
  make_curved_and_adaptive(problem, dim + 2);
  const auto space = problem.make_space({rule});
  const auto between = interior_faces(*problem.mapping, space),
             outside = boundary_faces(*problem.mapping, space);

  auto open = make_operator(space, Cells{});
  open += make_term(between, Flux{});
  Tensor<1, dim> momentum;
  for (int d = 0; d < dim; ++d)
    momentum[d] = 0.1 * (d + 2);
  open += make_term(outside, FarField{}, 0.1, momentum, 0.1 * (dim + 2) + 2);
  const DeviceVector stream = space.interpolate(*problem.mapping, [](const Point<dim> &, unsigned c) {
    return 0.1 * (c + 1) + (c == dim + 1 ? 2 : 0);
  });
  DeviceVector residual = stream;
  open.residual(residual, stream);
  EXPECT_LE(residual.linfty_norm(), 1e-14) << "a uniform stream is steady";

  auto closed = make_operator(space, Cells{});
  closed += make_term(between, Flux{});
  closed += make_term(outside, Wall{});
  DeviceVector w = space.interpolate(*problem.mapping, gas_at_rest_but_for_waves<dim>);
  const DeviceVector start = w;
  quadrille::LowStorageRungeKutta stepper(inverse_cell_mass(space));
  for (int step = 0; step < 20; ++step)
    stepper.step(closed, w, 0, 1e-3);
  w -= start;
  EXPECT_GE(w.linfty_norm(), 0.01);
  for (const int c : {0, dim + 1}) {
    quadrille::Coefficients only(dim + 2);
    only[c] = 1;
    EXPECT_NEAR(closed.right_hand_side(only) * w, 0, 1e-14) << "walls keep component " << c;
  }
}

} // namespace

TEST(InteriorPenalty, ErrorsAreThoseOfStep59) {
  if (filter_compiled_degrees({5}).empty())
    GTEST_SKIP() << "needs degree 5";
  const int p = 5;
  for (const auto &[refinements, published] : {std::pair(1, 0.667141), {2, 0.0232412}, {3, 0.00034861}}) {
    Problem<3> problem;
    problem.element = Element::discontinuous;
    GridGenerator::hyper_rectangle(*problem.mesh, {0, 0, 0}, {2.5, 2.8, 2.8}, true);
    make_periodic_in_x(*problem.mesh);
    problem.mesh->refine_global(refinements);
    problem.distribute(p);
    const double k = 2.4 * numbers::PI;
    const auto exact = [&](const Point<3> &x) {
      return std::cos(k * x[0]) * std::cos(k * x[1]) * std::cos(k * x[2]);
    };
    const auto flux = [&](const Point<3> &x, const Tensor<1, 3> &n) {
      return -k * std::cos(k * x[0]) *
             (n[1] * std::sin(k * x[1]) * std::cos(k * x[2]) +
              n[2] * std::cos(k * x[1]) * std::sin(k * x[2]));
    };
    const Mapping<3> &mapping = *problem.mapping;
    const DoFHandler<3> &dof_handler = problem.dofs;

    const quadrille::Space space(mapping, dof_handler);
    const auto fixed = boundary_faces(mapping, space, {2});
    const auto open = boundary_faces(mapping, space, {3, 4, 5});
    const double penalty = p * (p + 1);
    auto A = make_operator(space, quadrille::Laplace{}, 1);
    A += make_term(interior_faces(mapping, space), quadrille::InteriorPenalty{}, 1, penalty);
    A += make_term(fixed, quadrille::Nitsche{}, 1, 2 * penalty);
    auto b = A.right_hand_side(space.tabulate([&](const Point<3> &x) { return 3 * k * k * exact(x); }));
    b += make_load(fixed, quadrille::NitscheLoad{}, 1, 2 * penalty, fixed.tabulate(exact));
    b += make_load(open, quadrille::Neumann{}, open.tabulate(flux));

    DeviceVector u;
    const unsigned iterations = solve(A, u, b, 1e-12);
    EXPECT_LE(iterations, 7);
    EXPECT_NEAR(l2_error(problem, u, exact) / published, 1, 2e-5);
  }
}

TEST(MultigridWithFaces, IterationsStayFlatUnderAdaptiveRefinement) {
  for (const Element element : {Element::continuous, Element::discontinuous, Element::gauss_nodes})
    for (const int p : filter_compiled_degrees({1, 2, 3})) {
      Problem<2> problem;
      problem.element = element;
      make_box(*problem.mesh, 2, 0.1);
      if (p == 2)
        make_periodic_in_x(*problem.mesh);
      problem.mesh->refine_global(2);
      std::vector<unsigned> iterations;
      for (int cycle = 0; cycle < 4; ++cycle) {
        problem.refine([&](const Point<2> &x) { return cycle == 0 || x.norm() < 1. / cycle; });
        problem.mapping = make_curved_mapping(*problem.mesh, 2);
        problem.distribute(p);
        const auto space = problem.make_space();
        // Only these terms keep the operator from being singular.
        auto A = make_operator(space, quadrille::Laplace{}, 1);
        const auto wall = boundary_faces(*problem.mapping, space, {3});
        A += make_term(wall, quadrille::Robin{},
                       wall.tabulate([](const Point<2> &x) { return 1 + 100 * x[0]; }));
        A +=
            make_term(boundary_faces(*problem.mapping, space, {2}), quadrille::Nitsche{}, 1, 2 * p * (p + 1));
        if (element != Element::continuous)
          A += make_term(interior_faces(*problem.mapping, space), quadrille::InteriorPenalty{}, 1,
                         p * (p + 1));
        DeviceVector u;
        iterations.push_back(solve(A, u, A.right_hand_side(1), 1e-8));
      }
      EXPECT_LE(iterations.back(), iterations[0] + 1) << "degree " << p;
      EXPECT_LE(iterations[0], element == Element::gauss_nodes ? 12 : 7) << "degree " << p;
    }
}

TEST(MultigridWithFaces, ServesNewtonsMethodForARadiatingWall) {
  Problem<2> problem;
  make_box(*problem.mesh, 2, 0.2);
  problem.mesh->refine_global(3);
  problem.distribute(2);
  const auto space = problem.make_space();
  auto F = make_operator(space, quadrille::Laplace{}, 1);
  auto J = make_jacobian(space, quadrille::Laplace{}, 1);
  // A flux of 16 enters at x = 0, so u = 2 at x = 1 and u = 18 - 16 x.
  for (const quadrille::FaceTerm &term :
       {make_term(boundary_faces(*problem.mapping, space, {0}), quadrille::Neumann{}, -16),
        make_term(boundary_faces(*problem.mapping, space, {1}), user::BlackBody{})}) {
    F += term;
    J += term;
  }
  DeviceVector u = space.interpolate(*problem.mapping, [](const Point<2> &) { return 2.5; }), r = u, step;
  const quadrille::MultigridOptions options{{}, false, 30};
  J.linearize_at(u);
  quadrille::Multigrid updated(J, options);
  for (int k = 0; k < 5; ++k) {
    F.residual(r, u);
    J.linearize_at(u);
    updated.update();
    DeviceVector ours = u, fresh = u;
    updated.vmult(ours, u);
    quadrille::Multigrid(J, options).vmult(fresh, u);
    EXPECT_LE((ours -= fresh).l2_norm(), 1e-10 * fresh.l2_norm());
    EXPECT_LE(solve(J, step, r, 1e-8), 7);
    u -= step;
  }
  EXPECT_LE(l2_error(problem, u, [](const Point<2> &x) { return 18 - 16 * x[0]; }), 1e-11);
}

TEST(Upwind, CarriesAPolynomialExactly) {
  Problem<3> problem;
  problem.element = Element::discontinuous;
  make_box(*problem.mesh, 2, 0, true);
  problem.refine([](const Point<3> &x) { return x.norm() < 0.5; });
  problem.distribute(2);
  const auto space = problem.make_space();
  const auto outside = boundary_faces(*problem.mapping, space);
  const Tensor<1, 3> b({1, -2, 0.5});
  const auto exact = [](const Point<3> &x) { return x[0] * x[1] + x[2] * x[2]; };
  auto A = make_operator(space, quadrille::Transport{}, b);
  A += make_term(interior_faces(*problem.mapping, space), quadrille::Upwind{}, b);
  A += make_term(outside, quadrille::Outflow{}, b);
  auto load = A.right_hand_side(space.tabulate([](const Point<3> &x) { return x[1] - 2 * x[0] + x[2]; }));
  load += make_load(outside, quadrille::Inflow{}, b, outside.tabulate(exact));

  DeviceVector u;
  A.initialize_dof_vector(u);
  SolverControl control(1000, 1e-13);
  SolverGMRES<DeviceVector>(control).solve(A, u, load, inverse_cell_mass(space));
  EXPECT_LE(l2_error(problem, u, exact), 1e-11);
}

TEST(InverseCellMass, UndoesTheMassMatrix) {
  for (const int degree : compiled_degrees) {
    Problem<3> problem;
    problem.element = degree % 2 == 0 ? Element::discontinuous : Element::gauss_nodes;
    make_box(*problem.mesh, 3, 0.2, true);
    problem.mapping = quadratic_mapping(*problem.mesh);
    problem.distribute(degree, 1 + degree % 3);
    const auto space = problem.make_space();
    const quadrille::Coefficient density = space.tabulate([](const Point<3> &x) { return 1 + 5 * x[0]; });
    const ValueArray x = problem.make_random_entries();
    DeviceVector y = problem.to_device(
        space, problem.compute_product(space, make_operator(space, quadrille::Mass{}, density), x));
    inverse_cell_mass(space, density).vmult(y, y);
    EXPECT_LE(relative_difference(problem.from_device(y), x), 1e-12) << "degree " << degree;
    EXPECT_ERROR(inverse_cell_mass(space, -1), "positive density");
  }
}

TEST(LowStorageRungeKutta, HasOrderFour) {
  Problem<2> problem;
  problem.element = Element::discontinuous;
  make_box(*problem.mesh, 2, 0.2);
  problem.distribute(2);
  const auto space = problem.make_space();
  // u' + t u = 0
  const quadrille::Coefficient clock;
  const auto A = make_operator(space, quadrille::Mass{}, clock);
  quadrille::LowStorageRungeKutta stepper(inverse_cell_mass(space));
  const auto error = [&](int n) {
    DeviceVector u = problem.to_device(space, ValueArray(problem.dofs.n_dofs(), 1));
    for (int step = 0; step < n; ++step)
      stepper.step(A, u, 2. * step / n, 2. / n, clock);
    u.add(-std::exp(-2));
    return u.linfty_norm();
  };
  EXPECT_NEAR(std::log2(error(40) / error(80)), 4, 0.15);
}

TEST(Euler, KeepsAUniformStreamAndConservesIn2D) {
  check_euler<2, quadrille::Euler, quadrille::EulerFlux, quadrille::EulerFarField, quadrille::EulerWall>(
      Rule::gauss);
}

TEST(Euler, KeepsAUniformStreamAndConservesIn3D) {
  using user::Explicit;
  if (std::ranges::count(compiled_rules, Rule::gauss_plus_one) == 0)
    GTEST_SKIP() << "needs the rule gauss_plus_one";
  check_euler<3, Explicit<quadrille::Euler>, Explicit<quadrille::EulerFlux>,
              Explicit<quadrille::EulerFarField>, Explicit<quadrille::EulerWall>>(Rule::gauss_plus_one);
}

TEST(Euler, JacobianEqualsFiniteDifferences) {
  Problem<2> problem;
  make_curved_and_adaptive(problem, 4);
  const auto space = problem.make_space();
  auto A = make_operator(space, quadrille::Euler{});
  auto J = make_jacobian(space, quadrille::Euler{});
  for (const quadrille::FaceTerm &term :
       {make_term(interior_faces(*problem.mapping, space), quadrille::EulerFlux{}),
        make_term(boundary_faces(*problem.mapping, space, {0, 1}), quadrille::EulerWall{}),
        make_term(boundary_faces(*problem.mapping, space, {2, 3}), quadrille::EulerFarField{}, 1,
                  Tensor<1, 2>({0.1, 0.2}), 3)}) {
    A += term;
    J += term;
  }
  // The flux has a kink where both sides are equal.
  DeviceVector w = space.interpolate(*problem.mapping, gas_at_rest_but_for_waves<2>), ahead = w, behind = w,
               product = w;
  w.add(0.05, problem.to_device(space, problem.make_random_entries(5)));
  J.linearize_at(w);
  const DeviceVector s = problem.to_device(space, problem.make_random_entries(1)),
                     t = problem.to_device(space, problem.make_random_entries(2));
  const double h = 1e-7;
  w.add(h, s);
  A.residual(ahead, w);
  w.add(-2 * h, s);
  A.residual(behind, w);
  ahead.sadd(0.5 / h, -0.5 / h, behind);
  J.vmult(product, s);
  EXPECT_LE(relative_difference(problem.from_device(product), problem.from_device(ahead)), 1e-7);
  J.Tvmult(behind, t);
  EXPECT_NEAR(behind * s, product * t, 1e-12);
  EXPECT_LE(quadrille::compare(J, quadrille::assemble<quadrille::Csr>(J)).relative_difference, 1e-12);
}
