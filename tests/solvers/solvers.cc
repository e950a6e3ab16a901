#include "physics.h"
#include "poisson.h"

#include <quadrille/dealii/mesh.h>

#include <deal.II/distributed/fully_distributed_tria.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/grid/grid_tools.h>
#include <deal.II/numerics/vector_tools_constraints.h>

namespace {
using namespace quadrille;
using dealii::Point;
using dealii::SolverControl;

// Conjugate gradients and Chebyshev

TEST(FusedCG, MatchesTheIterationCountOfDealiisCGWithEachPreconditioner) {
  Poisson p;
  const auto compare_with = [&](const auto &preconditioner) {
    dealii::SolverCG<Vector<double>>(p.control).solve(p.A, p.x, p.b, preconditioner);
    const double expected_steps = p.verify_solution();
    FusedCG(p.control).solve(p.A, p.x, p.b, preconditioner);
    EXPECT_NEAR(p.verify_solution(), expected_steps, 1);
    return expected_steps;
  };
  const double plain = compare_with(dealii::PreconditionIdentity()), jacobi = compare_with(Jacobi(p.A));
  EXPECT_LT(jacobi, plain);
  EXPECT_LT(compare_with(Chebyshev(p.A)), jacobi / 3);
  const auto matrix = assemble<Csr>(p.A);
  EXPECT_LT(compare_with(Chebyshev(matrix)), jacobi / 3);
  FusedCG(p.control).solve(matrix, p.x, p.b, Jacobi(matrix));
  EXPECT_NEAR(p.verify_solution(), jacobi, 1);
}

TEST(FusedCG, MatchesDealiisIterateAfterOddAndEvenStepCounts) {
  Poisson p;
  for (const unsigned steps : {1, 2, 3, 6}) {
    dealii::IterationNumberControl control(steps, 0);
    Vector<double> result = p.problem.to_device(p.space, p.problem.make_random_entries()), expected = result;
    FusedCG(control).solve(p.A, result, p.b, Jacobi(p.A));
    dealii::SolverCG<Vector<double>>(control).solve(p.A, expected, p.b, Jacobi(p.A));
    EXPECT_LT(relative_difference(p.problem.from_device(result), p.problem.from_device(expected)), 1e-12);
  }
}

TEST(FusedCG, SolvesInFloat) {
  if (!has_float)
    GTEST_SKIP();
  NEED_DEGREES(1, 2);
  Poisson p;
  const auto A = make_operator<float>(p.space, Laplace{}, 1);
  const Vector<float> b(p.b);
  SolverControl control(200, 1e-3 * b.l2_norm());
  for (const bool allow_float : {true, false}) {
    Vector<float> x(b.layout());
    FusedCG<float>(control).solve(A, x, b, Multigrid(A, {{}, allow_float}));
    EXPECT_LE(control.last_step(), 3);
    EXPECT_LT(compute_true_residual(p.problem, Form<2>::laplace(), Vector<double>(x), p.b), 2e-3);
  }
}

TEST(FusedCG, GivesZeroForAZeroRightHandSide) {
  Poisson p;
  SolverControl control(10, 0);
  FusedCG(control).solve(p.A, p.x = 1, p.b = 0);
  EXPECT_TRUE(p.x.all_zero());
  FusedChebyshev(control).solve(p.A, p.x = 1, p.b, Chebyshev(p.A));
  EXPECT_TRUE(p.x.all_zero());
  EXPECT_EQ(control.last_step(), 0);
}

TEST(FusedCG, ThrowsIfTheToleranceIsBelowRoundingErrors) {
  Poisson p;
  SolverControl control(2000, 1e-19 * p.b.l2_norm());
  EXPECT_THROW(FusedCG(control).solve(p.A, p.x, p.b), Stalled);
  EXPECT_GT(control.last_value(), control.tolerance());
  p.verify_solution();
  control.set_max_steps(3);
  EXPECT_THROW(FusedCG(control).solve(p.A, p.x, p.b), SolverControl::NoConvergence);
}

TEST(FusedCG, ReportsTheCauseOfAnInvalidSystem) {
  Poisson p;
  FusedCG cg(p.control);
  const auto indefinite = make_operator(p.space, Helmholtz{}, -60);
  EXPECT_ERROR(cg.solve(indefinite, p.x, p.b), "operator is indefinite");
  EXPECT_LT(p.control.last_step(), 10);
  EXPECT_ERROR(cg.solve(indefinite, p.x = 0, p.b, Chebyshev(p.A)), "operator is indefinite");
  EXPECT_ERROR(cg.solve(p.A, p.x = 0, p.b, Jacobi(make_operator(p.space, Laplace{}, -1))),
               "preconditioner is not positive");
  EXPECT_ERROR(cg.solve(make_operator(p.space, Drift{0.1}), p.x = 0, p.b), "not symmetric");
  EXPECT_ERROR(cg.solve(make_operator(p.space, Drift{NAN}), p.x, p.b), "operator gives NaN");
  EXPECT_TRUE(p.x.all_zero());

  Vector<double> with_nan = p.b, too_short(7);
  if (with_nan.locally_owned_elements().is_element(5))
    with_nan(5) = NAN;
  EXPECT_ERROR(cg.solve(p.A, p.x, with_nan), "right-hand side holds NaN");
  EXPECT_ERROR(cg.solve(p.A, with_nan, p.b), "start vector holds NaN");
  EXPECT_ERROR(cg.solve(p.A, p.x, p.b, dealii::DiagonalMatrix(with_nan)), "preconditioner gives NaN");
  EXPECT_ERROR(cg.solve(p.A, p.b, p.b), "same memory");
  EXPECT_ERROR(cg.solve(p.A, too_short, p.b), "initialize_dof_vector");
  cg.solve(make_operator(p.space, Drift{0}), p.x, p.b);
  p.verify_solution();
}

TEST(Preconditioners, RejectAnOperatorThatIsNotPositive) {
  NEED_DEGREES(1, 2);
  Poisson p;
  const auto zero_diagonal =
      make_operator(p.space, Laplace{}, p.space.tabulate([](Point<2> x) { return x[0] < 0.5; }));
  EXPECT_ERROR(Jacobi{zero_diagonal}, "is 0, which has no inverse");
  EXPECT_ERROR(Chebyshev{zero_diagonal}, "is 0, which has no inverse");
  EXPECT_ERROR(Multigrid{zero_diagonal}, "is 0, which has no inverse");
  const auto negative = make_operator(p.space, Laplace{}, -1);
  EXPECT_ERROR(Chebyshev{negative}, "indefinite");
  EXPECT_ERROR(Multigrid{negative}, "indefinite");
  EXPECT_ERROR(Multigrid{make_operator(p.space, Helmholtz{}, -25)}, "indefinite");
  EXPECT_ERROR(Chebyshev(p.A, {0, 10}), "degree from 1");
}

TEST(Chebyshev, HasTheChebyshevPolynomialAsItsError) {
  // D⁻¹A has the eigenvalues 1 ± c of each 2 x 2 block.
  const std::vector<double> couplings = {0.1, 0.5, 0.9};
  Triplets<double> entries{6, 6, {}, {}};
  for (int i = 0; i < 6; ++i) {
    entries.add(i, i, 3);
    entries.add(i, i ^ 1, 3 * couplings[i / 2]);
  }
  const Csr<double> A(entries);
  for (const int degree : {1, 2, 5}) {
    const Chebyshev chebyshev(A, {degree, 8});
    EXPECT_NEAR(chebyshev.get_largest_eigenvalue(), 1.9, 1e-9);
    const double upper = 1.1 * 1.9, center = upper * 9 / 16, radius = upper * 7 / 16;
    Vector<double> x(6), b(6), y(6);
    chebyshev.step(x = 1, b);
    A.vmult(b, y = 1);
    chebyshev.vmult(y, b);
    for (int i = 0; i < 6; ++i) {
      const double error = std::cos(degree * std::acos((center - 1 - couplings[i / 2]) / radius)) /
                           std::cosh(degree * std::acosh(center / radius));
      EXPECT_NEAR(x(i), error, 1e-8);
      EXPECT_NEAR(y(i), 1 - error, 1e-8);
    }
  }
}

TEST(Chebyshev, SolvesUnderASolverControl) {
  Poisson p;
  p.b = p.problem.to_device(p.space, p.problem.make_random_entries());
  p.control.set_tolerance(1e-10 * p.b.l2_norm());
  FusedChebyshev(p.control).solve(p.A, p.x = 1, p.b, Chebyshev(p.A, {40, 400}));
  EXPECT_LE(p.verify_solution(), 12);
}

// Multigrid

/// Options that give small meshes several levels.
MultigridOptions make_small_mesh_options() {
  MultigridOptions options;
  options.direct_size = 30;
  return options;
}

/// Solves for a load of 1, or one with mean zero, checks the residual with FEValues, and returns the
/// iteration count.
template <int dim>
unsigned count_iterations(const Problem<dim> &problem, const Operator<double> &A, const Form<dim> &form,
                          const Multigrid<double> &multigrid, const Coefficient &load = 1,
                          double tolerance = 1e-8) {
  const Vector<double> b = A.right_hand_side(load);
  Vector<double> x(b.layout());
  SolverControl control(200, tolerance * b.l2_norm());
  FusedCG(control).solve(A, x, b, multigrid);
  EXPECT_LT(compute_true_residual(problem, form, x, b, A.get_space()->get_options().rule),
            1.1 * tolerance + 1e-12);
  return control.last_step();
}

template <int dim>
unsigned count_laplace_iterations(Problem<dim> &problem,
                                  const typename Form<dim>::Field &k = Form<dim>::constant(1),
                                  const SpaceOptions &options = {}, double tolerance = 1e-8) {
  const Space<dim> space = problem.make_space(options);
  const auto A = make_operator(space, Laplace{}, space.tabulate(k));
  // The load's mean is zero on the unit box.
  const Coefficient load = space.tabulate([](const Point<dim> &x) { return x[0] + x[1] - 1; });
  return count_iterations(problem, A, Form<dim>::laplace(k), Multigrid(A, make_small_mesh_options()), load,
                          tolerance);
}

template <int dim>
void expect_step37(int degree, int refinements, unsigned published) {
  Problem<dim> problem;
  make_refined_box(problem, refinements);
  problem.distribute(degree);
  problem.fix_boundary();
  const Space<dim> space = problem.make_space();
  const auto k = [](const Point<dim> &x) { return 1 / (0.05 + 2 * x.square()); };
  const auto A = make_operator(space, Laplace{}, space.tabulate(k));
  const Multigrid multigrid(A, make_small_mesh_options());
  EXPECT_EQ(multigrid.in_float(), has_float);
  EXPECT_LE(count_iterations(problem, A, Form<dim>::laplace(k), multigrid, 1, 1e-12), published)
      << dim << "D, degree " << degree;
}

TEST(Multigrid, NeedsNoMoreIterationsThanStep37) {
  NEED_DEGREES(1, 2, 4);
  expect_step37<2>(2, 3, 6);
  expect_step37<2>(2, 5, 6);
  expect_step37<3>(2, 3, 6);
  expect_step37<3>(4, 2, 6);
  if (!filter_compiled_degrees({8}).empty())
    expect_step37<3>(8, 1, 8);
}

TEST(Multigrid, SupportsEveryDegreeAndRule) {
  for (const int degree : compiled_degrees) {
    Problem<2> problem;
    make_box(*problem.mesh, 2, 0.15, true);
    problem.mesh->refine_global(2);
    problem.refine([](const auto &x) { return x[0] > 0.7; });
    problem.mapping = make_curved_mapping(*problem.mesh, 2, 0.5);
    problem.distribute(degree);
    problem.fix_boundary();
    const Rule rule = compiled_rules[degree % compiled_rules.size()];
    EXPECT_LE(count_laplace_iterations(problem, Form<2>::constant(1), {rule}), 8) << degree;
  }
}

TEST(Multigrid, HasTheLevelsAndIterationsOfOneRankUnderAdaptiveRefinement) {
  NEED_DEGREES(1, 3);
  const auto run = [](Problem<2>::Parallel parallel, int rounds) {
    Problem<2> problem(parallel);
    make_refined_box(problem, 3);
    for (int round = 0; round < rounds; ++round)
      problem.refine([&](const auto &x) { return x.distance({0.45, 0.3}) < 0.3 / (1 << round); });
    problem.distribute(3);
    problem.fix_boundary();
    const Space<2> space = problem.make_space();
    const auto A = make_operator(space, Laplace{}, 1);
    const Multigrid multigrid(A, make_small_mesh_options());
    std::vector<GlobalIndex> sizes;
    for (const LevelSummary &level : multigrid.levels())
      sizes.insert(sizes.end(), {level.cells, level.unknowns});
    return std::pair(sizes, static_cast<int>(count_iterations(problem, A, Form<2>::laplace(), multigrid)));
  };
  for (const int rounds : {1, 4, 10}) {
    const auto [sizes, count] = run(Problem<2>::Parallel::serial, rounds);
    EXPECT_LE(count, 6);
    for (const auto parallel : {Problem<2>::Parallel::p4est, Problem<2>::Parallel::shared}) {
      const auto [parallel_sizes, parallel_count] = run(parallel, rounds);
      EXPECT_EQ(parallel_sizes, sizes);
      EXPECT_NEAR(parallel_count, count, 1);
    }
  }
}

TEST(Multigrid, IsSymmetricAndConvergesOnRandomMeshes) {
  NEED_DEGREES(1, 2, 3);
  for (unsigned seed = 1; seed <= 6; ++seed) {
    Problem<3> problem(seed % 2 == 0 ? Problem<3>::Parallel::p4est : Problem<3>::Parallel::shared);
    make_box(*problem.mesh, 2, 0.1, coarsens_rotated_cells || seed % 2 == 1, seed);
    for (int round = 0; round < 3; ++round)
      problem.refine([&](const auto &x) {
        return std::sin(1e3 * seed * (x[0] + 1.7 * x[1] + 2.9 * x[2])) > 0.4 * round - 0.3;
      });
    problem.distribute(1 + seed % 3);
    dealii::DoFTools::make_zero_boundary_constraints(problem.dofs, seed % 6, problem.constraints);
    const Space<3> space = problem.make_space();
    const auto A = make_operator(space, Laplace{}, 1);
    MultigridOptions options = make_small_mesh_options();
    options.allow_float = false;
    const Multigrid multigrid(A, options);
    EXPECT_LE(count_iterations(problem, A, Form<3>::laplace(), multigrid), 10) << seed;
    const auto u = problem.to_device(space, problem.make_random_entries(1)),
               v = problem.to_device(space, problem.make_random_entries(2));
    Vector<double> mu(u), mv(u);
    multigrid.vmult(mu, u);
    multigrid.vmult(mv, v);
    EXPECT_NEAR(mu * v, mv * u, 1e-10 * (mu * u)) << seed;
  }
}

TEST(Multigrid, SolvesNeumannAndPeriodicProblems) {
  NEED_DEGREES(1, 2, 4);
  for (const bool periodic : {false, true})
    for (const int degree : {1, 4}) {
      Problem<2> problem;
      make_refined_box(problem, 0);
      using Cell = dealii::Triangulation<2>::cell_iterator;
      std::vector<dealii::GridTools::PeriodicFacePair<Cell>> faces;
      for (int d = 0; d < 2 && periodic; ++d)
        dealii::GridTools::collect_periodic_faces(*problem.mesh, 2 * d, 2 * d + 1, d, faces);
      problem.mesh->add_periodicity(faces);
      problem.mesh->refine_global(4);
      problem.refine([](const auto &x) { return x[0] < 0.2 && std::abs(x[1] - 0.5) < 0.3; });
      problem.distribute(degree);
      for (int d = 0; d < 2 && periodic; ++d)
        dealii::DoFTools::make_periodicity_constraints(problem.dofs, 2 * d, 2 * d + 1, d,
                                                       problem.constraints);
      EXPECT_LE(
          count_laplace_iterations<2>(problem, [](const Point<2> &x) { return 2 + std::sin(6 * x[1]); }), 6)
          << periodic << degree;
    }
}

TEST(Multigrid, SolvesElasticityWithSlipAndOnACurvedMesh) {
  NEED_DEGREES(1, 2);
  Problem<3> problem;
  dealii::GridGenerator::hyper_shell(*problem.mesh, {}, 0.5, 1, 6, true);
  problem.mesh->refine_global(2);
  problem.mapping = std::make_unique<dealii::MappingQ<3>>(2);
  problem.distribute(2, 3);
  dealii::DoFTools::make_zero_boundary_constraints(problem.dofs, 0, problem.constraints);
  dealii::VectorTools::compute_no_normal_flux_constraints(problem.dofs, 0, {1}, problem.constraints,
                                                          *problem.mapping);
  const Space<3> space = problem.make_space();
  Form<3> form;
  form.lambda = Form<3>::constant(2);
  form.mu = [](const Point<3> &x) { return 2 + x[0]; };
  const auto A = make_operator(space, Elasticity{}, 2, space.tabulate(form.mu));
  EXPECT_LE(count_iterations(problem, A, form, Multigrid(A, make_small_mesh_options())), 14);
  const auto laplace = make_operator(space, Laplace{}, 1);
  EXPECT_LE(
      count_iterations(problem, laplace, Form<3>::laplace(), Multigrid(laplace, make_small_mesh_options())),
      10);
}

TEST(Multigrid, UsesAmgOnAMeshWithoutParents) {
  NEED_DEGREES(1, 2);
  for (const auto &[n, components, fixed] :
       {std::tuple(16, 1, true), {64, 1, true}, {32, 1, false}, {24, 2, true}}) {
    Problem<2> problem;
    make_box(*problem.mesh, n, 0.15, true);
    problem.distribute(2, components);
    if (fixed)
      problem.fix_boundary();
    const Space<2> space = problem.make_space();
    Form<2> form;
    const double k = n == 16 ? 1e-30 : 1;
    (components == 1 ? form.diffusion : form.mu) = Form<2>::constant(k);
    const auto A =
        components == 1 ? make_operator(space, Laplace{}, k) : make_operator(space, Elasticity{}, 0, 1);
    const Multigrid multigrid(A, make_small_mesh_options());
    const unsigned count =
        count_iterations(problem, A, form, multigrid, space.tabulate([](Point<2> x) { return x[0] - 0.5; }));
#ifdef DEAL_II_WITH_TRILINOS
    EXPECT_EQ(multigrid.levels().back().degree, 0);
#endif
    EXPECT_LE(count, 8) << n;
  }
}

TEST(Multigrid, KeepsItsIterationsAtAnyScaleAndAcrossJumps) {
  NEED_DEGREES(1, 2);
  Problem<2> problem;
  make_refined_box(problem, 4);
  problem.distribute(2);
  problem.fix_boundary();
  const Space<2> space = problem.make_space();
  for (const double k : {1e-30, 1e-12, 1e12, 1e30})
    for (const double load : {1e-60, 1e60}) {
      const auto A = make_operator(space, Laplace{}, k);
      const Multigrid multigrid(A, make_small_mesh_options());
      EXPECT_EQ(multigrid.in_float(), has_float && std::abs(std::log10(k)) < 20);
      EXPECT_LE(count_iterations(problem, A, Form<2>::laplace(k), multigrid, load), 4) << k << " " << load;
    }
  for (const double jump : {1e-30, 1e4, 1e30}) {
    const auto k = [&](const Point<2> &x) { return x[0] < 0.5 && x[1] < 0.75 ? jump : 1; };
    const auto A = make_operator(space, Laplace{},
                                 space.tabulate_cells([&](const auto &cell) { return k(cell->center()); }));
    EXPECT_LE(count_iterations(problem, A, Form<2>::laplace(k), Multigrid(A, make_small_mesh_options())), 6)
        << jump;
  }
}

TEST(Multigrid, SmoothsMoreWhereCellsAreStretched) {
  NEED_DEGREES(1, 3);
  Problem<3> problem;
  make_kershaw_mesh(*problem.mesh, 0.3);
  problem.mesh->refine_global(1);
  problem.distribute(3);
  problem.fix_boundary();
  const Space<3> space = problem.make_space();
  const auto A = make_operator(space, Laplace{}, 1);
  EXPECT_LE(count_iterations(problem, A, Form<3>::laplace(), Multigrid(A)), 20);
}

TEST(Multigrid, SmoothsAThinLayerOfCellsAsASubdomain) {
  NEED_DEGREES(1, 2);
  std::vector<GlobalIndex> sizes;
  for (const auto parallel : {Problem<2>::Parallel::serial, Problem<2>::Parallel::shared}) {
    Problem<2> problem(parallel);
    std::vector<double> widths(24, 1. / 24), heights = widths;
    heights[12] /= 30;
    dealii::GridGenerator::subdivided_hyper_rectangle(*problem.mesh, {widths, heights}, Point<2>(),
                                                      Point<2>(1, 1 - 29. / 30 / 24));
    problem.refine([](const auto &x) { return x.distance({0.5, 0.5}) < 0.1; });
    problem.mapping = make_curved_mapping(*problem.mesh, 2, 0.5);
    problem.distribute(2);
    problem.fix_boundary();
    const Space<2> space = problem.make_space();
    const auto k = [](const Point<2> &x) { return 1 + x[0]; };
    const auto A = make_operator(space, Laplace{}, space.tabulate(k));
    const Multigrid multigrid(A);
    const LevelSummary finest = multigrid.levels()[0];
    EXPECT_LE(finest.smoothing_degree, 7);
    EXPECT_LT(finest.stretched_unknowns, finest.unknowns / 8);
    sizes.push_back(finest.stretched_unknowns);
    const Coefficient load = space.tabulate([](const Point<2> &x) { return std::sin(1e3 * x[0] * x[1]); });
    const unsigned count = count_iterations(problem, A, Form<2>::laplace(k), multigrid, load);
    EXPECT_LE(count, 8);
    EXPECT_GT(
        count_iterations(problem, A, Form<2>::laplace(k), Multigrid(A, {ChebyshevOptions{6, 15}}), load),
        2 * count);
  }
  EXPECT_EQ(sizes[0], sizes[1]);
}

TEST(Multigrid, CoarsensAFullyDistributedMeshWithSiblingsOnSeveralRanks) {
  NEED_DEGREES(1, 2);
  Problem<2> serial_problem(Problem<2>::Parallel::serial), problem;
  make_refined_box(serial_problem, 4);
  for (const auto &cell : serial_problem.mesh->active_cell_iterators())
    cell->set_subdomain_id(cell->active_cell_index() / 3 %
                           dealii::Utilities::MPI::n_mpi_processes(MPI_COMM_WORLD));
  problem.mesh = std::make_unique<dealii::parallel::fullydistributed::Triangulation<2>>(MPI_COMM_WORLD);
  problem.mesh->create_triangulation(
      dealii::TriangulationDescription::Utilities::create_description_from_triangulation(*serial_problem.mesh,
                                                                                         MPI_COMM_WORLD));
  problem.distribute(2);
  problem.fix_boundary();
  const Space<2> space = problem.make_space();
  const auto k = [](const Point<2> &x) { return std::pow(10, int(4 * x[0]) - int(4 * x[1])); };
  const auto A = make_operator(space, Laplace{}, space.tabulate(k));
  const Multigrid multigrid(A, make_small_mesh_options());
  std::vector<GlobalIndex> sizes;
  for (const LevelSummary &level : multigrid.levels())
    sizes.push_back(level.unknowns);
  EXPECT_THAT(sizes, testing::ElementsAre(31 * 31, 15 * 15, 7 * 7, 3 * 3));
  EXPECT_LE(count_iterations(problem, A, Form<2>::laplace(k), multigrid), 5);
  const auto plain = make_operator(space, Laplace{}, 1);
  EXPECT_LE(count_iterations(problem, plain, Form<2>::laplace(), Multigrid(plain, make_small_mesh_options())),
            4);

  // With minimal smoothing, the result of a cycle depends on the coarse coefficients. They must equal those
  // of a serial run.
  const auto energy = [&](const Space<2> &on) {
    const auto B = make_operator(on, Laplace{}, on.tabulate(k));
    const Vector<double> b = B.right_hand_side(on.tabulate(k));
    Vector<double> x(b.layout());
    Multigrid(B, {ChebyshevOptions{1, 2}, false, 30}).vmult(x, b);
    return x * b;
  };
  serial_problem.distribute(2);
  serial_problem.fix_boundary();
  EXPECT_NEAR(energy(space) / energy(serial_problem.make_space()), 1, 0.01);
}

TEST(Multigrid, MatchesANewInstanceAfterAnUpdate) {
  NEED_DEGREES(1, 2);
  Poisson p;
  Coefficient k = 1;
  const auto A = make_operator(p.space, Laplace{}, k);
  Multigrid multigrid(A, make_small_mesh_options());
  const auto cycle = [&](const Multigrid<double> &m) {
    m.vmult(p.x, p.b);
    return p.problem.from_device(p.x);
  };
  const auto smooth = [](const Point<2> &x) { return 20 + 30 * x[0] * x[1]; };
  const auto large_field = [](const Point<2> &x) { return x[0] < 0.5 ? 1e30 : 1e29; };
  for (const auto &[values, field] :
       {std::pair<Coefficient, Form<2>::Field>(p.space.tabulate(smooth), smooth),
        {p.space.tabulate_cells([&](const auto &cell) { return large_field(cell->center()); }), large_field},
        {3, Form<2>::constant(3)}}) {
    k.assign(values);
    multigrid.update();
    const Multigrid rebuilt(A, make_small_mesh_options());
    EXPECT_EQ(multigrid.in_float(), rebuilt.in_float());
    EXPECT_LT(relative_difference(cycle(multigrid), cycle(rebuilt)), 1e-5);
    EXPECT_LE(count_iterations(p.problem, A, Form<2>::laplace(field), multigrid), 5);
  }

  const ValueArray before = cycle(multigrid);
  k.assign(-1);
  EXPECT_ERROR(multigrid.update(), "indefinite");
  k.assign(3);
  EXPECT_LT(relative_difference(cycle(multigrid), before), 1e-5);
  p.space.reinit(*p.problem.mapping, p.problem.dofs, p.problem.constraints);
  EXPECT_ERROR(multigrid.update(), "reinit()");
}

TEST(Multigrid, StopsCoarseningAtCellsThatWouldBeInverted) {
  NEED_DEGREES(1);
  Problem<2> problem(Problem<2>::Parallel::shared);
  make_refined_box(problem, 5);
  // Three quarters of a ring: the corners of the one coarse cell cross over.
  dealii::GridTools::transform(
      [](const Point<2> &x) {
        return Point<2>(std::cos(1.5 * M_PI * x[1]), std::sin(1.5 * M_PI * x[1])) * (0.2 + x[0] / 2);
      },
      *problem.mesh);
  problem.distribute(1);
  dealii::DoFTools::make_zero_boundary_constraints(problem.dofs, 0, problem.constraints);
  const auto A = make_operator(problem.make_space(), Laplace{}, 1);
  const Multigrid multigrid(A, {{}, true, 3});
  EXPECT_THAT(multigrid.levels(), testing::Contains(testing::Field(&LevelSummary::cells, 4)));
  EXPECT_THAT(multigrid.levels(), testing::Not(testing::Contains(testing::Field(&LevelSummary::cells, 1))));
  EXPECT_LE(count_iterations(problem, A, Form<2>::laplace(), multigrid), 10);
}

TEST(Multigrid, RejectsAConstraintOnTheMeanValue) {
  NEED_DEGREES(1, 2);
  Problem<2> problem(Problem<2>::Parallel::serial);
  make_refined_box(problem, 2);
  problem.distribute(2);
  problem.constraints.add_line(0);
  for (unsigned i = 1; i < problem.dofs.n_dofs(); ++i)
    problem.constraints.add_entry(0, i, -1);
  EXPECT_ERROR(Multigrid{make_operator(problem.make_space(), Laplace{}, 1)}, "cyclic dependency");
}

TEST(Multigrid, IsBitwiseReproducibleInAReproducibleSpace) {
  NEED_DEGREES(1, 2);
  Problem<2> problem;
  Poisson::make_space(problem);
  const Space<2> space = problem.make_space({Rule::gauss, true});
  const auto A = make_operator(space, Laplace{}, 1);
  const Vector<double> b = A.right_hand_side(1);
  Vector<double> first(b), second(b);
  const Multigrid multigrid(A, make_small_mesh_options());
  multigrid.vmult(first, b);
  multigrid.vmult(second, b);
  EXPECT_EQ(first.to_host(), second.to_host());
  EXPECT_LE(count_iterations(problem, A, Form<2>::laplace(), multigrid), 5);
}

TEST(Multigrid, SolvesOnOneCellWithEmptyRanks) {
  NEED_DEGREES(1, 2, 4);
  for (const int degree : {1, 4}) {
    Problem<2> problem;
    make_refined_box(problem, 0);
    problem.distribute(degree);
    dealii::DoFTools::make_zero_boundary_constraints(problem.dofs, 0, problem.constraints);
    EXPECT_LE(count_laplace_iterations(problem), degree == 1 ? 1 : 5);
  }
}

TEST(Multigrid, AcceptsAUsersPhysicsInDoubleAndReportsMissingDegrees) {
  NEED_DEGREES(1, 2, 4);
  Poisson p;
  const Multigrid multigrid(make_operator(p.space, Drift{0}), make_small_mesh_options());
  EXPECT_FALSE(multigrid.in_float());
  FusedCG(p.control).solve(p.A, p.x, p.b, multigrid);
  EXPECT_LE(p.verify_solution(), 6);

  p.problem.distribute(4);
  const Space<2> quartic = p.problem.make_space();
  // Where quadrille_add_physics() compiles the coarser degrees itself, none is missing.
  if (kernels_from_quadrille_add_physics<OnlyQuartic, double, 2>().keys.size() == 1) {
    EXPECT_ERROR(Multigrid{make_operator(quartic, OnlyQuartic{})}, "degrees 2 1");
  }
}

TEST(Multigrid, TransfersAtADegreeThatOnlyTheUsersPhysicsIsCompiledFor) {
  Problem<2> problem;
  make_refined_box(problem, 2);
  problem.distribute(9);
  problem.fix_boundary();
  const Space<2> space = problem.make_space();
  const auto A = make_operator(space, HighDegreeDiffusion{});
  Vector<double> x = problem.to_device(space, problem.make_random_entries()), b = x;
  space.set_zero(x);
  A.vmult(b, x);
  SolverControl control(15, 1e-8 * b.l2_norm());
  FusedCG(control).solve(A, x = 0, b, Multigrid(A, {{}, true, 3}));
  EXPECT_LT(compute_true_residual(problem, Form<2>::laplace(), x, b), 2e-8);
}

// Multigrid with a user's smoother and coarse solver

struct CallCounts {
  int smoothers_created = 0, float_smoothings = 0, double_smoothings = 0;
  int coarse_solvers_created = 0, coarse_solves = 0;
};

/// Three steps of x += 0.6 D⁻¹ (b - A x).
template <typename Number>
class DampedJacobi : public Smoother<Number> {
public:
  explicit DampedJacobi(const Operator<Number> &A)
      : A_(A), jacobi_(A), residual_(A.layout()), correction_(A.layout()) {}

  void apply_with_zero_guess(Vector<Number> &x, const Vector<Number> &b) override {
    apply_with_initial_guess(x = 0, b);
  }
  void apply_with_initial_guess(Vector<Number> &x, const Vector<Number> &b) override {
    for (int step = 0; step < 3; ++step) {
      A_.vmult(residual_, x);
      residual_.sadd(-1, b);
      jacobi_.vmult(correction_, residual_);
      x.add(Number(0.6), correction_);
    }
  }

private:
  const Operator<Number> &A_;
  Jacobi<Number> jacobi_;
  Vector<Number> residual_, correction_;
};

template <typename Number>
class CountingSmoother : public DampedJacobi<Number> {
public:
  CountingSmoother(const Operator<Number> &A, CallCounts &counts) : DampedJacobi<Number>(A), counts_(counts) {
    ++counts_.smoothers_created;
  }

  void apply_with_initial_guess(Vector<Number> &x, const Vector<Number> &b) override {
    ++(std::is_same_v<Number, float> ? counts_.float_smoothings : counts_.double_smoothings);
    DampedJacobi<Number>::apply_with_initial_guess(x, b);
  }

private:
  CallCounts &counts_;
};

class ChebyshevCoarseSolver : public CoarseSolver {
public:
  ChebyshevCoarseSolver(const Operator<double> &A, CallCounts &counts)
      : chebyshev_(A, {30, 100}), counts_(counts) {
    ++counts_.coarse_solvers_created;
  }

  void solve(Vector<double> &x, const Vector<double> &b) override {
    ++counts_.coarse_solves;
    chebyshev_.vmult(x, b);
  }

private:
  Chebyshev<double> chebyshev_;
  CallCounts &counts_;
};

MultigridOptions make_user_options(CallCounts &counts) {
  MultigridOptions options = make_small_mesh_options();
  options.make_smoother = [&counts]<typename Number>(const Operator<Number> &A) {
    return std::make_unique<CountingSmoother<Number>>(A, counts);
  };
  options.make_coarse_solver = [&counts](const Operator<double> &A) {
    return std::make_unique<ChebyshevCoarseSolver>(A, counts);
  };
  return options;
}

TEST(Multigrid, CallsAUsersSmootherAndCoarseSolverInBothPrecisions) {
  NEED_DEGREES(1, 2);
  Poisson p;
  CallCounts counts;
  const Multigrid multigrid(p.A, make_user_options(counts));
  const int n_smoothed_levels = static_cast<int>(multigrid.levels().size()) - 1;
  EXPECT_GE(n_smoothed_levels, 2);
  EXPECT_EQ(multigrid.in_float(), has_float);
  EXPECT_EQ(multigrid.levels()[0].smoothing_degree, 0);

  // Constrained rows are the identity, although b is not zero there and the smoother changes them.
  const Vector<double> b = p.problem.to_device(p.space, p.problem.make_random_entries());
  Vector<double> exact(b.layout()), inexact(b.layout());
  multigrid.vmult(exact, b);
  EXPECT_EQ(counts.double_smoothings, 2 * n_smoothed_levels);
  EXPECT_EQ(counts.float_smoothings, 0);
  multigrid.as_inexact().vmult(inexact, b);
  EXPECT_EQ(counts.float_smoothings, has_float ? 2 * n_smoothed_levels : 0);
  EXPECT_EQ(counts.coarse_solves, 2);
  EXPECT_LT(relative_difference(p.problem.from_device(inexact), p.problem.from_device(exact)), 1e-4);
  Vector<double> unconstrained_part = (exact -= b);
  p.space.set_zero(unconstrained_part);
  EXPECT_TRUE((exact -= unconstrained_part).all_zero());

  FusedCG(p.control).solve(p.A, p.x, p.b, multigrid);
  EXPECT_LE(p.verify_solution(), 15);
  dealii::SolverCG<Vector<double>>(p.control).solve(p.A, p.x, p.b, multigrid);
  EXPECT_LE(p.verify_solution(), 15);
}

TEST(Multigrid, CombinesAUsersSmootherWithTheDefaultCoarseSolver) {
  NEED_DEGREES(1, 2);
  Poisson p;
  MultigridOptions options = make_small_mesh_options();
  options.make_smoother = []<typename Number>(const Operator<Number> &level) {
    return std::make_unique<DampedJacobi<Number>>(level);
  };
  FusedCG(p.control).solve(p.A, p.x, p.b, Multigrid(p.A, options));
  EXPECT_LE(p.verify_solution(), 15);
}

TEST(Multigrid, RecreatesAUsersSmootherAndCoarseSolverAtEachUpdate) {
  NEED_DEGREES(1, 2);
  Poisson p;
  Coefficient k = 1;
  const auto A = make_operator(p.space, Laplace{}, k);
  CallCounts counts;
  Multigrid multigrid(A, make_user_options(counts));
  const int n_smoothers = counts.smoothers_created;
  multigrid.update();
  EXPECT_EQ(counts.smoothers_created, 2 * n_smoothers);
  EXPECT_EQ(counts.coarse_solvers_created, 2);

  const auto field = [](const Point<2> &x) { return 200 + 300 * x[0]; };
  k.assign(p.space.tabulate(field));
  EXPECT_LE(count_iterations(p.problem, A, Form<2>::laplace(field), multigrid), 12);
  EXPECT_EQ(counts.smoothers_created, 3 * n_smoothers);
  EXPECT_EQ(counts.coarse_solvers_created, 3);
}

TEST(Multigrid, CoarseDofsKeepTheirComponentsOnAnyPartition) {
  NEED_DEGREES(1);
  // With a parent whose children lie on several ranks, a rank owns coarse DoFs without computing their cell.
  Problem<2> problem(Problem<2>::Parallel::shared);
  make_refined_box(problem, 3);
  problem.distribute(1, 2);
  const Space<2> space = problem.make_space();
  MultigridOptions options;
  options.direct_size = 8;
  CallCounts counts;
  const MultigridOptions user_options = make_user_options(counts);
  options.make_coarse_solver = [&](const Operator<double> &level) {
    std::array<std::int64_t, 2> dof_counts{};
    for (int dof = 0; dof < level.layout()->n_owned(); ++dof)
      if (level.get_space()->get_constraints().is_unconstrained(dof))
        ++dof_counts.at(level.get_space()->get_component(dof));
    for (const std::int64_t count : dof_counts)
      EXPECT_EQ(level.layout()->get_communicator().sum(count), 4);
    return user_options.make_coarse_solver(level);
  };
  const Multigrid multigrid(make_operator(space, Helmholtz{}, 1), options);
  EXPECT_EQ(counts.coarse_solvers_created, 1);
}

TEST(Multigrid, RunsInDoubleIfAUsersSmootherAcceptsOnlyDouble) {
  NEED_DEGREES(1, 2);
  Poisson p;
  CallCounts counts;
  MultigridOptions options = make_small_mesh_options();
  options.make_smoother = [&](const Operator<double> &A) {
    return std::make_unique<CountingSmoother<double>>(A, counts);
  };
  const Multigrid multigrid(p.A, options);
  EXPECT_FALSE(multigrid.in_float());
  FusedCG(p.control).solve(p.A, p.x, p.b, multigrid);
  EXPECT_LE(p.verify_solution(), 15);
  EXPECT_GT(counts.double_smoothings, 0);
}

TEST(Multigrid, RejectsConflictingOptionsAndNullComponents) {
  NEED_DEGREES(1, 2);
  Poisson p;
  MultigridOptions options = make_small_mesh_options();
  options.make_smoother = [](const Operator<double> &) { return nullptr; };
  EXPECT_ERROR(Multigrid(p.A, options), "make_smoother returned a null pointer");
  options.smoothing = ChebyshevOptions{};
  EXPECT_ERROR(Multigrid(p.A, options), "both smoothing and make_smoother");
  options = make_small_mesh_options();
  options.make_coarse_solver = [](const Operator<double> &) { return nullptr; };
  EXPECT_ERROR(Multigrid(p.A, options), "make_coarse_solver returned a null pointer");
}

} // namespace
