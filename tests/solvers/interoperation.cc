// Quadrille's operators, matrices and vectors in deal.II's solvers, and deal.II's vectors in its operators.
#include "poisson.h"

#include <deal.II/dofs/dof_renumbering.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/lac/block_linear_operator.h>
#include <deal.II/lac/petsc_precondition.h>
#include <deal.II/lac/petsc_sparse_matrix.h>
#include <deal.II/lac/petsc_vector.h>
#include <deal.II/lac/schur_complement.h>
#include <deal.II/lac/solver_bicgstab.h>
#include <deal.II/lac/solver_gmres.h>
#include <deal.II/lac/solver_minres.h>
#include <deal.II/lac/trilinos_precondition.h>
#include <deal.II/lac/trilinos_sparse_matrix.h>
#include <deal.II/multigrid/mg_coarse.h>
#include <deal.II/multigrid/mg_matrix.h>
#include <deal.II/multigrid/mg_smoother.h>

namespace {
using namespace dealii;
using QuadrilleVector = quadrille::Vector<double>;
using Blocks = quadrille::BlockVector<double>;
using Operator = quadrille::Operator<double>;
using Distributed = LinearAlgebra::distributed::Vector<double>;

template <typename Solver>
void expect_to_solve() {
  Poisson p;
  const DiagonalMatrix<QuadrilleVector> jacobi(quadrille::Jacobi(p.A).get_inverse_diagonal());
  p.control.set_tolerance(p.control.tolerance() / 10); // Some solvers test the preconditioned residual.
  Solver(p.control).solve(p.A, p.x, p.b, jacobi);
  p.verify_solution();
  Solver(p.control).solve(quadrille::assemble<quadrille::Csr>(p.A), p.x, p.b, jacobi);
  p.verify_solution();
  if (filter_compiled_degrees({1}).empty())
    return;
  Solver(p.control).solve(p.A, p.x, p.b, quadrille::Multigrid(p.A, {{}, true, 30}));
  EXPECT_LE(p.verify_solution(), 8);
}

TEST(DealiiSolver, CG) { expect_to_solve<SolverCG<QuadrilleVector>>(); }
TEST(DealiiSolver, GMRES) { expect_to_solve<SolverGMRES<QuadrilleVector>>(); }
TEST(DealiiSolver, FGMRES) { expect_to_solve<SolverFGMRES<QuadrilleVector>>(); }
TEST(DealiiSolver, Bicgstab) { expect_to_solve<SolverBicgstab<QuadrilleVector>>(); }
TEST(DealiiSolver, MinRes) { expect_to_solve<SolverMinRes<QuadrilleVector>>(); }

TEST(DealiiSolver, GetsALinearCycleWhileFlexibleSolversAcceptOneInFloat) {
  NEED_DEGREES(1, 2);
  Poisson p;
  const quadrille::Multigrid multigrid(p.A, {{}, true, 30});
  EXPECT_EQ(multigrid.in_float(), has_float);
  const auto measure_nonlinearity = [&](const auto &cycle) {
    QuadrilleVector scaled = p.b, result = p.b;
    cycle.vmult(result, scaled += p.problem.to_device(p.space, p.problem.make_random_entries()));
    cycle.vmult(p.x, scaled -= p.b);
    result -= p.x;
    const double norm = p.x.l2_norm();
    cycle.vmult(p.x, p.b);
    return (result -= p.x).l2_norm() / norm;
  };
  EXPECT_LT(measure_nonlinearity(multigrid), 1e-14);
  EXPECT_EQ(measure_nonlinearity(multigrid.as_inexact()) > 1e-10, has_float);
  SolverFGMRES<QuadrilleVector>(p.control).solve(p.A, p.x = 0, p.b, multigrid.as_inexact());
  EXPECT_LE(p.verify_solution(), 6);
  SolverCG<QuadrilleVector>(p.control).solve(p.A, p.x, p.b, multigrid.as_inexact());
  EXPECT_LE(p.verify_solution(), 6);
}

/// Solves with deal.II's vectors, and returns the iteration count.
template <typename V = Distributed, typename Matrix, typename Preconditioner>
unsigned solve_with_dealii_vectors(Poisson &p, const Matrix &A, const Preconditioner &preconditioner) {
  V x, b;
  p.A.initialize_dof_vector(x);
  p.A.initialize_dof_vector(b);
  quadrille::detail::export_owned_entries(std::span(b.begin(), p.b.locally_owned_size()), p.b);
  SolverCG<V>(p.control).solve(A, x, b, preconditioner);
  quadrille::copy(p.x, x);
  return p.verify_solution();
}

template <typename Chebyshev, typename Matrix>
double initialize_chebyshev(Chebyshev &chebyshev, const Matrix &A, const Poisson &p,
                            typename Chebyshev::AdditionalData data = {}) {
  data.degree = 5;
  data.smoothing_range = 15;
  data.constraints.copy_from(p.problem.constraints);
  chebyshev.initialize(A, data);
  std::decay_t<decltype(data.preconditioner->get_vector())> prototype;
  p.A.initialize_dof_vector(prototype);
  return chebyshev.estimate_eigenvalues(prototype).max_eigenvalue_estimate;
}

TEST(PreconditionChebyshev, FindsTheDiagonalItselfAndActsAsWithDealiisVectors) {
  Poisson p;
  PreconditionChebyshev<Operator, Distributed> host_chebyshev;
  const double eigenvalue = initialize_chebyshev(host_chebyshev, p.A, p);
  const unsigned steps = solve_with_dealii_vectors(p, p.A, host_chebyshev);
  EXPECT_LT(steps, 25);

  const auto expect_same = [&](const auto &A) {
    PreconditionChebyshev<std::decay_t<decltype(A)>, QuadrilleVector> device_chebyshev;
    EXPECT_NEAR(initialize_chebyshev(device_chebyshev, A, p), eigenvalue, 1e-8);
    SolverCG<QuadrilleVector>(p.control).solve(A, p.x, p.b, device_chebyshev);
    EXPECT_EQ(p.verify_solution(), steps);
  };
  expect_same(p.A);
  expect_same(quadrille::assemble<quadrille::Csr>(p.A));
}

TEST(DealiiVectors, WorkInQuadrilleOperatorsPreconditionersAndCG) {
  NEED_DEGREES(1, 2);
  Poisson p;
  EXPECT_LE(solve_with_dealii_vectors(p, p.A, quadrille::Multigrid(p.A)), 6);
  EXPECT_LT(solve_with_dealii_vectors(p, p.A, quadrille::Chebyshev(p.A)), 25);
  Distributed x, b;
  p.A.initialize_dof_vector(x);
  b = x;
  quadrille::copy(b, p.b);
  quadrille::FusedCG(p.control).solve(p.A, x, b, quadrille::Jacobi(p.A));
  quadrille::copy(p.x, x);
  p.verify_solution();
  EXPECT_ERROR(p.A.vmult(x, x), "same memory");
  EXPECT_ERROR(p.A.vmult(x, Distributed(3)), "src owns 3 entries");

  Poisson serial(Problem<2>::Parallel::serial);
  EXPECT_LT(solve_with_dealii_vectors<Vector<double>>(serial, serial.A, quadrille::Jacobi(serial.A)), 100);
}

TEST(DealiiVectors, AreUsedInPlaceWhereMemoryAndPrecisionMatch) {
  Poisson p;
  Distributed x, y;
  p.A.initialize_dof_vector(x);
  y = x;
  p.A.call_with_adapted_vectors("test", y, x, false, [&](QuadrilleVector &dst, const QuadrilleVector &src) {
    EXPECT_EQ(dst.data() == y.begin() && src.data() == x.begin(), !quadrille::on_gpu);
  });

  LinearAlgebra::distributed::Vector<float> single, sum;
  p.A.initialize_dof_vector(single);
  const ValueArray entries = p.problem.make_random_entries();
  quadrille::copy(single, p.problem.to_device(p.space, entries));
  p.A.vmult_add(sum = single, single);
  EXPECT_FALSE(sum.has_ghost_elements());
  quadrille::copy(p.x, sum -= single);
  EXPECT_LT(relative_difference(
                p.problem.from_device(p.x),
                p.problem.compute_reference(Form<2>::laplace(), quadrille::Rule::gauss, entries).product),
            1e-6);
}

TEST(DealiiVectors, HaveBlocksThatAreComponentsOrWholeVectors) {
  Problem<2> problem;
  make_refined_box(problem, 2);
  problem.distribute(2, 2, [&] { DoFRenumbering::component_wise(problem.dofs); });
  const quadrille::Space<2> space = problem.make_space();
  const Operator A = make_operator(space, quadrille::Elasticity{}, 0, 1);
  Form<2> form;
  form.mu = Form<2>::constant(1);
  const ValueArray entries = problem.make_random_entries(),
                   product = problem.compute_reference(form, quadrille::Rule::gauss, entries).product;
  const IndexSet &owned = problem.dofs.locally_owned_dofs();
  const unsigned n = owned.size();

  LinearAlgebra::distributed::BlockVector<double> x({owned.get_view(0, n / 2), owned.get_view(n / 2, n)},
                                                    MPI_COMM_WORLD),
      y(x);
  for (const auto i : owned)
    x(i) = entries[i];
  A.vmult(y, x);
  for (const auto i : owned)
    EXPECT_NEAR(y(i), product[i], 1e-12);

  A.initialize_dof_vector(x);
  EXPECT_EQ(x.size(), 2 * n);
  y = x;
  quadrille::copy(x.block(1), problem.to_device(space, entries));
  A.vmult(y = 1, x);
  EXPECT_TRUE(y.block(0).all_zero());
  QuadrilleVector result(A.layout());
  quadrille::copy(result, y.block(1));
  EXPECT_LT(relative_difference(problem.from_device(result), product), 1e-12);
}

/// [A M; M -A] (u, v) = (b, 0), with A the Laplacian and M the mass matrix.
struct SaddlePointProblem : Poisson {
  void expect_solution(const QuadrilleVector &u, const QuadrilleVector &v) const {
    Form<2> mass_form;
    mass_form.mass = Form<2>::constant(1);
    const auto product = [&](const Form<2> &form, const QuadrilleVector &w) {
      return problem.compute_reference(form, quadrille::Rule::gauss, problem.from_device(w)).product;
    };
    EXPECT_LT(relative_difference(product(Form<2>::laplace(), v), product(mass_form, u)), 1e-6);
    EXPECT_LT(compute_true_residual(problem, Form<2>::laplace(), u,
                                    QuadrilleVector(b) -= problem.to_device(space, product(mass_form, v))),
              1e-8);
  }

  const Operator mass = make_operator(space, quadrille::Mass{}, 1);
  const quadrille::Csr<double> matrix = quadrille::assemble<quadrille::Csr>(mass);
  const LinearOperator<QuadrilleVector> a = linear_operator<QuadrilleVector>(A),
                                        m = linear_operator<QuadrilleVector>(matrix);
};

TEST(LinearOperator, ComposesAndInverts) {
  SaddlePointProblem p;
  const quadrille::Chebyshev chebyshev(p.A);
  SolverCG<QuadrilleVector> cg(p.control);
  p.x = inverse_operator(transpose_operator(p.a) + 2. * p.m - p.m * identity_operator(p.a) - p.m, cg,
                         chebyshev) *
        p.b;
  p.verify_solution();

  Distributed x, b;
  const auto host_operator = linear_operator<Distributed>(p.A);
  host_operator.reinit_range_vector(b, false);
  quadrille::copy(b, p.b);
  SolverCG<Distributed> host_cg(p.control);
  x = inverse_operator(host_operator, host_cg, chebyshev) * b;
  quadrille::copy(p.x, x);
  p.verify_solution();
}

TEST(LinearOperator, SolvesInBlocks) {
  NEED_DEGREES(1, 2);
  SaddlePointProblem p;
  const auto system = block_operator<2, 2, Blocks>({{{{p.a, p.m}}, {{p.m, -1. * p.a}}}});
  const quadrille::Multigrid multigrid(p.A);
  const auto cycle = linear_operator<QuadrilleVector>(p.A, multigrid);
  const auto diagonal = [](const auto &first, const auto &second) {
    return block_diagonal_operator<2, Blocks, Blocks>(std::array{first, second});
  };
  Blocks x, b;
  system.reinit_domain_vector(x, false);
  system.reinit_range_vector(b, false);
  b.block(0) = p.b;
  SolverMinRes<Blocks>(p.control).solve(system, x, b, diagonal(cycle, cycle));
  p.expect_solution(x.block(0), x.block(1));
  EXPECT_LT(p.control.last_step(), 20);
  SolverFGMRES<Blocks>(p.control).solve(system, x = 0, b,
                                        block_forward_substitution(system, diagonal(cycle, -1. * cycle)));
  p.expect_solution(x.block(0), x.block(1));
}

TEST(LinearOperator, SolvesThroughTheSchurComplement) {
  SaddlePointProblem p;
  const quadrille::Chebyshev chebyshev(p.A);
  ReductionControl inner_control(200, 0, 1e-12), outer_control(200, 0, 1e-9);
  SolverCG<QuadrilleVector> inner(inner_control);
  const auto inverse = inverse_operator(p.a, inner, chebyshev);
  const QuadrilleVector zero(p.b.layout()), load = -1. * condense_schur_rhs(inverse, p.m, p.b, zero);
  quadrille::FusedCG(outer_control)
      .solve(-1. * schur_complement(inverse, p.m, p.m, -1. * p.a), p.x, load, chebyshev);
  p.expect_solution(postprocess_schur_solution(inverse, p.m, p.x, p.b), p.x);
}

/// Between uniform meshes of linear elements, by the hat functions' values at the fine nodes.
template <typename V>
struct HatTransfer : MGTransferBase<V> {
  void prolongate(unsigned level, V &dst, const V &src) const override {
    matrices[level - 1].vmult(dst, src);
  }
  void restrict_and_add(unsigned level, V &dst, const V &src) const override {
    matrices[level - 1].Tvmult_add(dst, src);
  }
  void copy_to_mg(const DoFHandler<2> &, MGLevelObject<V> &levels, const V &src) const {
    for (unsigned level = 0; level < matrices.size(); ++level)
      matrices[level].initialize_dof_vector(levels[level]);
    levels[matrices.size()] = src;
  }
  void copy_from_mg(const DoFHandler<2> &, V &dst, const MGLevelObject<V> &levels) const {
    dst = levels[matrices.size()];
  }
  std::vector<quadrille::Csr<double>> matrices;
};

TEST(PreconditionMG, WorksWithQuadrilleOperatorsMatricesAndVectors) {
  NEED_DEGREES(1);
  constexpr unsigned n_levels = 4;
  std::array<Problem<2>, n_levels> problems;
  MGLevelObject<std::shared_ptr<Operator>> operators(0, n_levels - 1);
  HatTransfer<QuadrilleVector> transfer;
  std::array<ValueArray, 2> coarse;
  for (unsigned level = 0; level < n_levels; ++level) {
    Problem<2> &problem = problems[level];
    make_refined_box(problem, level + 2);
    problem.distribute(1);
    problem.fix_boundary();
    operators[level] =
        std::make_shared<Operator>(make_operator(problem.make_space(), quadrille::Laplace{}, 1));
    const std::array fine{problem.interpolate([](auto x, int) { return x[0]; }),
                          problem.interpolate([](auto x, int) { return x[1]; })};
    quadrille::Triplets<double> hats;
    for (const auto i : problem.dofs.locally_owned_dofs())
      for (unsigned j = 0; j < coarse[0].size(); ++j) {
        double value = 1;
        for (int d = 0; d < 2; ++d)
          value *= coarse[d][j] * (1 - coarse[d][j]) < 1e-9
                       ? 0
                       : std::max(0., 1 - std::abs(fine[d][i] - coarse[d][j]) * (2 << level));
        if (value > 1e-9)
          hats.add(i, j, value);
      }
    if (level > 0)
      transfer.matrices.emplace_back(
          quadrille::MatrixShape{operators[level]->layout(), operators[level - 1]->layout()}, hats);
    coarse = fine;
  }

  using Smoother = PreconditionChebyshev<Operator, QuadrilleVector>;
  MGSmootherPrecondition<Operator, Smoother, QuadrilleVector> smoother;
  smoother.initialize(operators, Smoother::AdditionalData(4, 10, 10));
  const mg::Matrix<QuadrilleVector> matrices(operators);
  ReductionControl coarse_control(100, 1e-30, 1e-10);
  SolverCG<QuadrilleVector> coarse_cg(coarse_control);
  const PreconditionIdentity identity;
  const MGCoarseGridIterativeSolver<QuadrilleVector, SolverCG<QuadrilleVector>, Operator,
                                    PreconditionIdentity>
      coarse_solver(coarse_cg, *operators[0], identity);
  Multigrid<QuadrilleVector> multigrid(matrices, coarse_solver, transfer, smoother, smoother);
  const PreconditionMG<2, QuadrilleVector, HatTransfer<QuadrilleVector>> cycle(problems.back().dofs,
                                                                               multigrid, transfer);

  const Operator &A = *operators[n_levels - 1];
  QuadrilleVector b = A.right_hand_side(1), x(b.layout());
  SolverControl control(7, 1e-9 * b.l2_norm());
  SolverCG<QuadrilleVector>(control).solve(A, x, b, cycle);
  EXPECT_LT(compute_true_residual(problems.back(), Form<2>::laplace(), x, b), 2e-9);
}

TEST(TimeStepping, ExplicitMethodsIntegrateADecayingMode) {
  Problem<2> problem;
  make_refined_box(problem, 3);
  problem.distribute(2);
  const quadrille::Space<2> space = problem.make_space();
  const Operator A = make_operator(space, quadrille::Laplace{}, -1),
                 M = make_operator(space, quadrille::Mass{}, 1);
  ReductionControl control(100, 0, 1e-10);
  quadrille::FusedCG cg(control);
  const auto compute_time_derivative = [&](double, const QuadrilleVector &u) {
    QuadrilleVector flux(u.layout()), result(flux);
    A.vmult(flux, u);
    cg.solve(M, result, flux);
    return result;
  };
  const auto mode = [&](double t) {
    return problem.interpolate(
        [&](auto x, int) { return std::exp(-M_PI * M_PI * t) * std::cos(M_PI * x[0]); });
  };
  const auto expect_decay = [&](const auto &step) {
    QuadrilleVector u = problem.to_device(space, mode(0));
    double t = 0;
    while (t < 5e-3)
      t = step(t, 2e-4, u);
    EXPECT_LT(relative_difference(problem.from_device(u), mode(t)), 1e-4);
  };
  using namespace TimeStepping;
  ExplicitRungeKutta<QuadrilleVector> classic(RK_CLASSIC_FOURTH_ORDER);
  expect_decay([&](double t, double dt, QuadrilleVector &u) {
    return classic.evolve_one_time_step(compute_time_derivative, t, dt, u);
  });
  EmbeddedExplicitRungeKutta<QuadrilleVector> embedded(DOPRI);
  expect_decay([&](double t, double dt, QuadrilleVector &u) {
    return embedded.evolve_one_time_step(compute_time_derivative, t, dt, u);
  });
  LowStorageRungeKutta<QuadrilleVector> low_storage(LOW_STORAGE_RK_STAGE5_ORDER4);
  expect_decay([&](double t, double dt, QuadrilleVector &u) {
    QuadrilleVector r(u), k(u);
    return low_storage.evolve_one_time_step(compute_time_derivative, t, dt, u, r, k);
  });
}

/// Adapts a preconditioner that takes only its own library's vectors.
template <typename V, typename Preconditioner>
LinearOperator<Distributed> adapt_preconditioner(const Preconditioner &preconditioner) {
  LinearOperator<Distributed> result;
  result.vmult = [&preconditioner](Distributed &dst, const Distributed &src) {
    V x(src.locally_owned_elements(), MPI_COMM_WORLD), b(x);
    for (const auto i : src.locally_owned_elements())
      b(i) = src(i);
    b.compress(VectorOperation::insert);
    preconditioner.vmult(x, b);
    for (const auto i : src.locally_owned_elements())
      dst(i) = std::as_const(x)(i);
  };
  return result;
}

#ifdef DEAL_II_WITH_TRILINOS
TEST(Trilinos, BuildsAmgFromAnAssembledMatrix) {
  Poisson p;
  TrilinosWrappers::SparseMatrix matrix;
  quadrille::copy(matrix, quadrille::assemble<quadrille::Csr>(p.A), MPI_COMM_WORLD);
  TrilinosWrappers::PreconditionAMG amg;
  amg.initialize(matrix);
  const auto preconditioner = adapt_preconditioner<TrilinosWrappers::MPI::Vector>(amg);
  EXPECT_LT(solve_with_dealii_vectors(p, p.A, preconditioner), 25);
}
#endif

#ifdef DEAL_II_WITH_PETSC
TEST(Petsc, BuildsAmgFromAnAssembledMatrix) {
  PetscInitializeNoArguments();
  {
    Poisson p;
    PETScWrappers::MPI::SparseMatrix matrix;
    quadrille::copy(matrix, quadrille::assemble<quadrille::Csr>(p.A), MPI_COMM_WORLD);
    const PETScWrappers::PreconditionBoomerAMG amg(matrix, {true});
    const auto preconditioner = adapt_preconditioner<PETScWrappers::MPI::Vector>(amg);
    EXPECT_LT(solve_with_dealii_vectors(p, p.A, preconditioner), 25);
  }
  PetscFinalize();
}
#endif

} // namespace
