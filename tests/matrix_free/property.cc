// Randomly generated problems, against FEValues.
#include "random_problem.h"

namespace {

template <int dim>
void check_random_problem(unsigned seed) {
  RandomProblem<dim> random(
      seed, filter_compiled_degrees(dim == 2 ? compiled_degrees : std::vector{1, 2, 3, 4, 5}));
  Problem<dim> &problem = random.problem();
  const quadrille::SpaceOptions options{compiled_rules[random.draw(compiled_rules.size())],
                                        random.draw(3) == 0};
  problem.expect_helmholtz(options);
  if (random.n_components() == dim) {
    const auto space = problem.make_space({quadrille::Rule::gauss, options.reproducible});
    Form<dim> form;
    form.lambda = Form<dim>::constant(2);
    form.mu = [](const dealii::Point<dim> &x) { return 1 + x[0]; };
    problem.expect_equal(space, make_operator(space, quadrille::Elasticity{}, 2, space.tabulate(form.mu)),
                         form);
  }
}

class Random : public testing::TestWithParam<unsigned> {};

} // namespace

TEST_P(Random, ProblemEqualsTheReference) {
  if (GetParam() % 2 == 0)
    check_random_problem<2>(GetParam());
  else
    check_random_problem<3>(GetParam());
}

INSTANTIATE_TEST_SUITE_P(Seed, Random, testing::Range(0U, 80U));
