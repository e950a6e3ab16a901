// Each kind of physics against FEValues, on adaptive, curved and distributed meshes.
#include "dense_reference.h"
#include "more_physics.h"

#include <quadrille/matrix_free/dofs/cell_colors.h>

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>

using namespace quadrille;
using dealii::Point, dealii::QGauss;

namespace {

/// Rotated cells of every CellKind, hanging nodes, a boundary value for the first component on one side, and
/// a constraint between the first two components on another.
template <int dim>
struct ConstrainedProblem : Problem<dim> {
  explicit ConstrainedProblem(const std::vector<int> &degrees) {
    make_box(*this->mesh, dim == 2 ? 3 : 2, 0.15, true);
    for (const auto &cell : this->mesh->cell_iterators())
      cell->set_material_id(cell->center()[0] < 0.5 ? 3 : 7);
    this->refine([](const Point<dim> &x) { return x[0] < 0.5 && x[1] > 0.5 && x[dim - 1] > 0.5; });
    this->mapping = make_curved_mapping(*this->mesh, 2, 0.5);
    std::deque<dealii::FE_Q<dim>> scalars(degrees.begin(), degrees.end());
    std::vector<const dealii::FiniteElement<dim> *> parts(scalars.size());
    std::transform(scalars.begin(), scalars.end(), parts.begin(), [&](const auto &part) { return &part; });
    this->dofs.reinit(*this->mesh);
    this->dofs.distribute_dofs(dealii::FESystem<dim>(parts, std::vector<unsigned>(parts.size(), 1)));

    auto &constraints = this->constraints;
    dealii::DoFTools::make_hanging_node_constraints(this->dofs, constraints);
    const auto &element = this->dofs.get_fe();
    std::vector<dealii::types::global_dof_index> indices(element.n_dofs_per_face());
    for (const unsigned side : {0, 3})
      for (const auto &cell : this->dofs.active_cell_iterators())
        for (const auto &face : cell->face_iterators()) {
          if (cell->is_artificial() || face->boundary_id() != side || (side == 3 && degrees.size() < 2))
            continue;
          face->get_dof_indices(indices);
          for (unsigned i = 0; i < indices.size(); ++i) {
            const auto [c, node] = element.face_system_to_component_index(i);
            if (c != 0 || constraints.is_constrained(indices[i]))
              continue;
            constraints.add_line(indices[i]);
            constraints.set_inhomogeneity(indices[i], 0.01);
            for (unsigned j = 0; j < indices.size() && side == 3; ++j)
              if (element.face_system_to_component_index(j) == std::pair(1U, node))
                constraints.add_entry(indices[i], indices[j], 0.5);
          }
        }
  }

  /// A smooth function of small magnitude.
  ValueArray make_state() const {
    return this->interpolate(
        [](const Point<dim> &x, int c) { return 0.05 * std::sin(2 * x[0] + (c + 1) * x[dim - 1] + c); });
  }

  /// Expects the product, transpose, assembled matrix, diagonal and point blocks of A to agree with `matrix`.
  template <typename Number>
  void expect_matrix(const Space<dim> &space, const Operator<Number> &A,
                     const dealii::FullMatrix<double> &matrix) const {
    const double tolerance = std::is_same_v<Number, double> ? 1e-12 : 2e-5;
    const ValueArray x = this->make_random_entries();
    const auto in = this->template to_device<Number>(space, x);
    auto out = in;
    const auto expect = [&](const char *what, const ValueArray &expected) {
      EXPECT_LE(relative_difference(this->from_device(out), expected), tolerance)
          << what << ", " << sizeof(Number) << " bytes";
    };
    A.vmult(out, in);
    expect("product", multiply_matrix(matrix, x));
    A.Tvmult(out, in);
    expect("transpose", multiply_matrix(matrix, x, true));
    assemble<Csr>(A).vmult(out, in);
    expect("assembled", multiply_matrix(matrix, x));
    out.product(A.diagonal(), in);
    expect("diagonal", multiply_matrix(matrix, x, false, std::equal_to<>()));
    if (space.get_tables()->get_element().has_mixed_degrees())
      return;

    const ValueArray node = this->interpolate(
        [](const Point<dim> &p, int) { return p[0] + 10 * M_PI * p[1] + 100 * M_E * p[dim - 1]; });
    const PointBlockDiagonal<Number> blocks(A);
    blocks.vmult(out, in);
    expect("point blocks", multiply_matrix(matrix, x, false, [&](unsigned i, unsigned j) {
             return std::abs(node[i] - node[j]) < 1e-9;
           }));
    blocks.inverse().vmult(out, Vector<Number>(out));
    EXPECT_LE(relative_difference(this->from_device(out), x), 100 * tolerance) << "inverse point blocks";
  }
};

template <int dim>
dealii::Tensor<1, dim> wind(const Point<dim> &x) {
  dealii::Tensor<1, dim> b;
  for (int d = 0; d < dim; ++d)
    b[d] = x[(d + 1) % dim] - 0.3 * d;
  return b;
}

/// Not symmetric.
template <int dim>
dealii::Tensor<2, dim> conductivity(const Point<dim> &x) {
  return outer_product(wind(x), x) + 3 * dealii::Tensor<2, dim>(dealii::unit_symmetric_tensor<dim>());
}

template <typename Dim>
class Physics : public testing::Test {};
using Dimensions = testing::Types<std::integral_constant<int, 2>, std::integral_constant<int, 3>>;
TYPED_TEST_SUITE(Physics, Dimensions);

} // namespace

TYPED_TEST(Physics, AnisotropicDiffusionTakesATensorAtEachPoint) {
  constexpr int dim = TypeParam::value;
  ConstrainedProblem<dim> problem({2, 2});
  const Space<dim> space = problem.make_space();
  problem.expect_matrix(
      space, make_operator(space, AnisotropicDiffusion{}, space.tabulate(conductivity<dim>)),
      assemble_dense_matrix<dim>(problem, QGauss<dim>(3), [&](const auto &point, const auto &u, auto &v) {
        for (const int c : {0, 1})
          v.gradient[c] = conductivity(point.x) * u.gradient[c];
      }));
}

TYPED_TEST(Physics, AdvectionDiffusionReactionFollowsItsCoefficientsWithoutARebuild) {
  constexpr int dim = TypeParam::value;
  ConstrainedProblem<dim> problem({2});
  const Space<dim> space = problem.make_space();
  Coefficient k = 1, time = 9;
  Coefficients b(dim);
  const auto A = make_operator(space, AdvectionDiffusionReaction{}, k, b, time);
  const auto A_float = make_operator<float>(space, AdvectionDiffusionReaction{}, k, b, time);
  k.assign(space.tabulate_materials({{3, 0.5}, {7, 2}}));
  assign(b, space.positions());
  assign(b, space.tabulate(wind<dim>));
  time.assign(1.5);
  const auto matrix =
      assemble_dense_matrix<dim>(problem, QGauss<dim>(3), [&](const auto &point, const auto &u, auto &v) {
        v.gradient[0] = (point.cell->material_id() == 3 ? 0.5 : 2) * u.gradient[0];
        v.value[0] = wind(point.x) * u.gradient[0] + 1.5 * u.value[0];
      });
  problem.expect_matrix(space, A, matrix);
  problem.expect_matrix(space, A_float, matrix);
}

TYPED_TEST(Physics, CurlDivergenceAndSymmetricGradientTakeEveryShapeOfCoefficient) {
  constexpr int dim = TypeParam::value;
  ConstrainedProblem<dim> problem(std::vector(dim, 2));
  const Space<dim> space = problem.make_space({Rule::gauss, dim == 2});
  const auto M = conductivity(Point<dim>::unit_vector(0));
  const auto A = make_operator(space, user::VectorCalculusForm{}, space.material_ids(), space.positions(), M);
  problem.expect_matrix(
      space, A,
      assemble_dense_matrix<dim>(problem, QGauss<dim>(3), [&](const auto &point, const auto &u, auto &v) {
        const dealii::Tensor<2, dim> g = u.get_gradient_matrix();
        v.add_to_gradient(g - transpose(g) + 0.5 * (g + transpose(g)));
        for (int c = 0; c < dim; ++c) {
          v.gradient[c][c] += point.cell->material_id() * trace(g);
          v.value[c] = g[c] * point.x + std::inner_product(u.value.begin(), u.value.end(), &M[c][0], 0.);
        }
      }));
}

TYPED_TEST(Physics, StokesHasDifferentDegreesAndRectangularBlocks) {
  constexpr int dim = TypeParam::value;
  for (const int degree : dim == 2 ? std::vector{2, 3, 4} : std::vector{2}) {
    std::vector degrees(dim, degree);
    degrees.push_back(degree - 1);
    ConstrainedProblem<dim> problem(degrees);
    const Space<dim> space = problem.make_space();
    const auto A = make_operator(space, Stokes{}, 0.7);
    const auto matrix = assemble_dense_matrix<dim>(
        problem, QGauss<dim>(degree + 1), [&](const auto & /*point*/, const auto &u, auto &v) {
          v.add_to_gradient(0.7 * u.get_gradient_matrix() -
                            u.value[dim] * dealii::Tensor<2, dim>(dealii::unit_symmetric_tensor<dim>()));
          v.value[dim] = -trace(u.get_gradient_matrix());
        });
    problem.expect_matrix(space, A, matrix);

    const ValueArray x = problem.make_random_entries(),
                     block = problem.interpolate([&](const auto &, int c) { return c / dim; });
    const BlockOperator blocks(A, {dim, 1});
    BlockVector<double> in, out;
    blocks.initialize_dof_vector(in);
    blocks.initialize_dof_vector(out);
    Vector<double> monolithic = problem.to_device(space, x);
    blocks.split(in, monolithic);
    const auto expect = [&](const std::function<bool(unsigned, unsigned)> &is_included) {
      blocks.join(monolithic, out);
      EXPECT_LE(relative_difference(problem.from_device(monolithic),
                                    multiply_matrix(matrix, x, false, is_included)),
                1e-12);
    };
    blocks.block(0, 1).vmult(out.block(0), in.block(1));
    blocks.block(0, 1).Tvmult(out.block(1), in.block(0));
    expect([&](unsigned i, unsigned j) { return block[i] != block[j]; });
    blocks.block(0, 0).vmult_add(out.block(0), in.block(0));
    expect([&](unsigned i, unsigned j) { return block[i] + block[j] < 2; });
    blocks.vmult(out, in);
    expect({});
    EXPECT_ERROR(Multigrid<double>{A}, "differ in degree");
    EXPECT_ERROR(blocks.block(0, 1).vmult(out.block(1), in.block(1)),
                 "does not have the partition of block 0");
  }
}

TYPED_TEST(Physics, AScalarKernelAppliesToComponentsOfDifferentDegrees) {
  constexpr int dim = TypeParam::value;
  ConstrainedProblem<dim> problem({2, 2, 1});
  const Space<dim> space = problem.make_space();
  problem.expect_matrix(space, make_operator(space, Helmholtz{}, 3),
                        assemble_dense_matrix<dim>(problem, QGauss<dim>(3),
                                                   [&](const auto & /*point*/, const auto &u, auto &v) {
                                                     v = u;
                                                     for (double &value : v.value)
                                                       value *= 3;
                                                   }));
}

TYPED_TEST(Physics, NeoHookeanJacobianEqualsTheAnalyticalOne) {
  constexpr int dim = TypeParam::value;
  ConstrainedProblem<dim> problem(std::vector(dim, 2));
  const Space<dim> space = problem.make_space();
  const ValueArray u = problem.make_state();
  const auto matrix = assemble_dense_matrix<dim>(
      problem, QGauss<dim>(3),
      [&](const auto &point, const auto &du, auto &v) {
        const dealii::Tensor<2, dim> F = point.state.get_gradient_matrix() +
                                         dealii::unit_symmetric_tensor<dim>(),
                                     G = transpose(invert(F)), H = du.get_gradient_matrix();
        v.add_to_gradient(0.8 * H + 2 * scalar_product(G, H) * G +
                          (0.8 - 2 * std::log(determinant(F))) * G * transpose(H) * G);
      },
      distribute_constraints(problem, u));
  auto J = make_jacobian(space, NeoHookean{}, 2, 0.8);
  J.linearize_at(problem.to_device(space, u));
  problem.expect_matrix(space, J, matrix);
}

TEST(Jacobians, OfEveryFunctionEqualFiniteDifferencesOfTheResidual) {
  ConstrainedProblem<2> problem({2});
  const Space<2> space = problem.make_space();
  const auto F = make_operator(space, user::AllFunctions{});
  auto J = make_jacobian(space, user::AllFunctions{});
  auto J_float = make_jacobian<float>(space, user::AllFunctions{});
  const Vector<double> u =
      space.interpolate(*problem.mapping, [](const Point<2> &x) { return 0.7 * std::sin(5 * x[0] + x[1]); });
  J.linearize_at(u);
  J_float.linearize_at(u);
  Vector<double> step = problem.to_device(space, problem.make_random_entries()), forward = u, backward = u,
                 quotient = u, r = u;
  space.set_zero(step);
  forward.add(1e-6, step);
  backward.add(-1e-6, step);
  F.residual(quotient, forward);
  F.residual(r, backward);
  quotient.sadd(5e5, -5e5, r);
  const ValueArray x = problem.from_device(step), y = problem.make_random_entries(5);
  EXPECT_LE(relative_difference(problem.compute_product(space, J, x), problem.from_device(quotient)), 1e-8);
  EXPECT_LE(relative_difference(problem.compute_product(space, J_float, x), problem.from_device(quotient)),
            1e-5);
  J.Tvmult(r, problem.to_device(space, y));
  EXPECT_NEAR(r * step / ::dot(problem.compute_product(space, J, x), y), 1, 1e-12);
  EXPECT_ERROR(F.diagonal(), "make_jacobian()");
}

TYPED_TEST(Physics, AnySymmetricQuadratureRuleIsSupported) {
  constexpr int dim = TypeParam::value;
  ConstrainedProblem<dim> problem({2});
  const dealii::QIterated<1> simpson(dealii::QSimpson<1>(), 2);
  const Space<dim> space = problem.make_space(with_rule(simpson));
  const auto A = make_operator(space, user::Helmholtz{}, 3);
  problem.expect_matrix(space, A,
                        assemble_dense_matrix<dim>(problem, dealii::Quadrature<dim>(simpson),
                                                   [&](const auto & /*point*/, const auto &u, auto &v) {
                                                     v = u;
                                                     v.value[0] *= 3;
                                                   }));
  // With homogeneous constraints, the inner product of the load and a function is the integral of f times it.
  for (const auto &line : problem.constraints.get_lines())
    problem.constraints.set_inhomogeneity(line.index, 0);
  const ValueArray x = problem.make_random_entries();
  double integral = 0;
  for_each_quadrature_point(problem, dealii::Quadrature<dim>(simpson), distribute_constraints(problem, x),
                            [&](const QuadraturePoint<dim> &point, const auto &...) {
                              integral += 2 * point.weight * point.state.value[0];
                            });
  const auto b =
      make_operator(problem.make_space(with_rule(simpson)), user::Helmholtz{}, 3).right_hand_side(2);
  EXPECT_NEAR(::dot(problem.from_device(b), x), dealii::Utilities::MPI::sum(integral, MPI_COMM_WORLD), 1e-13);
  EXPECT_ERROR(make_operator(space, Helmholtz{}, 3), "Add 5 to POINTS");
  EXPECT_ERROR(problem.make_space(with_rule(QGauss<1>(2))), "too short for degree 2");
  EXPECT_ERROR(problem.make_space(with_rule(dealii::QGaussLog<1>(4))), "must be symmetric");
}

TYPED_TEST(Physics, ACellFunctorWorksOnTheScratchMemory) {
  constexpr int dim = TypeParam::value;
  ConstrainedProblem<dim> problem({2});
  const Space<dim> space = problem.make_space();
  const auto A = make_operator(space, user::MeanFree{}, 4);
  const auto matrix = assemble_dense_matrix<dim>(problem, QGauss<dim>(3),
                                                 [&](const auto & /*point*/, const auto &u, auto &v) {
                                                   v = u;
                                                   v.value[0] = 4 * (u.value[0] - 1. / power(3, dim));
                                                 });
  const ValueArray x = problem.make_random_entries();
  EXPECT_LE(relative_difference(problem.compute_product(space, A, x), multiply_matrix(matrix, x)), 1e-12);
  Vector<double> in = problem.to_device(space, x), out = in;
  assemble<Csr>(A).vmult(out, in);
  EXPECT_LE(relative_difference(problem.from_device(out), multiply_matrix(matrix, x)), 1e-12);
  EXPECT_ERROR(A.Tvmult(out, in), "not known to be symmetric");
  EXPECT_ERROR(A.diagonal(), "take the diagonal of assemble<Csr>()");
}

TYPED_TEST(Physics, IntegralsAndPointStateEqualFEValues) {
  constexpr int dim = TypeParam::value;
  ConstrainedProblem<dim> problem({2});
  const Space<dim> space = problem.make_space();
  const ValueArray x = problem.make_random_entries();
  const Vector<double> u = problem.to_device(space, x);
  const auto f = [](const Point<dim> &p) { return p[0] - p[dim - 1]; };
  const auto error = make_functional(space, user::SquaredDifference{}, space.tabulate(f));
  const Coefficient largest =
      space.tabulate_points([&](const auto & /*cell*/, unsigned q) { return 0.01 * q; });
  const Coefficients sum = space.point_state(dim);
  const auto history = make_functional(space, user::History{}, 1.5, largest, sum);
  history.update(u);
  history.update(u);

  ValueArray errors, volumes, expected_largest, expected_sum;
  for_each_quadrature_point(problem, QGauss<dim>(3), distribute_constraints(problem, x),
                            [&](const QuadraturePoint<dim> &point, const auto &...) {
                              errors.resize(errors.size() + (point.q == 0 ? 1 : 0));
                              volumes.resize(errors.size());
                              errors.back() += point.weight * std::pow(point.state.value[0] - f(point.x), 2);
                              volumes.back() += point.weight;
                              expected_largest.push_back(std::max(point.state.value[0], 0.01 * point.q));
                              expected_sum.push_back(3 * point.state.gradient[0][1]);
                            });
  EXPECT_LE(relative_difference(error.integrate_cells(u).to_host(), errors), 1e-12);
  const double total =
      dealii::Utilities::MPI::sum(std::accumulate(errors.begin(), errors.end(), 0.), MPI_COMM_WORLD);
  EXPECT_NEAR(error.integrate(u) / total, 1, 1e-12);
  EXPECT_LE(relative_difference(largest.to_host(), expected_largest), 1e-12);
  EXPECT_LE(relative_difference(sum[1].to_host(), expected_sum), 1e-12);
  EXPECT_LE(relative_difference(make_functional(space, user::Product{}, 2, 0.5).integrate_cells().to_host(),
                                volumes),
            1e-12);
  std::transform(volumes.begin(), volumes.end(), volumes.begin(),
                 [](double v) { return std::pow(v, 1. / dim); });
  EXPECT_LE(relative_difference(space.cell_sizes().to_host(), volumes), 1e-12);
}

TYPED_TEST(Physics, AFunctionOfAnotherSpaceIsACoefficient) {
  constexpr int dim = TypeParam::value;
  if (filter_compiled_degrees({1}).empty() || compiled_rules.size() < 3)
    GTEST_SKIP() << "needs degree 1 and all rules";
  ConstrainedProblem<dim> problem({1});
  const Space<dim> as_stored(*problem.mapping, problem.dofs, Unconstrained{}, {Rule::gauss_plus_one});
  const Space<dim> linear = problem.make_space({Rule::gauss_plus_one});
  dealii::DoFHandler<dim> dofs(*problem.mesh);
  dofs.distribute_dofs(dealii::FE_Q<dim>(2));
  const Space<dim> quadratic(*problem.mapping, dofs, Unconstrained{});

  const ValueArray x = problem.make_random_entries();
  for (const Space<dim> *source : {&linear, &as_stored}) {
    PointValues field = quadratic.point_values(*source, Parts::both);
    const auto product =
        make_functional(quadratic, user::Product{}, field.values(), field.gradients()[dim - 1]);
    field.update(problem.to_device(linear, x));
    ValueArray values;
    double integral = 0;
    for_each_quadrature_point(
        problem, QGauss<dim>(3), source == &linear ? distribute_constraints(problem, x) : x,
        [&](const QuadraturePoint<dim> &point, const auto &...) {
          values.push_back(point.state.value[0]);
          integral += point.weight * point.state.value[0] * point.state.gradient[0][dim - 1];
        });
    EXPECT_LE(relative_difference(field.values()[0].to_host(), values), 1e-12);
    EXPECT_NEAR(product.integrate(), dealii::Utilities::MPI::sum(integral, MPI_COMM_WORLD), 1e-12);
  }
  EXPECT_ERROR(quadratic.point_values(problem.make_space()), "different quadrature points");
}

TYPED_TEST(Physics, PointStateIsTransferredOnRefinementAndCoarsening) {
  constexpr int dim = TypeParam::value;
  using Parallel = typename Problem<dim>::Parallel;
  for (const Parallel parallel : {Parallel::p4est, Parallel::serial}) {
    Problem<dim> problem(parallel);
    make_box(*problem.mesh, 2, 0, coarsens_rotated_cells);
    problem.mesh->refine_global(1);
    problem.distribute(2);
    Space<dim> space = problem.make_space();
    const auto polynomial = [](const Point<dim> &x) {
      return x[0] * x[0] * wind(Point<dim>(x - x[0] * Point<dim>::unit_vector(0)));
    };
    const Coefficients state = space.tabulate(polynomial);
    for (const auto &cell : problem.mesh->active_cell_iterators())
      if (cell->is_locally_owned() && cell->center()[0] < 0.25)
        cell->set_refine_flag();
      else if (cell->is_locally_owned() && cell->center()[0] > 0.5)
        cell->set_coarsen_flag();
    problem.mesh->prepare_coarsening_and_refinement();
    PointTransfer<dim> transfer(space, state);
    problem.mesh->execute_coarsening_and_refinement();
    ASSERT_EQ(problem.mesh->n_global_active_cells(),
              power(4, dim - 1) * (power(2, dim) + 1) + power(2, dim - 1));
    EXPECT_ERROR(transfer.interpolate(space), "Call reinit()");
    problem.distribute(2);
    problem.constraints.close();
    space.reinit(*problem.mapping, problem.dofs, problem.constraints);
    const Coefficients moved = transfer.interpolate(space), expected = space.tabulate(polynomial);
    for (int d = 0; d < dim; ++d)
      EXPECT_LE(relative_difference(moved[d].to_host(), expected[d].to_host()), 1e-12);
    EXPECT_ERROR(make_operator(space, Laplace{}, state[0]), "before reinit()");
  }
}

TEST(Coefficients, OfTheWrongShapeOrKindAreRejected) {
  ConstrainedProblem<2> problem({2});
  const Space<2> space = problem.make_space();
  EXPECT_ERROR(make_operator(space, AnisotropicDiffusion{}, space.positions()),
               "has 4 components, and got 2");
  EXPECT_ERROR(space.tabulate_materials({{3, 1.}}), "has the material id 7");
  EXPECT_ERROR(make_functional(space, user::History{}, 1, 0, space.point_state(2)),
               "has no value for each point");
  EXPECT_ERROR(make_functional(space, Laplace{}, 1), "Use make_operator()");
  Vector<double> x = problem.to_device(space, problem.make_random_entries()), y = x;
  EXPECT_ERROR(make_operator(space, user::Product{}, 1, 1).vmult(y, x), "Use make_functional()");
  EXPECT_ERROR(make_operator(space, user::FalselyIsotropic{}), "depends on direction");
  EXPECT_ERROR(inverse_mass(space), "Give the space Rule::lobatto");
  EXPECT_ERROR(space.point_state()[0].assign(problem.make_space().point_state()[0]), "Tabulate");

  Coefficient k = 2;
  const auto A = make_operator<float>(space, AdvectionDiffusionReaction{}, k, Point<2>(), 1);
  EXPECT_ERROR(k.assign(1e300), "outside the range of float");
  EXPECT_ERROR(k.assign(space.tabulate([&](const auto &) { return 1e-300; })), "outside the range of float");
  EXPECT_THAT(k.to_host(), testing::ElementsAre(2));
}

TEST(Coefficients, OfPositionsFollowAMovingMesh) {
  ConstrainedProblem<2> problem({2});
  Space<2> space = problem.make_space();
  const Coefficient x = space.positions()[0];
  const ValueArray before = x.to_host();
  space.update_geometry(*make_curved_mapping(*problem.mesh, 3));
  const ValueArray after = space.tabulate([](const Point<2> &p) { return p[0]; }).to_host();
  EXPECT_EQ(x.to_host(), after);
  EXPECT_TRUE(after.empty() || after != before);
}
