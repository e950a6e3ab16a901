// Every compiled kernel against FEValues.
#include "reference.h"

using namespace quadrille;

namespace {

enum class Cells { affine, multilinear, curved, affine_and_curved };

/// Makes enough cells for more than one block or team and part of another, if the reference is fast enough.
template <int dim>
void make_mesh(Problem<dim> &problem, int degree, Cells cells) {
  const int n = dim == 2 ? (degree <= 3 ? 13 : 7) : degree <= 2 ? 6 : degree <= 4 ? 3 : 2;
  make_box(*problem.mesh, n, cells == Cells::multilinear ? 0.2 : 0, true);
  if (cells == Cells::affine)
    for (const dealii::Point<dim> &vertex : problem.mesh->get_vertices())
      const_cast<dealii::Point<dim> &>(vertex)[0] = 0.7 * vertex[0] + 0.4 * vertex[dim - 1];
  if (cells == Cells::curved || cells == Cells::affine_and_curved)
    problem.mapping = make_curved_mapping(*problem.mesh, 3, cells == Cells::curved ? 0 : 0.7);
}

template <int dim>
void check_scalar_physics(int degree, Rule rule, Cells cells) {
  Problem<dim> problem(Problem<dim>::Parallel::serial);
  make_mesh(problem, degree, cells);
  problem.distribute(degree);
  const Space<dim> space = problem.make_space({rule});
  const auto cell_counts = space.get_tables()->get_only_group().get_geometry().get_cell_counts();
  if (cells == Cells::affine_and_curved) {
    EXPECT_GT(cell_counts[0], 0);
    EXPECT_GT(cell_counts[2], 0);
  } else {
    EXPECT_EQ(cell_counts[static_cast<int>(cells)], problem.mesh->n_active_cells());
  }
  problem.expect_helmholtz({rule});

  const auto field = [](const dealii::Point<dim> &x) { return 1 + x[0] + 2 * x[dim - 1] * x[1]; };
  Form<dim> mass;
  mass.mass = field;
  const auto laplace = Form<dim>::laplace(2.5);
  problem.expect_equal(space, make_operator(space, Mass{}, space.tabulate(field)), mass);
  problem.expect_equal(space, make_operator(space, Laplace{}, 2.5), laplace);
  if (has_float && cells == Cells::multilinear) {
    problem.expect_equal(space, make_operator<float>(space, Mass{}, space.tabulate(field)), mass);
    problem.expect_equal(space, make_operator<float>(space, Laplace{}, 2.5), laplace);
  }
}

template <int dim>
void check_vector_physics(int degree, Rule rule) {
  Problem<dim> problem(Problem<dim>::Parallel::serial);
  make_box(*problem.mesh, dim == 2 ? 7 : degree <= 2 ? 4 : 2, 0.2, true);
  if (degree <= 4)
    problem.mapping = make_curved_mapping(*problem.mesh, 2, 0.7);
  problem.distribute(degree, dim);
  const Space<dim> space = problem.make_space({rule});
  Form<dim> mass, laplace, elasticity;
  mass.mass = laplace.diffusion = elasticity.lambda = [](const dealii::Point<dim> &x) { return 2 + x[1]; };
  elasticity.mu = Form<dim>::constant(0.7);
  const Coefficient c = space.tabulate(mass.mass);
  problem.expect_equal(space, make_operator(space, Mass{}, c), mass);
  problem.expect_equal(space, make_operator(space, Laplace{}, c), laplace);
  if (rule == Rule::gauss)
    problem.expect_equal(space, make_operator(space, Elasticity{}, c, 0.7), elasticity);
  if (rule == Rule::gauss && has_float)
    problem.expect_equal(space, make_operator<float>(space, Elasticity{}, c, 0.7), elasticity);
}

class Compiled : public testing::TestWithParam<std::tuple<int, Rule>> {};

} // namespace

TEST_P(Compiled, ScalarPhysicsEqualTheReferenceOnEveryKindOfCell) {
  const auto [degree, rule] = GetParam();
  for (const Cells cells : {Cells::affine, Cells::multilinear, Cells::curved, Cells::affine_and_curved}) {
    SCOPED_TRACE("kind of cell " + std::to_string(static_cast<int>(cells)));
    check_scalar_physics<2>(degree, rule, cells);
    check_scalar_physics<3>(degree, rule, cells);
  }
}

TEST_P(Compiled, VectorPhysicsEqualTheReference) {
  const auto [degree, rule] = GetParam();
  check_vector_physics<2>(degree, rule);
  check_vector_physics<3>(degree, rule);
}

INSTANTIATE_TEST_SUITE_P(
    , Compiled, testing::Combine(testing::ValuesIn(compiled_degrees), testing::ValuesIn(compiled_rules)),
    [](const auto &info) {
      return "degree" + std::to_string(std::get<0>(info.param)) + "_" + get_name(std::get<1>(info.param));
    });
