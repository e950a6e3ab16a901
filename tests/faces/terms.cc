// Terms on faces against deal.II's assembly, and what they refuse.
#include "forms.h"
#include "physics.h"
#include "random_problem.h"

#include <deal.II/fe/fe_dgq.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/grid/grid_tools.h>

using namespace dealii;
using quadrille::Rule;

namespace {

using Ids = std::set<types::boundary_id>;

ValueArray plus(ValueArray a, const ValueArray &b, double factor = 1) {
  for (std::size_t i = 0; i < a.size(); ++i)
    a[i] += factor * b[i];
  return a;
}

/// Expects everything that comes from Laplace plus some terms to equal the reference.
template <typename Number = double, int dim>
void expect_terms(const Problem<dim> &problem, const quadrille::Space<dim> &space,
                  const std::vector<quadrille::FaceTerm> &terms, const FaceForm<dim> &interior,
                  const FaceForm<dim> &boundary, const Ids &ids, bool assembles = true) {
  const double tolerance = std::is_same_v<Number, double> ? 1e-12 : 1e-5;
  const quadrille::Basis &basis = space.get_tables()->basis();
  const Quadrature<1> rule(std::vector<Point<1>>(basis.points.begin(), basis.points.end()), basis.weights);
  const ValueArray x = problem.make_random_entries();
  const auto cells = problem.compute_reference(Form<dim>::laplace(), space.get_tables()->options().rule, x);
  const FaceReference faces = face_reference(problem, rule, interior, boundary, ids, x);

  auto A = quadrille::make_operator<Number>(space, quadrille::Laplace{}, 1);
  for (const quadrille::FaceTerm &term : terms)
    A += term;
  const auto expect = [&](const char *what, const quadrille::Vector<Number> &found,
                          const ValueArray &wanted) {
    EXPECT_LE(relative_difference(problem.from_device(found), wanted), tolerance)
        << what << ", " << terms[0].physics.name;
  };
  const auto src = problem.template to_device<Number>(space, x);
  auto dst = problem.template to_device<Number>(space, problem.make_random_entries(2));
  const ValueArray product = plus(cells.product, faces.product);
  A.vmult(dst, src);
  expect("product", dst, product);
  A.Tvmult_add(dst, src);
  expect("added transpose", dst, plus(product, plus(cells.product, faces.transposed)));
  expect("diagonal", A.diagonal(), plus(cells.diagonal, faces.diagonal));
  expect("right-hand side", A.right_hand_side(1), plus(cells.right_hand_side, faces.of_constants, -1));
  if (assembles) {
    quadrille::assemble<quadrille::Csr>(A).vmult(dst, src);
    expect("assembled", dst, product);
  }
}

template <int dim>
void check(unsigned seed) {
  const auto element = static_cast<Element>(seed / 2 % 3);
  const std::vector<int> odd = filter_compiled_degrees(dim == 2 ? std::vector{1, 3, 5} : std::vector{1, 3});
  const bool quadratic = seed / 6 % 2 == 0 || odd.empty();
  RandomProblem<dim> random(seed, quadratic ? std::vector{2} : odd, element);
  Problem<dim> &problem = random.problem();
  const Ids ids = random.draw(2) == 0 ? Ids{2, 2 * dim - 1} : Ids{3};
  const bool reproducible = random.draw(3) == 0, discontinuous = element != Element::continuous;
  const bool small = problem.dofs.n_dofs() * problem.dofs.get_fe().n_dofs_per_cell() < 2e5;
  const auto on_both = [&](const quadrille::Space<dim> &space, const auto &between, const auto &outside,
                           const auto &coefficients) {
    std::vector<quadrille::FaceTerm> terms;
    const auto add = [&](const quadrille::Faces<dim> &faces, const auto &physics) {
      terms.push_back(
          std::apply([&](const auto &...c) { return make_term(faces, physics, c...); }, coefficients(faces)));
    };
    if (discontinuous)
      add(interior_faces(*problem.mapping, space), between);
    add(boundary_faces(*problem.mapping, space, ids), outside);
    return terms;
  };
  const auto if_discontinuous = [&](const FaceForm<dim> &form) { return discontinuous ? form : nullptr; };

  const auto space = problem.make_space({Rule::gauss, reproducible});
  const auto penalties =
      on_both(space, quadrille::InteriorPenalty{}, quadrille::Nitsche{},
              [](const auto &faces) { return std::tuple(faces.tabulate(conductivity<dim>), 7); });
  if (has_float && random.draw(4) == 0)
    expect_terms<float>(problem, space, penalties, if_discontinuous(penalty_form<dim>(2, 7)),
                        penalty_form<dim>(1, 7), ids, small);
  else
    expect_terms(problem, space, penalties, if_discontinuous(penalty_form<dim>(2, 7)),
                 penalty_form<dim>(1, 7), ids, small);

  if (const auto wall = boundary_faces(*problem.mapping, space, ids); !discontinuous)
    expect_terms<double, dim>(problem, space,
                              {make_term(wall, quadrille::Robin{}, wall.tabulate(conductivity<dim>))},
                              nullptr, robin_form<dim>, ids, small);
  else if (quadratic)
    expect_terms<double, dim>(
        problem, space,
        on_both(space, quadrille::Upwind{}, quadrille::Outflow{},
                [](const auto &faces) { return std::tuple(faces.tabulate(wind<dim>)); }),
        upwind_form<dim>, upwind_form<dim>, ids, small);

  if (quadratic && random.n_components() == 2) {
    const Rule rule = compiled_rules[random.draw(compiled_rules.size())];
    const auto other = problem.make_space(
        {element == Element::gauss_nodes && rule == Rule::lobatto ? Rule::gauss : rule, reproducible});
    expect_terms<double, dim>(problem, other,
                              on_both(other, user::Twist{}, user::TwistedWall{},
                                      [](const auto &faces) {
                                        return std::tuple(faces.tabulate(conductivity<dim>),
                                                          faces.tabulate(wind<dim>));
                                      }),
                              if_discontinuous(twist_form<dim>), twist_form<dim>, ids, small);
  }
}

class RandomFaces : public testing::TestWithParam<unsigned> {};

template <int dim>
void expect_penalties(Problem<dim> &problem) {
  const auto space = problem.make_space();
  const auto between = interior_faces(*problem.mapping, space);
  const quadrille::Coefficient k = between.tabulate(conductivity<dim>);
  const bool high = problem.dofs.get_fe().degree > 3;
  expect_terms<double, dim>(problem, space,
                            {high ? make_term(between, user::HighPenalty{}, k, 9)
                                  : make_term(between, quadrille::InteriorPenalty{}, k, 9)},
                            penalty_form<dim>(2, 9), nullptr, {}, !high);
}

/// Two cubes side by side. The second is turned about their common axis, and perhaps end over end.
void make_two_cubes(Triangulation<3> &mesh, int orientation) {
  std::vector<Point<3>> vertices(12);
  for (int v = 0; v < 12; ++v)
    vertices[v] = Point<3>(v % 3 * 0.5, v / 3 % 2, v < 6 ? 0 : 1);
  std::vector<CellData<3>> cells(2);
  for (unsigned v = 0; v < 8; ++v) {
    std::array<unsigned, 3> at{v & 1, v >> 1 & 1, v >> 2};
    cells[0].vertices[v] = at[0] + 3 * at[1] + 6 * at[2];
    for (int turn = 0; turn < orientation % 4; ++turn)
      at = {at[0], 1 - at[2], at[1]};
    if (orientation >= 4)
      at = {1 - at[0], at[2], at[1]};
    cells[1].vertices[v] = 1 + at[0] + 3 * at[1] + 6 * at[2];
  }
  mesh.create_triangulation(vertices, cells, {});
}

} // namespace

TEST_P(RandomFaces, TermsEqualTheReference) {
  if (GetParam() % 2 == 0)
    check<2>(GetParam());
  else
    check<3>(GetParam());
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomFaces, testing::Range(0U, 60U));

TEST(InteriorFaces, EveryOrientationOfAHangingFaceIsRight) {
  if (filter_compiled_degrees({3}).empty())
    GTEST_SKIP() << "needs degree 3";
  for (int variant = 0; variant < 16; ++variant) {
    Problem<3> problem;
    problem.element = Element::discontinuous;
    make_two_cubes(*problem.mesh, variant / 2);
    problem.refine([&](const Point<3> &x) { return (x[0] < 0.5) == (variant % 2 == 0); });
    problem.distribute(3);
    expect_penalties(problem);

    // A polynomial has no jumps, and the integral of its squared gradient is 1 + 4 / 9 + 1 / 5.
    const auto space = problem.make_space();
    auto A = make_operator(space, quadrille::Laplace{}, 1);
    A += make_term(interior_faces(*problem.mapping, space), quadrille::InteriorPenalty{}, 1, 12);
    const ValueArray u =
        problem.interpolate([](const Point<3> &x, int) { return x[0] + x[1] * x[1] * x[2]; });
    EXPECT_NEAR(dot(u, problem.compute_product(space, A, u)), 1 + 4. / 9 + 1. / 5, 1e-11);
  }
}

TEST(InteriorFaces, SidesMayLeaveAGap) {
  Problem<3> problem;
  problem.element = Element::discontinuous;
  make_two_cubes(*problem.mesh, 5);
  problem.refine([](const Point<3> &x) { return x[0] < 0.5; });
  for (auto vertex = problem.mesh->begin_vertex(); vertex != problem.mesh->end_vertex(); ++vertex)
    if (vertex->vertex() == Point<3>(0.5, 0.5, 0.5))
      vertex->vertex() = Point<3>(0.48, 0.53, 0.45);
  problem.distribute(2);
  expect_penalties(problem);
}

TEST(BoundaryFaces, WorkAtADegreeThatTheLibraryLacks) {
  Problem<2> problem;
  make_box(*problem.mesh, 2, 0.2);
  problem.distribute(9);
  const auto space = problem.make_space();
  const auto faces = boundary_faces(*problem.mapping, space);
  // The flux equals the integral of the Laplacian, which is 4.
  const auto u = space.interpolate(*problem.mapping, [](const Point<2> &x) { return x.square(); });
  EXPECT_NEAR(make_functional(faces, user::NormalDerivative{}).integrate(u), 4, 1e-11);
  EXPECT_NEAR(make_load(faces, user::NormalDerivativeLoad{}, 1) * u, 4, 1e-11);
}

TEST(InteriorFaces, HighDegreesEqualTheReference) {
  const std::vector<int> degrees = filter_compiled_degrees({4, 6, 7, 8});
  if (degrees.empty())
    GTEST_SKIP() << "needs degree 4, 6, 7 or 8";
  for (const int degree : degrees) {
    Problem<3> problem;
    problem.element = Element::discontinuous;
    make_two_cubes(*problem.mesh, degree - 1);
    GridTools::transform([](const Point<3> &x) { return x + x[0] * x[1] * x[2] * Point<3>(0.1, 0.2, 0.3); },
                         *problem.mesh);
    problem.distribute(degree);
    expect_penalties(problem);
  }
}

TEST(InteriorFaces, LevelsMayJumpAcrossAPeriodicFace) {
  Problem<2> problem;
  problem.element = Element::discontinuous;
  make_box(*problem.mesh, 3);
  make_periodic_in_x(*problem.mesh);
  problem.refine([](const Point<2> &x) { return x[0] < 0.3; });
  problem.distribute(2);
  expect_penalties(problem);

  const auto space = problem.make_space();
  auto A = make_operator(space, quadrille::Laplace{}, 1);
  A += make_term(interior_faces(*problem.mapping, space), quadrille::InteriorPenalty{}, 1, 6);
  const ValueArray x = problem.make_random_entries(1), y = problem.make_random_entries(2),
                   of_ones = problem.compute_product(space, A, ValueArray(x.size(), 1));
  EXPECT_LE(dot(of_ones, of_ones), 1e-24);
  EXPECT_NEAR(dot(x, problem.compute_product(space, A, y)), dot(y, problem.compute_product(space, A, x)),
              1e-11);
  EXPECT_ERROR(boundary_faces(*problem.mapping, space, {0}), "boundary id 0, other than periodic ones");
}

TEST(InteriorFaces, PeriodicFacesMayNumberTheirVerticesDifferently) {
  for (int orientation = 0; orientation < 8; ++orientation) {
    Problem<3> problem(Problem<3>::Parallel::serial);
    problem.element = Element::discontinuous;
    make_two_cubes(*problem.mesh, orientation);
    for (const auto &face : problem.mesh->active_face_iterators())
      if (const double x = face->center()[0]; x == 0 || x == 1)
        face->set_boundary_id(x == 0 ? 1 : 2);
    make_periodic_in_x(*problem.mesh, 1, 2);
    problem.distribute(2);
    const auto space = problem.make_space();
    const auto jumps = make_functional(interior_faces(*problem.mapping, space), user::SquaredJump{});
    // It jumps by y² between x = 1 and x = 0, and nowhere else.
    const auto u = space.interpolate(
        *problem.mapping, [](const Point<3> &x) { return (x[0] + 3 * x[2]) * x[1] * x[1] + x[2]; });
    EXPECT_NEAR(jumps.integrate(u), 0.2, 1e-13);
  }
}

TEST(BoundaryFaces, ComponentsMayDifferInDegree) {
  if (filter_compiled_degrees({3}).empty())
    GTEST_SKIP() << "needs degree 3";
  Problem<2> problem;
  make_box(*problem.mesh, 3, 0.2);
  problem.dofs.reinit(*problem.mesh);
  problem.dofs.distribute_dofs(FESystem<2>(FE_Q<2>(3), 1, FE_Q<2>(2), 1, FE_DGQ<2>(1), 1));
  const auto space = problem.make_space();
  const auto wall = boundary_faces(*problem.mapping, space);
  auto A = make_operator(space, quadrille::Mass{}, 0);
  A += make_term(wall, quadrille::Nitsche{}, wall.tabulate(conductivity<2>), 5);
  const ValueArray x = problem.make_random_entries();
  const FaceReference expected =
      face_reference<2>(problem, QGauss<1>(4), nullptr, penalty_form<2>(1, 5), {0, 1, 2, 3}, x);
  EXPECT_LE(relative_difference(problem.compute_product(space, A, x), expected.product), 1e-12);
  EXPECT_LE(relative_difference(problem.from_device(A.diagonal()), expected.diagonal), 1e-12);
  EXPECT_LE(quadrille::compare(A, quadrille::assemble<quadrille::Csr>(A)).relative_difference, 1e-12);
}

TEST(BoundaryFaces, PointBlocksHaveTheirTerms) {
  Problem<2> problem(Problem<2>::Parallel::serial);
  make_box(*problem.mesh, 2, 0.2);
  problem.refine([](const Point<2> &x) { return x.square() < 0.3; });
  problem.distribute(2, 2);
  const auto space = problem.make_space();
  auto A = make_operator(space, quadrille::Laplace{}, 1);
  A += make_term(boundary_faces(*problem.mapping, space), user::TwistedWall{}, 3, Tensor<1, 2>({1, 2}));
  const quadrille::PointBlockDiagonal blocks(A);
  const std::vector<std::uint8_t> &components = space.get_tables()->components();
  const ValueArray places =
      problem.interpolate([](const Point<2> &x, int) { return x[0] + numbers::PI * x[1]; });
  for (unsigned j = 0; j < components.size(); ++j) {
    ValueArray unit(components.size());
    unit[j] = 1;
    ValueArray column = problem.compute_product(space, A, unit);
    for (unsigned i = 0; i < column.size(); ++i)
      column[i] *= std::abs(places[i] - places[j]) < 1e-12 ? 1 : 0;
    auto found = problem.to_device(space, unit);
    blocks.vmult(found, problem.to_device(space, unit));
    EXPECT_LE(relative_difference(problem.from_device(found), column), 1e-12) << "column " << j;
  }
}

TEST(BoundaryFaces, IntegralsAndLoadsObeyTheDivergenceTheorem) {
  Problem<3> problem;
  make_box(*problem.mesh, 2, 0.2, true);
  problem.refine([](const Point<3> &x) { return x[0] + x[1] < 0.7; });
  problem.distribute(2);
  auto space = problem.make_space();
  const auto wall = boundary_faces(*problem.mapping, space);
  const auto outflux = make_functional(wall, user::Outflux{}, wall.positions());
  // The divergence of u x + ∇u is 5 x² + 2.
  const auto u = space.interpolate(*problem.mapping, [](const Point<3> &x) { return x[0] * x[0]; });
  EXPECT_NEAR(outflux.integrate(u), 5. / 3 + 2, 1e-12);
  const auto normal_part = wall.tabulate([](const Point<3> &x, const Tensor<1, 3> &n) { return x * n; });
  EXPECT_NEAR(make_load(wall, quadrille::Neumann{}, normal_part) * u, 5. / 3, 1e-12);
  const auto by_id =
      wall.tabulate_faces([](const auto &place) { return place.inside->face(place.number)->boundary_id(); });
  EXPECT_NEAR(make_load(wall, quadrille::Neumann{}, by_id) * u, 1 + (2 + 3 + 4 + 5) / 3., 1e-12);

  GridTools::scale(2, *problem.mesh);
  space.update_geometry(*problem.mapping);
  EXPECT_NEAR(outflux.integrate(u), 8 * (5. / 3 + 2. / 4), 1e-11);

  problem.distribute(2, 3);
  const auto vectors = problem.make_space();
  const auto x = vectors.interpolate(*problem.mapping, [](const Point<3> &p) { return p; });
  EXPECT_NEAR(make_load(boundary_faces(*problem.mapping, vectors), quadrille::Traction{},
                        Tensor<1, 3>({1, 0, 0}), 5) *
                  x,
              24 - 5 * 3 * 8, 1e-11);
}

TEST(BoundaryFaces, JacobianEqualsTheHandDerivedOne) {
  Problem<3> problem;
  make_box(*problem.mesh, 2, 0.2, true);
  problem.refine([](const Point<3> &x) { return x[0] + x[1] < 0.7; });
  problem.distribute(2);
  const auto space = problem.make_space();
  const auto wall = boundary_faces(*problem.mapping, space, {1, 2});
  auto J = make_jacobian(space, quadrille::Mass{}, 0);
  J += make_term(wall, user::Radiation{}, 3);
  J += make_term(wall, quadrille::Neumann{}, 5);
  J.linearize_at(space.interpolate(*problem.mapping, [](const Point<3> &x) { return 1 + x[0] * x[1]; }));
  const FaceForm<3> derivative = [](const FacePoint<3> &at, const Jet<3> &s) {
    const double u = 1 + at.x[0] * at.x[1];
    Jet<3> f;
    f.value[0][0] = (12 * u * u * u + at.normal * Tensor<1, 3>({at.x[1], at.x[0], 0})) * s.value[0][0] +
                    u * (at.normal * s.gradient[0][0]);
    return f;
  };
  ValueArray x = problem.make_random_entries();
  auto masked = problem.to_device(space, x), result = masked;
  space.set_zero(masked);
  const FaceReference expected = face_reference<3>(problem, QGauss<1>(3), nullptr, derivative, {1, 2}, x);
  J.vmult(result, masked);
  EXPECT_LE(relative_difference(problem.from_device(result), expected.product), 1e-12);
  J.Tvmult(result, masked);
  EXPECT_LE(relative_difference(problem.from_device(result), expected.transposed), 1e-12);
}

TEST(Faces, WhatDoesNotFitIsRefusedByName) {
  Problem<2> problem;
  make_box(*problem.mesh, 2);
  problem.distribute(2);
  const auto space = problem.make_space(), twin = problem.make_space();
  const Mapping<2> &mapping = *problem.mapping;
  EXPECT_ERROR(boundary_faces(mapping, space, {1, 7}), "no face has the boundary id 7");
  EXPECT_ERROR(interior_faces(mapping, space), "interior_faces: the space has continuous components");
  EXPECT_ERROR(inverse_cell_mass(space), "Use FE_DGQ");
  const auto wall = boundary_faces(mapping, space);
  EXPECT_ERROR(make_term(wall, quadrille::InteriorPenalty{}, 1, 6),
               "InteriorPenalty is a physics between cells");
  EXPECT_ERROR(make_term(wall, quadrille::Nitsche{}, 1), "takes 2 coefficients, and got 1");
  EXPECT_ERROR(make_load(wall, quadrille::Robin{}, 1), "Robin reads the unknown");

  auto A = make_operator(space, quadrille::Laplace{}, 1);
  EXPECT_ERROR(A += make_term(boundary_faces(mapping, twin), quadrille::Robin{}, 1),
               "come from another space");
  EXPECT_ERROR(A += make_term(wall, quadrille::Robin{}, space.tabulate(conductivity<2>)),
               "another space or set of faces");
  EXPECT_TRUE(A.get_terms().empty());
  if (has_float) {
    auto in_float = quadrille::make_operator<float>(space, quadrille::Laplace{}, 1);
    EXPECT_ERROR(in_float += make_term(wall, quadrille::Robin{}, 1),
                 "float is not compiled in for quadrille::Robin");
  }
  A += make_term(wall, user::Radiation{}, 1);
  EXPECT_ERROR(A.diagonal(), "Radiation is not linear");
  EXPECT_ERROR(quadrille::assemble<quadrille::Csr>(A), "Radiation is not linear");

  problem.element = Element::discontinuous;
  problem.distribute(2);
  const auto broken = problem.make_space();
  EXPECT_ERROR(quadrille::Multigrid(make_operator(broken, quadrille::Helmholtz{}, 1)),
               "no term couples its cells");
  auto B = make_operator(broken, quadrille::Helmholtz{}, 1);
  B += make_term(interior_faces(mapping, broken), quadrille::InteriorPenalty{}, 1, 6);
  problem.constraints.clear();
  problem.constraints.add_line(3);
  EXPECT_ERROR(interior_faces(mapping, problem.make_space()), "the space has constraints");
  problem.refine([](const Point<2> &) { return true; });
  EXPECT_ERROR(quadrille::Multigrid{B}, "the mesh has changed");
}
