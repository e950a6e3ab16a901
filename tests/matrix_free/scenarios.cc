// Configurations in which comparable libraries have given wrong results.
#include "reference.h"
#include "user_physics.h"

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/mapping_q_eulerian.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/grid_tools.h>
#include <deal.II/grid/manifold_lib.h>
#include <deal.II/lac/precondition.h>
#include <deal.II/lac/solver_cg.h>
#include <deal.II/numerics/vector_tools_boundary.h>
#include <deal.II/numerics/vector_tools_integrate_difference.h>

using namespace quadrille;
using dealii::Point;

namespace {

template <int dim>
Vector<double> solve(const Space<dim> &space, const Operator<double> &A, const Vector<double> &b) {
  Vector<double> u;
  A.initialize_dof_vector(u);
  dealii::SolverControl control(5000, 1e-13 * b.l2_norm());
  dealii::SolverCG<Vector<double>>(control).solve(A, u, b, dealii::PreconditionIdentity());
  space.distribute(u);
  return u;
}

/// A square of 4 by 4 distorted cells with homogeneous Dirichlet conditions.
struct DirichletSquare : Problem<2> {
  explicit DirichletSquare(int degree = 2) {
    make_box(*mesh, 4, 0.2);
    distribute(degree);
    fix_boundary();
  }
};

} // namespace

TEST(HangingNodes, EqualTheReferenceAtEveryDegreeIn2D) {
  for (const int degree : compiled_degrees) {
    Problem<2> problem;
    make_box(*problem.mesh, 2);
    problem.refine([](const Point<2> &x) { return x[0] < 0.5 && x[1] < 0.5; });
    problem.distribute(degree);
    problem.expect_helmholtz();
  }
}

TEST(HangingNodes, OnAnEdgeAloneActOnEachComponentAsOnAScalar) {
  const auto function = [](const Point<3> &x, int c) {
    return std::sin(5 * x[0] + c) * std::cos(3 * x[1] * x[2] - c);
  };
  for (const int degree : filter_compiled_degrees({1, 2, 4})) {
    Problem<3> problem(Problem<3>::Parallel::serial);
    make_box(*problem.mesh, 2);
    problem.refine([](const Point<3> &x) { return x[2] < 0.5 && (x[0] < 0.5 || x[1] < 0.5); });
    problem.distribute(degree, 3);
    problem.expect_helmholtz();
    const Space<3> vectors = problem.make_space();
    const ValueArray system_product = problem.compute_product(vectors, make_operator(vectors, Helmholtz{}, 1),
                                                              problem.interpolate(function));
    const ValueArray component_of = problem.interpolate([](const Point<3> &, int c) { return c; });

    // deal.II numbers each component of a system in the order of the scalar element.
    problem.distribute(degree);
    const Space<3> scalars = problem.make_space();
    for (int c = 0; c < 3; ++c) {
      ValueArray part;
      for (std::size_t i = 0; i < system_product.size(); ++i)
        if (component_of[i] == c)
          part.push_back(system_product[i]);
      const ValueArray x = problem.interpolate([&](const Point<3> &p, int) { return function(p, c); });
      EXPECT_LE(relative_difference(
                    part, problem.compute_product(scalars, make_operator(scalars, Helmholtz{}, 1), x)),
                1e-12);
    }
  }
}

TEST(HangingNodes, EqualTheReferenceInEachFaceOrientation) {
  const std::vector<int> degrees = filter_compiled_degrees({3, 4});
  if (degrees.empty())
    GTEST_SKIP() << "needs degree 3 or 4";
  for (const int degree : degrees)
    for (int flags = 0; flags < 16; ++flags) {
      SCOPED_TRACE(flags);
      Problem<3> problem(Problem<3>::Parallel::serial);
      dealii::GridGenerator::non_standard_orientation_mesh(*problem.mesh, (flags & 1) != 0, (flags & 2) != 0,
                                                           (flags & 4) != 0, true);
      problem.refine([&](const Point<3> &x) { return (x[0] < 1) == (flags < 8); });
      problem.distribute(degree);
      problem.expect_helmholtz();

      // The integral of |∇u|² over (0, 2) x (0, 1)² for u = x³ + y²z is 288/5 + 8/9 + 2/5.
      const Space<3> space = problem.make_space();
      ValueArray u =
          problem.interpolate([](const Point<3> &x, int) { return std::pow(x[0], 3) + x[1] * x[1] * x[2]; });
      for (const auto &line : problem.constraints.get_lines())
        u[line.index] = 0;
      EXPECT_NEAR(::dot(u, problem.compute_product(space, make_operator(space, Laplace{}, 1), u)),
                  58 + 8. / 9, 1e-10);
    }
}

TEST(Periodicity, HoldsAcrossAJumpInLevel) {
  for (const int degree : filter_compiled_degrees({1, 2, 3, 4})) {
    Problem<2> problem;
    make_box(*problem.mesh, 3);
    make_periodic_in_x(*problem.mesh);
    problem.refine([](const Point<2> &x) { return x[0] < 0.3; });
    problem.distribute(degree);
    dealii::DoFTools::make_periodicity_constraints(problem.dofs, 0, 1, 0, problem.constraints);
    problem.expect_helmholtz();

    const Space<2> space = problem.make_space();
    const auto A = make_operator(space, Laplace{}, 1);
    const ValueArray x = problem.make_random_entries(1), y = problem.make_random_entries(2);
    EXPECT_NEAR(::dot(x, problem.compute_product(space, A, y)),
                ::dot(y, problem.compute_product(space, A, x)), 1e-11);
    Vector<double> ones = problem.to_device(space, ValueArray(x.size(), 1)), result = ones;
    A.vmult(result, ones);
    space.set_zero(result);
    EXPECT_LE(result.linfty_norm(), 1e-13);
  }
}

TEST(Dirichlet, ConstrainedInputEntriesAffectNoOtherRow) {
  DirichletSquare problem;
  const Space<2> space = problem.make_space({Rule::gauss, true});
  const auto A = make_operator(space, Laplace{}, 1);
  const ValueArray x = problem.make_random_entries();
  const ValueArray is_free = [&] {
    Vector<double> ones = problem.to_device(space, ValueArray(x.size(), 1));
    space.set_zero(ones);
    return problem.from_device(ones);
  }();
  EXPECT_EQ(::dot(is_free, is_free), 7 * 7);

  ValueArray large = x, expected = problem.compute_product(space, A, x);
  for (std::size_t i = 0; i < x.size(); ++i)
    if (is_free[i] == 0)
      large[i] = expected[i] = 1e6;
  const Vector<double> src = problem.to_device(space, large);
  Vector<double> dst = src;
  A.vmult(dst, src);
  EXPECT_EQ(problem.from_device(dst), expected);
  EXPECT_EQ(problem.from_device(src), large);
}

TEST(Dirichlet, SetZeroSkipsConstraintsThatHaveNoLocalSlot) {
  DirichletSquare problem;
  problem.constraints.clear();
  ValueArray expected = problem.make_random_entries();
  for (std::size_t i = 0; i < expected.size(); i += 3) {
    problem.constraints.add_line(i);
    expected[i] = 0;
  }
  const Space<2> space = problem.make_space();
  Vector<double> v = problem.to_device(space, problem.make_random_entries());
  space.set_zero(v);
  EXPECT_EQ(problem.from_device(v), expected);
}

TEST(Accumulation, AddsToTheOldValuesOfVectorsWithoutGhosts) {
  for (const int degree : filter_compiled_degrees({2, 4}))
    for (const bool reproducible : {false, true}) {
      DirichletSquare problem(degree);
      const Space<2> space = problem.make_space({Rule::gauss, reproducible});
      const auto A = make_operator(space, Helmholtz{}, 3);
      const ValueArray x = problem.make_random_entries(1), y = problem.make_random_entries(2);
      const ValueArray Ax = problem.compute_product(space, A, x);
      ValueArray expected(x.size());
      for (std::size_t i = 0; i < x.size(); ++i)
        expected[i] = y[i] + 2 * Ax[i];

      const Layout &layout = *space.get_tables()->layout();
      Vector<double> src(std::make_shared<Layout>(layout.get_communicator(), layout.n_owned())),
          dst(src.layout());
      src.from_host(problem.to_device(space, x).to_host());
      dst.from_host(problem.to_device(space, y).to_host());
      A.vmult_add(dst, src);
      A.Tvmult_add(dst, src);
      EXPECT_LE(relative_difference(problem.from_device(dst), expected), 1e-14);
    }
}

TEST(Coefficients, OfCellsStayWithTheirCellsInAnyOrder) {
  for (const int degree : filter_compiled_degrees({1, 2, 4}))
    for (unsigned seed = 0; seed < 4; ++seed) {
      Problem<2> problem;
      make_box(*problem.mesh, 4, 0, seed > 0, seed);
      problem.distribute(degree, 1, [&] { seed % 2 == 0 ? renumber(problem.dofs) : void(); });
      const Space<2> space = problem.make_space();
      const auto M = make_operator(space, Mass{}, space.tabulate_cells([](const auto &cell) {
        return 1 + std::floor(4 * cell->center()[0]) + 4 * std::floor(4 * cell->center()[1]);
      }));
      const ValueArray ones(problem.dofs.n_dofs(), 1), mass = problem.compute_product(space, M, ones);
      EXPECT_NEAR(::dot(ones, mass), 8.5, 1e-13);
      EXPECT_NEAR(::dot(problem.interpolate([](const Point<2> &x, int) { return x[0]; }), mass), 4.5625,
                  1e-13);
      EXPECT_NEAR(::dot(problem.interpolate([](const Point<2> &x, int) { return x[1]; }), mass), 5.5, 1e-13);
    }
}

TEST(Operators, ShareNoStateAndOutliveTheirSpace) {
  const auto form = Form<2>::laplace();
  DirichletSquare low(compiled_degrees.front()), high(compiled_degrees.back());
  const Space<2> low_space = low.make_space({compiled_rules.back()}), high_space = high.make_space();
  const auto A = make_operator(low.make_space({compiled_rules.back()}), Laplace{}, 1);
  {
    const auto B = make_operator(high_space, Laplace{}, 1);
    low.expect_equal(low_space, A, form);
    high.expect_equal(high_space, B, form);
  }
  low.expect_equal(low_space, A, form);
}

TEST(UserPhysics, GivesTheSameResultForAnyFunctorSize) {
  DirichletSquare problem;
  const Space<2> space = problem.make_space();
  Form<2> form;
  form.mass = Form<2>::constant(3);
  form.diffusion = Form<2>::constant(5);
  const auto check = [&](auto physics) {
    physics.values[0] = 3;
    std::end(physics.values)[-1] = 5;
    problem.expect_equal(space, make_operator(space, physics), form);
  };
  check(Padded<64>{});
  check(Padded<1024>{});
  check(Padded<8192>{});
  check(Padded<40960>{});
}

TEST(UserPhysics, NeedNotBeSymmetric) {
  Problem<3> problem;
  make_box(*problem.mesh, 2, 0.2, true);
  problem.refine([](const Point<3> &x) { return x.norm() < 0.6; });
  problem.distribute(2);
  const Space<3> space = problem.make_space();
  const auto A = make_operator(space, Advection{{1, -2, 0.5}});
  Form<3> form;
  form.wind = Point<3>(1, -2, 0.5);
  problem.expect_equal(space, A, form);
  const ValueArray x = problem.make_random_entries(1), y = problem.make_random_entries(2);
  Vector<double> sum = problem.to_device(space, x);
  A.Tvmult_add(sum, problem.to_device(space, y));
  EXPECT_NEAR(::dot(problem.from_device(sum), x) - ::dot(x, x),
              ::dot(problem.compute_product(space, A, x), y), 1e-11);
}

TEST(UserPhysics, ThatIsNonlinearHasNoDiagonal) {
  DirichletSquare problem;
  problem.constraints.clear();
  const Space<2> space = problem.make_space();
  const auto F = make_operator(space, Square{});
  const ValueArray ones(problem.dofs.n_dofs(), 1);
  Vector<double> residual(F.layout());
  F.residual(residual, problem.to_device(space, ValueArray(ones.size(), 3)));
  EXPECT_NEAR(::dot(ones, problem.from_device(residual)), 9, 1e-13);
  EXPECT_ERROR(F.diagonal(), "Square is not linear");
}

TEST(UserPhysics, ThatExceedsSharedMemoryIsCorrectOrRejectedWithTheCause) {
  if (compiled_rules.size() < 3)
    GTEST_SKIP() << "needs all rules";
  for (const int degree : {8, 9}) {
    Problem<3> problem(Problem<3>::Parallel::serial);
    make_box(*problem.mesh, 1);
    problem.distribute(degree, 3);
    const Space<3> space = problem.make_space({Rule::gauss_plus_one});
    if (on_gpu && degree == 9) {
      EXPECT_ERROR(make_operator(space, Coupled{}), "48 KiB of scratch");
    } else {
      problem.expect_equal(space, make_operator(space, Coupled{}), Form<3>::laplace());
    }
  }
}

TEST(EmptyRanks, GiveTheResultsOfOneRank) {
  const auto compute_solution_norm = [](Problem<3>::Parallel parallel) {
    Problem<3> problem(parallel);
    make_box(*problem.mesh, 1);
    problem.distribute(2, 1, [&] { renumber(problem.dofs); });
    problem.expect_helmholtz();
    const Space<3> space = problem.make_space();
    const auto A = make_operator(space, Helmholtz{}, 2);
    return solve(space, A, A.right_hand_side(1)).l2_norm();
  };
  // With no boundary condition, u = 1/2 at all 27 nodes.
  EXPECT_NEAR(compute_solution_norm(Problem<3>::Parallel::p4est), std::sqrt(27.) / 2, 1e-11);
  EXPECT_NEAR(compute_solution_norm(Problem<3>::Parallel::serial), std::sqrt(27.) / 2, 1e-11);
}

TEST(Reproducible, RepeatedRunsAreBitwiseEqual) {
  for (const int degree : filter_compiled_degrees({1, 2, 4})) {
    Problem<3> problem;
    make_box(*problem.mesh, 8, 0.2, true);
    problem.refine([](const Point<3> &x) { return x.norm() < 0.5; });
    problem.distribute(degree);
    const auto compute_results = [&] {
      const Space<3> space = problem.make_space({Rule::gauss, true});
      const auto A = make_operator(space, Helmholtz{}, 1);
      return std::array{problem.compute_product(space, A, problem.make_random_entries()),
                        problem.from_device(A.diagonal()), problem.from_device(A.right_hand_side(1))};
    };
    const auto first = compute_results();
    for (int run = 0; run < 3; ++run)
      EXPECT_TRUE(compute_results() == first);
  }
}

TEST(Geometry, FollowsAMovingMeshThroughEveryKindOfCell) {
  for (const int degree : filter_compiled_degrees({1, 2, 4})) {
    Problem<3> problem(Problem<3>::Parallel::serial);
    make_box(*problem.mesh, 4);
    problem.distribute(degree);
    Space<3> space = problem.make_space();
    const int *indices = space.get_tables()->get_only_group().indices.get_table().cells;
    const auto A = make_operator(space, Laplace{}, 1);
    const auto form = Form<3>::laplace();

    dealii::DoFHandler<3> motion(*problem.mesh);
    dealii::Vector<double> displacement;
    for (const int motion_degree : {1, 2}) {
      motion.distribute_dofs(dealii::FESystem<3>(dealii::FE_Q<3>(motion_degree), 3));
      displacement.reinit(motion.n_dofs());
      for (unsigned i = displacement.size() / 2; i < displacement.size(); ++i)
        displacement[i] = 0.01 * std::sin(i);
      problem.mapping = std::make_unique<dealii::MappingQEulerian<3>>(motion_degree, motion, displacement);
      space.update_geometry(*problem.mapping);
      EXPECT_GT(space.get_tables()->get_only_group().get_geometry().get_cell_counts()[motion_degree], 0);
      problem.expect_equal(space, A, form);
    }

    const dealii::Vector<double> valid_displacement = displacement;
    displacement *= 100;
    EXPECT_ERROR(space.update_geometry(*problem.mapping), "is inverted");
    displacement = valid_displacement;
    problem.expect_equal(space, A, form);
    EXPECT_EQ(space.get_tables()->get_only_group().indices.get_table().cells, indices);
    problem.mapping.reset();
  }
}

TEST(Geometry, KeepsItsPrecisionInFloatFarFromTheOrigin) {
  if (!has_float)
    GTEST_SKIP() << "needs float";
  for (const int degree : filter_compiled_degrees({1, 2})) {
    Problem<3> problem;
    make_box(*problem.mesh, 3, 0.2);
    dealii::GridTools::shift(Point<3>(1e5, -1e5, 1e5), *problem.mesh);
    problem.distribute(degree);
    const Space<3> space = problem.make_space();
    problem.expect_equal(space, make_operator<float>(space, Laplace{}, 1), Form<3>::laplace());
  }
}

TEST(Elements, MayHaveAnySymmetricNodes) {
  DirichletSquare problem;
  problem.dofs.distribute_dofs(
      dealii::FE_Q<2>(dealii::QIterated<1>(dealii::QTrapezoid<1>(), compiled_degrees.back())));
  problem.constraints.clear();
  problem.expect_helmholtz();
}

TEST(Solutions, ConvergeAtOrderPPlusOneOnADiskWithBoundaryValues) {
  const dealii::ScalarFunctionFromFunctionObject<2> exact(
      [](const Point<2> &x) { return std::sin(2 * x[0] + x[1]); });
  for (const int degree : filter_compiled_degrees({1, 2, 3, 4})) {
    std::vector<double> errors;
    for (const int refinements : {3, 4}) {
      Problem<2> problem(Problem<2>::Parallel::serial);
      dealii::GridGenerator::hyper_ball_balanced(*problem.mesh);
      problem.mesh->set_all_manifold_ids(1);
      problem.mesh->set_all_manifold_ids_on_boundary(0);
      dealii::TransfiniteInterpolationManifold<2> interior_manifold;
      interior_manifold.initialize(*problem.mesh);
      problem.mesh->set_manifold(1, interior_manifold);
      problem.mesh->refine_global(refinements - 1);
      problem.mapping = std::make_unique<dealii::MappingQ<2>>(degree);
      problem.distribute(degree);
      dealii::VectorTools::interpolate_boundary_values(*problem.mapping, problem.dofs, 0, exact,
                                                       problem.constraints);
      const Space<2> space = problem.make_space();
      const auto A = make_operator(space, Laplace{}, 1);
      const Coefficient f = space.tabulate([&](const Point<2> &x) { return 5 * exact.value(x); });

      dealii::Vector<double> u(problem.dofs.n_dofs()), on_cells;
      copy(u, solve(space, A, A.right_hand_side(f)));
      dealii::VectorTools::integrate_difference(*problem.mapping, problem.dofs, u, exact, on_cells,
                                                dealii::QGauss<2>(degree + 3), dealii::VectorTools::L2_norm);
      errors.push_back(on_cells.l2_norm());
    }
    EXPECT_NEAR(std::log2(errors[0] / errors[1]), degree + 1, 0.1);
  }
}

TEST(Tables, TakeAtMost8BytesPerDofAtDegree4) {
  Problem<3> problem(Problem<3>::Parallel::serial);
  make_box(*problem.mesh, 12, 0.2, true);
  problem.distribute(4);
  problem.fix_boundary();
  EXPECT_LE(problem.make_space().get_tables()->get_device_bytes(), 8 * problem.dofs.n_dofs());
}

TEST(Tables, CellOffsetsAbove2To31DoNotOverflow) {
  // The Jacobians of 180^3 curved cells with 4^3 points.
  constexpr int cell = 180 * 180 * 180 - 1,
                length = detail::get_geometry_length(3, 3, 4, detail::CellKind::curved);
  EXPECT_EQ(detail::get_cell_offset(cell, length, 1), 3732479360);
  EXPECT_EQ(detail::get_cell_offset(cell, length, 32), 3732459551);
}
