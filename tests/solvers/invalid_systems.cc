// Systems that violate what a solver assumes are rejected with an error that names the cause.
#include "physics.h"
#include "poisson.h"

#include <deal.II/dofs/dof_tools.h>
#include <deal.II/grid/grid_tools.h>
#include <deal.II/lac/solver_bicgstab.h>
#include <deal.II/lac/solver_gmres.h>

namespace {
using namespace quadrille;
using dealii::Point;
using dealii::SolverControl;
using testing::HasSubstr;

dealii::Tensor<2, 2> make_conductivity(double upper, double lower) {
  dealii::Tensor<2, 2> K;
  K[0][0] = K[1][1] = 1;
  K[0][1] = upper;
  K[1][0] = lower;
  return K;
}

/// Expects each kind of solver to throw with `cause` before it changes x.
void expect_rejection(Poisson &p, const Operator<double> &F, const char *cause) {
  const dealii::PreconditionIdentity identity;
  p.x = 1;
  EXPECT_ERROR(dealii::SolverCG<Vector<double>>(p.control).solve(F, p.x, p.b, identity), cause);
  EXPECT_ERROR(dealii::SolverGMRES<Vector<double>>(p.control).solve(F, p.x, p.b, identity), cause);
  EXPECT_ERROR(FusedCG(p.control).solve(F, p.x, p.b), cause);
  EXPECT_EQ(p.x.mean_value(), 1);
}

TEST(NonlinearOperator, IsRejectedByEverySolver) {
  Poisson p;
  expect_rejection(p, make_operator(p.space, Stiffening{}), "make_jacobian");
  expect_rejection(p, make_operator(p.space, Rectified{}), "make_jacobian");
  expect_rejection(p, make_operator(p.space, ReactionFunctor{}, 1, 0), "is not linear");
  expect_rejection(p, make_operator(p.space, WithSource{}, 1), "affine");
  EXPECT_ERROR(Multigrid{make_operator(p.space, WithSource{}, 1)}, "affine");
  FusedCG(p.control).solve(make_operator(p.space, ReactionFunctor{}, 0, 0), p.x = 0, p.b);
  p.verify_solution();
}

TEST(DeclaredSymmetry, IsCheckedAgainstThePresentCoefficients) {
  Poisson p;
  const auto tabulate = [&](double scale, double skew) {
    return p.space.tabulate(
        [&](const Point<2> &x) { return scale * make_conductivity(0.3 + skew * x[0] * x[1], 0.3); });
  };
  // At the small scale, the identity rows have almost all of the operator's norm.
  for (const double scale : {1., 1e-20}) {
    Coefficients K = tabulate(scale, 0);
    const auto A = make_operator(p.space, SymmetricDiffusion{}, K);
    Vector<double> product(p.b), transposed(p.b);
    A.vmult(product, p.b);
    A.Tvmult(transposed, p.b);
    EXPECT_LT(relative_difference(p.problem.from_device(transposed), p.problem.from_device(product)), 1e-13);

    assign(K, tabulate(scale, 1e-3));
    EXPECT_ERROR(A.Tvmult(transposed, p.b), "SymmetricDiffusion is declared symmetric");
    EXPECT_ERROR(FusedCG(p.control).solve(A, p.x, p.b), "not symmetric");
  }
  EXPECT_ERROR(make_operator(p.space, ReactionFunctor{}, 0, 1).Tvmult(p.x, p.b), "is declared symmetric");
}

TEST(NonsymmetricOperator, IsNotReportedAsIndefinite) {
  NEED_DEGREES(1, 2);
  Poisson p;
  const auto A = make_operator(p.space, Drift{2000});
  EXPECT_ERROR(Multigrid{A}, "not symmetric");
  EXPECT_ERROR(Chebyshev{A}, "not symmetric");
}

template <int dim>
void make_periodic_box(Problem<dim> &problem, int refinements, int degree, int n_components) {
  make_refined_box(problem, 0);
  std::vector<dealii::GridTools::PeriodicFacePair<typename dealii::Triangulation<dim>::cell_iterator>> faces;
  for (int d = 0; d < dim; ++d)
    dealii::GridTools::collect_periodic_faces(*problem.mesh, 2 * d, 2 * d + 1, d, faces);
  problem.mesh->add_periodicity(faces);
  problem.mesh->refine_global(refinements);
  problem.distribute(degree, n_components);
  for (int d = 0; d < dim; ++d)
    dealii::DoFTools::make_periodicity_constraints(problem.dofs, 2 * d, 2 * d + 1, d, problem.constraints);
}

/// Solves with a random right-hand side in the range of the operator.
template <int dim>
void expect_singular_solve(Problem<dim> &problem, int direct_size, double k) {
  const Space<dim> space = problem.make_space();
  const auto A = make_operator(space, Laplace{}, k);
  Vector<double> x = problem.to_device(space, problem.make_random_entries()), b = x;
  space.set_zero(x);
  A.vmult(b, x);
  SolverControl control(15, 1e-9 * b.l2_norm());
  FusedCG(control).solve(A, x = 0, b, Multigrid(A, {{}, true, direct_size}));
  EXPECT_LT(compute_true_residual(problem, Form<dim>::laplace(k), x, b), 2e-9);
}

TEST(SingularOperator, IsSolvedWhereALevelHasASingleNode) {
  NEED_DEGREES(1, 2);
  // The sign of the rounding error in the single node's diagonal entry depends on the coefficient.
  for (const double k : {1., 0.7, 3.3e-9, 1e8})
    for (const auto &[refinements, degree, n_components] : {std::tuple(0, 2, 1), {5, 1, 1}, {2, 2, 2}}) {
      SCOPED_TRACE(testing::Message() << "k " << k << ", refinements " << refinements);
      Problem<2> periodic;
      make_periodic_box(periodic, refinements, degree, n_components);
      expect_singular_solve(periodic, 1, k);
      expect_singular_solve(periodic, 3, k);
    }
  Problem<3> cube;
  make_periodic_box(cube, 0, 2, 1);
  expect_singular_solve(cube, 400, 1);
}

TEST(SingularOperator, IsSolvedWhereAggregationEndsInASingleNode) {
  NEED_DEGREES(1);
  for (const double k : {1., 0.7, 3.3e-9, 1e8})
    for (const int n : {2, 5, 24}) {
      SCOPED_TRACE(testing::Message() << "k " << k << ", cells " << n);
      Problem<2> problem;
      make_box(*problem.mesh, n, 0.15);
      problem.distribute(1);
      expect_singular_solve(problem, 1, k);
    }
}

TEST(SingularOperator, IsSolvedWithSeveralAmgLevels) {
  NEED_DEGREES(1);
  // On a uniform mesh, the rounding errors of all cells add up with one sign.
  Problem<2> problem;
  make_box(*problem.mesh, 100);
  problem.distribute(1);
  for (const double k : {1., 0.7, 3.3e-9, 1e8})
    expect_singular_solve(problem, 30, k);
}

TEST(SingularOperator, HasASpectrumEstimateWithoutItsNullSpace) {
  // A diagonal matrix with entries from 1 to 1.2, between two projections onto the vectors with mean zero.
  std::vector<double> entries(200);
  for (std::size_t i = 0; i < entries.size(); ++i)
    entries[i] = 1.1 + 0.1 * std::sin(i);
  Vector<double> diagonal(entries.size()), residual(entries.size());
  diagonal.from_host(entries);
  const ApplyFunction<double> A = [&](Vector<double> &dst, const Vector<double> &src) {
    (dst = src).add(-src.mean_value());
    dst.scale(diagonal);
    dst.add(-dst.mean_value());
  };
  A(residual, diagonal);
  const detail::Interval estimate =
      detail::estimate_spectrum<double>(A, [](auto &dst, const auto &src) { dst = src; }, residual, 30);
  EXPECT_NEAR(estimate.lower, 1, 0.02);
  EXPECT_NEAR(estimate.upper, 1.2, 0.02);
}

TEST(SingularOperator, ReportsALoadThatIsNotInItsRange) {
  NEED_DEGREES(1, 2);
  Problem<2> problem;
  make_refined_box(problem, 4);
  problem.distribute(2);
  const Space<2> space = problem.make_space();
  const auto A = make_operator(space, Laplace{}, 1);
  for (const double mean : {1e-6, 1e-2, 1e3}) {
    const Vector<double> b = A.right_hand_side(space.tabulate([&](Point<2> x) { return x[0] - 0.5 + mean; }));
    const auto expect_diagnosis = [&](const auto &matrix, const auto &preconditioner, unsigned max_steps) {
      Vector<double> x(b.layout());
      SolverControl control(max_steps, 1e-10 * b.l2_norm());
      try {
        FusedCG(control).solve(matrix, x, b, preconditioner);
        ADD_FAILURE() << "solved with the mean " << mean;
      } catch (const InconsistentSystem &error) {
        // The entries of b sum to the load's integral, and the null space is the constants.
        EXPECT_NEAR(error.null_space_component * std::sqrt(b.size()) / mean, 1, 1e-4);
        EXPECT_THAT(error.what(), HasSubstr("mean zero"));
      }
    };
    expect_diagnosis(A, Multigrid(A), 100);
    expect_diagnosis(A, Jacobi(A), 1000);
    expect_diagnosis(assemble<Csr>(A), dealii::PreconditionIdentity(), 1000);
  }
}

TEST(SingularOperator, ReportsALoadWithAMomentOnAFreeBody) {
  NEED_DEGREES(1, 2);
  Problem<2> problem;
  make_refined_box(problem, 3);
  problem.distribute(2, 2);
  const Space<2> space = problem.make_space();
  const auto A = make_operator(space, Elasticity{}, 1, 1);
  const Vector<double> b =
      A.right_hand_side(space.tabulate([](Point<2> x) { return x[0] - 0.5 + 1e-4 * (x[1] - 0.5); }), 0);
  Vector<double> x(b.layout());
  SolverControl control(100, 1e-10 * b.l2_norm());
  EXPECT_THROW(FusedCG(control).solve(A, x, b, Multigrid(A)), InconsistentSystem);
}

TEST(ConstantThatIsNotFinite, OnOneRankThrowsOnAll) {
  Poisson p;
  const Communicator &communicator = p.A.layout()->get_communicator();
  const double value = communicator.rank() == communicator.size() - 1 ? std::nan("") : 1;
  EXPECT_ERROR(make_operator(p.space, Laplace{}, value), "Give a finite number");
  EXPECT_ERROR(make_operator(p.space, SymmetricDiffusion{}, make_conductivity(value, 0)), "finite");
  EXPECT_ERROR(p.A.right_hand_side(value), "Give a finite number");
  EXPECT_ERROR(FusedCG(p.control).solve(make_operator(p.space, Drift{value - 1}), p.x, p.b), "gives NaN");

  Coefficient k = 1, unused = 1;
  const auto A = make_operator(p.space, Laplace{}, k);
  EXPECT_ERROR(k.assign(value), "Give a finite number");
  unused.assign(value);
  EXPECT_ERROR(make_operator(p.space, Laplace{}, unused), "Give a finite number");
  FusedCG(p.control).solve(A, p.x, p.b);
  p.verify_solution();
}

} // namespace
