// Objects that are derived from coefficients or geometry are refreshed after those change, or throw.
#include "physics.h"
#include "poisson.h"

#include <deal.II/grid/grid_tools.h>

namespace {
using namespace quadrille;
using dealii::Point;

/// Expects the object that make_object() returned before each change to act like one constructed after it.
template <typename MakeObject>
void expect_refresh(const MakeObject &make_object) {
  Poisson p;
  Coefficient k = 1;
  const auto A = make_operator(p.space, Helmholtz{}, k);
  const auto object = make_object(A);
  const auto apply = [&](const auto &preconditioner) {
    preconditioner.vmult(p.x, p.b);
    return p.problem.from_device(p.x);
  };
  ValueArray previous = apply(object);
  const auto expect_current = [&](const char *change) {
    const ValueArray expected = apply(make_object(A));
    EXPECT_GT(relative_difference(previous, expected), 0.01) << change;
    EXPECT_LT(relative_difference(apply(object), expected), 1e-5) << change;
    previous = expected;
  };
  k.assign(500);
  expect_current("a constant");
  k.assign(p.space.tabulate([](const Point<2> &x) { return 1e4 * x[0]; }));
  expect_current("a table");
  dealii::GridTools::transform([](const Point<2> &x) { return Point<2>(3 * x[0], x[1]); }, *p.problem.mesh);
  p.space.update_geometry(*p.problem.mapping);
  expect_current("the geometry");
  p.space.reinit(*p.problem.mapping, p.problem.dofs, p.problem.constraints);
  EXPECT_ERROR(apply(object), "reinit()");
}

TEST(Staleness, PreconditionersTrackCoefficientsAndGeometry) {
  NEED_DEGREES(1, 2);
  expect_refresh([](const auto &A) { return Jacobi(A); });
  expect_refresh([](const auto &A) { return Chebyshev(A); });
  expect_refresh([](const auto &A) { return Multigrid(A, {{}, true, 30}); });
  expect_refresh([](const auto &A) { return PointBlockDiagonal(A); });
  expect_refresh([](const auto &A) { return PointBlockDiagonal(A).inverse(); });
}

TEST(Staleness, ChebyshevTracksTheValuesOfAMatrix) {
  Poisson p;
  Coefficient k = 1;
  const auto A = make_operator(p.space, Laplace{}, k);
  auto matrix = assemble<Csr>(A);
  const Chebyshev chebyshev(matrix, {40, 400});
  const auto expect_solution = [&](double value) {
    FusedChebyshev(p.control).solve(matrix, p.x = 0, p.b, chebyshev);
    EXPECT_LT(compute_true_residual(p.problem, Form<2>::laplace(value), p.x, p.b), 2e-10);
  };
  k.assign(10);
  matrix = assemble<Csr>(A);
  expect_solution(10);
  k.assign(100);
  Assembler<double>(A, matrix).assemble(A, matrix);
  expect_solution(100);
}

TEST(Staleness, RungeKuttaTracksTheDensityAndTheGeometry) {
  Problem<2> problem;
  problem.element = Element::discontinuous;
  make_box(*problem.mesh, 3, 0.2);
  problem.distribute(2);
  Space<2> space = problem.make_space();
  Coefficient density = 1;
  const auto A = make_operator(space, Mass{}, 1);
  LowStorageRungeKutta stepper(inverse_cell_mass(space, density));
  // The solution of density u' = -u at the time 1.
  const auto expect_decay = [&](double expected) {
    Vector<double> u = problem.to_device(space, ValueArray(problem.dofs.n_dofs(), 1));
    for (int step = 0; step < 20; ++step)
      stepper.step(A, u, step / 20., 1 / 20.);
    u.add(-expected);
    EXPECT_LT(u.linfty_norm(), 1e-7);
  };
  expect_decay(std::exp(-1));
  dealii::GridTools::scale(1.1, *problem.mesh);
  space.update_geometry(*problem.mapping);
  expect_decay(std::exp(-1));
  density.assign(2);
  expect_decay(std::exp(-0.5));
  EXPECT_ERROR(density = 3, "Call assign()");
}

TEST(Staleness, StoredGradientsThrowAfterTheMeshHasMoved) {
  Problem<2> problem;
  make_refined_box(problem, 2);
  problem.distribute(2);
  Space<2> space = problem.make_space();
  const Vector<double> u = space.interpolate(*problem.mapping, [](const Point<2> &x) { return x[0]; });
  Vector<double> product = u;
  auto J = make_jacobian(space, Stiffening{});
  PointValues field = space.point_values(Parts::gradients);
  const auto M = make_operator(space, Mass{}, field.gradients()[0]);
  J.linearize_at(u);
  field.update(u);

  dealii::GridTools::scale(2, *problem.mesh);
  space.update_geometry(*problem.mapping);
  EXPECT_ERROR(J.vmult(product, u), "before update_geometry()");
  EXPECT_ERROR(M.vmult(product, u), "before update_geometry()");
  EXPECT_ERROR(field.gradients()[0].to_host(), "before update_geometry()");

  // Now u = x / 2 on a square of area 4.
  J.linearize_at(u);
  J.vmult(product, u);
  EXPECT_NEAR(u * product, 4 * (1 + 3 * 0.25) * 0.25, 1e-12);
  field.update(u);
  M.vmult(product, u);
  EXPECT_NEAR(u * product, 0.5 * 4 / 3, 1e-12);
}

TEST(Staleness, RebindingACoefficientThatAnOperatorUsesThrows) {
  Poisson p;
  const auto make_matrix = [](const Space<2> &space) {
    return space.tabulate([](const Point<2> &) { return dealii::Tensor<2, 2>(); });
  };
  Coefficient t = 5;
  Coefficients K;
  t = 1;
  K = make_matrix(p.space);
  {
    const auto A = make_operator(p.space, Laplace{}, t), B = make_operator(p.space, SymmetricDiffusion{}, K);
    EXPECT_ERROR(t = 2, "Call assign()");
    EXPECT_ERROR(t = p.space.cell_sizes(), "Call assign()");
    EXPECT_ERROR(K = make_matrix(p.space), "Call assign()");
    EXPECT_ERROR(std::swap(K[0], K[1]), "Call assign()");
    EXPECT_THAT(t.to_host(), testing::ElementsAre(1));
    // A table of another space is for other operators.
    EXPECT_NO_THROW(K = make_matrix(p.problem.make_space()));
  }
  t = 2;
  auto A = make_operator(p.space, Laplace{}, t);
  A = make_operator(p.space, Laplace{}, t);
  p.space.reinit(*p.problem.mapping, p.problem.dofs, p.problem.constraints);
  t = 3;
  EXPECT_THAT(t.to_host(), testing::ElementsAre(3));
}

} // namespace
