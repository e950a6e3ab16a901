// Model problems and checks that the solver tests share.
#pragma once

#include "../matrix_free/reference.h"

#include <deal.II/grid/grid_generator.h>

/// Skips a test unless the build has these degrees.
#define NEED_DEGREES(...)                                                                                    \
  if (filter_compiled_degrees({__VA_ARGS__}) != std::vector<int>{__VA_ARGS__})                               \
  GTEST_SKIP() << "a degree is not compiled in"

/// The unit box, refined `refinements` times, with a boundary id for each side.
template <int dim>
void make_refined_box(Problem<dim> &problem, int refinements) {
  dealii::GridGenerator::hyper_cube(*problem.mesh, 0, 1, true);
  problem.mesh->refine_global(refinements);
}

/// |b - A x| / |b|, with the A of deal.II's FEValues.
template <int dim>
double compute_true_residual(const Problem<dim> &problem, const Form<dim> &form,
                             const quadrille::Vector<double> &x, const quadrille::Vector<double> &b,
                             quadrille::Rule rule = quadrille::Rule::gauss) {
  return relative_difference(problem.compute_reference(form, rule, problem.from_device(x)).product,
                             problem.from_device(b));
}

/// -Δu = 1 on the unit square with hanging nodes, and u = 0 on the boundary.
struct Poisson {
  explicit Poisson(Problem<2>::Parallel parallel = Problem<2>::Parallel::p4est)
      : problem(parallel), space(make_space(problem)), A(make_operator(space, quadrille::Laplace{}, 1)),
        b(A.right_hand_side(1)), x(b.layout()), control(2000, 1e-10 * b.l2_norm()) {}

  static quadrille::Space<2> make_space(Problem<2> &problem) {
    make_refined_box(problem, 3);
    problem.refine([](const auto &center) { return center.norm() < 0.4; });
    problem.distribute(2);
    problem.fix_boundary();
    return problem.make_space();
  }

  /// Expects x to solve the problem, and zeroes it. Returns the number of steps.
  unsigned verify_solution() {
    EXPECT_LT(compute_true_residual(problem, Form<2>::laplace(), x, b), 2e-10);
    x = 0;
    return control.last_step();
  }

  Problem<2> problem;
  quadrille::Space<2> space;
  quadrille::Operator<double> A;
  quadrille::Vector<double> b, x;
  dealii::SolverControl control;
};
