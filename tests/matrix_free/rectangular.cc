#include "dense_reference.h"
#include "random_problem.h"
#include "rectangular_physics.h"

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/fe/fe_dgq.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>

namespace {
using namespace dealii;
using namespace rectangular_physics;

static_assert(quadrille::detail::Signature<PlainGradient, 3, 1>::n_test_components == 3);

/// A space with hanging nodes and inhomogeneous Dirichlet values on one side, and its vectors on the host.
template <int dim>
struct HostSpace {
  HostSpace(const Problem<dim> &problem, const FiniteElement<dim> &element,
            const quadrille::SpaceOptions &options)
      : dofs(*problem.mesh) {
    dofs.distribute_dofs(element);
    quadrille::reinit_constraints(constraints, dofs.locally_owned_dofs(),
                                  DoFTools::extract_locally_relevant_dofs(dofs));
    DoFTools::make_hanging_node_constraints(dofs, constraints);
    if (element.n_dofs_per_face() > 0)
      VectorTools::interpolate_boundary_values(
          dofs, 2, Functions::ConstantFunction<dim>(0.75, element.n_components()), constraints);
    constraints.close();
    space.emplace(*problem.mapping, dofs, constraints, options);
  }

  ValueArray make_entries(double frequency) const {
    ValueArray entries(dofs.n_dofs());
    for (std::size_t i = 0; i < entries.size(); ++i)
      entries[i] = 0.5 + std::sin(frequency * static_cast<double>(i));
    return entries;
  }

  template <typename Number>
  quadrille::Vector<Number> upload(const ValueArray &entries) const {
    std::vector<Number> owned;
    for (const auto dof : dofs.locally_owned_dofs())
      owned.push_back(static_cast<Number>(entries[dof]));
    quadrille::Vector<Number> vector;
    space->initialize_dof_vector(vector);
    vector.from_host(owned);
    return vector;
  }

  /// The entries at the nodes, where constrained ones come from their constraints.
  ValueArray distribute(const ValueArray &entries, double inhomogeneity_factor) const {
    ValueArray result = entries;
    for (const auto &line : constraints.get_lines()) {
      result[line.index] = inhomogeneity_factor * line.inhomogeneity;
      for (const auto &[master, weight] : line.entries)
        result[line.index] += weight * entries[master];
    }
    return result;
  }

  /// Eliminates the constraints from this rank's integrals, and sums them over the ranks.
  ValueArray condense(ValueArray integrals) const {
    for (const auto &line : constraints.get_lines()) {
      for (const auto &[master, weight] : line.entries)
        integrals[master] += weight * integrals[line.index];
      integrals[line.index] = 0;
    }
    Utilities::MPI::sum(integrals, MPI_COMM_WORLD, integrals);
    return integrals;
  }

  DoFHandler<dim> dofs;
  AffineConstraints<double> constraints;
  std::optional<quadrille::Space<dim>> space;
};

/// The integrand for a test function, a trial function and the coefficient k.
template <int dim>
using BilinearForm = std::function<double(const Jet<dim> &test, const Jet<dim> &trial, double k)>;

template <int dim>
double evaluate_coefficient(const Point<dim> &x) {
  return 1 + x[0] + 2 * x[dim - 1];
}

template <int dim>
std::vector<Jet<dim>> get_shape_functions(const FEValues<dim> &values, unsigned q) {
  std::vector<Jet<dim>> shapes(values.dofs_per_cell, Jet<dim>(values.get_fe().n_components()));
  for (const unsigned i : values.dof_indices()) {
    const unsigned c = values.get_fe().system_to_component_index(i).first;
    shapes[i].value[c] = values.shape_value(i, q);
    shapes[i].gradient[c] = values.shape_grad(i, q);
  }
  return shapes;
}

/// B x and Bᵀ y by FEValues, for x and y at the nodes.
template <int dim>
std::pair<ValueArray, ValueArray> compute_products(const Mapping<dim> &mapping, const Quadrature<dim> &rule,
                                                   const HostSpace<dim> &test, const HostSpace<dim> &trial,
                                                   const BilinearForm<dim> &form, const ValueArray &x,
                                                   const ValueArray &y) {
  const UpdateFlags flags = update_values | update_gradients | update_quadrature_points | update_JxW_values;
  quadrille::CellValues<dim> test_values(mapping, test.dofs.get_fe(), rule, flags),
      trial_values(mapping, trial.dofs.get_fe(), rule, flags);
  std::vector<types::global_dof_index> rows(test_values.dofs_per_cell), columns(trial_values.dofs_per_cell);
  ValueArray product(y.size()), transposed_product(x.size());
  for (auto test_cell = test.dofs.begin_active(), trial_cell = trial.dofs.begin_active();
       test_cell != test.dofs.end(); ++test_cell, ++trial_cell) {
    if (!test_cell->is_locally_owned())
      continue;
    test_values.reinit(test_cell);
    trial_values.reinit(trial_cell);
    test_cell->get_dof_indices(rows);
    trial_cell->get_dof_indices(columns);
    for (const unsigned q : test_values.quadrature_point_indices()) {
      const std::vector<Jet<dim>> v = get_shape_functions(test_values, q),
                                  u = get_shape_functions(trial_values, q);
      const auto combine = [](const std::vector<Jet<dim>> &shapes, const auto &indices,
                              const ValueArray &entries) {
        Jet<dim> sum(shapes[0].value.size());
        for (std::size_t i = 0; i < shapes.size(); ++i)
          for (std::size_t c = 0; c < sum.value.size(); ++c) {
            sum.value[c] += entries[indices[i]] * shapes[i].value[c];
            sum.gradient[c] += entries[indices[i]] * shapes[i].gradient[c];
          }
        return sum;
      };
      const Jet<dim> trial_function = combine(u, columns, x), test_function = combine(v, rows, y);
      const double k = evaluate_coefficient(test_values.quadrature_point(q));
      for (std::size_t i = 0; i < rows.size(); ++i)
        product[rows[i]] += test_values.JxW(q) * form(v[i], trial_function, k);
      for (std::size_t j = 0; j < columns.size(); ++j)
        transposed_product[columns[j]] += test_values.JxW(q) * form(test_function, u[j], k);
    }
  }
  return {test.condense(product), trial.condense(transposed_product)};
}

/// A curved mesh with rotated cells and hanging nodes.
template <int dim>
void make_mesh(Problem<dim> &problem) {
  make_box(*problem.mesh, dim == 2 ? 5 : 2, 0.2, true);
  problem.refine([](const Point<dim> &x) { return x[0] < 0.45 && x[1] < 0.45; });
  problem.mapping = make_curved_mapping(*problem.mesh, 2, 0.5);
}

template <typename Number, int dim, typename Physics>
void expect_products(const FiniteElement<dim> &test_element, const FiniteElement<dim> &trial_element,
                     const Physics &physics, const BilinearForm<dim> &form,
                     const quadrille::SpaceOptions &options = {}) {
  SCOPED_TRACE(test_element.get_name() + " x " + trial_element.get_name());
  Problem<dim> problem;
  make_mesh(problem);
  const HostSpace<dim> test(problem, test_element, options), trial(problem, trial_element, options);
  const HostSpace<dim> &integration = test_element.degree > trial_element.degree ? test : trial;
  const auto B = quadrille::make_rectangular_operator<Number>(
      *test.space, *trial.space, physics, integration.space->tabulate(evaluate_coefficient<dim>));
  ASSERT_EQ(B.m(), test.dofs.n_dofs());
  ASSERT_EQ(B.n(), trial.dofs.n_dofs());

  const unsigned n_points = integration.dofs.get_fe().degree + 1;
  const Quadrature<dim> rule = options.rule == quadrille::Rule::lobatto
                                   ? Quadrature<dim>(QGaussLobatto<dim>(n_points))
                                   : Quadrature<dim>(QGauss<dim>(n_points));
  const ValueArray x = trial.make_entries(1.7), y = test.make_entries(2.3);
  const auto expect_close = [](quadrille::Vector<Number> actual, const quadrille::Vector<Number> &expected) {
    actual -= expected;
    EXPECT_LT(actual.l2_norm(), (std::is_same_v<Number, float> ? 2e-5 : 1e-12) * expected.l2_norm());
  };
  const auto [product, transposed_product] = compute_products(*problem.mapping, rule, test, trial, form,
                                                              trial.distribute(x, 0), test.distribute(y, 0));
  const auto device_x = trial.template upload<Number>(x), device_y = test.template upload<Number>(y);

  auto result = device_y, expected = test.template upload<Number>(product);
  B.vmult(result, device_x);
  expect_close(result, expected);
  B.vmult_add(result, device_x);
  expect_close(result, expected *= 2);
  B.residual(result, device_x);
  expect_close(
      result,
      test.template upload<Number>(
          compute_products(*problem.mapping, rule, test, trial, form, trial.distribute(x, 1), y).first));

  auto transposed_result = device_x, transposed_expected = trial.template upload<Number>(transposed_product);
  B.Tvmult(transposed_result, device_y);
  expect_close(transposed_result, transposed_expected);
  B.Tvmult_add(transposed_result, device_y);
  expect_close(transposed_result, transposed_expected *= 2);
}

template <int dim>
double integrate_divergence(const Jet<dim> &q, const Jet<dim> &u, double k) {
  return q.value[0] * k * trace(u.get_gradient_matrix());
}

template <int dim>
double integrate_pressure_gradient(const Jet<dim> &v, const Jet<dim> &p, double k) {
  double sum = trace(v.get_gradient_matrix()) * p.value[0];
  for (int d = 0; d < dim; ++d)
    sum += v.value[d] * k * p.gradient[0][d];
  return sum;
}

template <int dim>
double integrate_mass(const Jet<dim> &q, const Jet<dim> &p, double k) {
  return q.value[0] * k * p.value[0];
}

template <int dim>
void expect_divergence(int degree) {
  const FESystem<dim> velocity(FE_Q<dim>(degree), dim);
  expect_products<double, dim>(FE_Q<dim>(degree - 1), velocity, Divergence{}, integrate_divergence<dim>);
  expect_products<double, dim>(FE_DGQ<dim>(1), velocity, Divergence{}, integrate_divergence<dim>,
                               {.reproducible = true});
}

TEST(RectangularOperator, DivergenceMatchesFEValues) {
  for (const int degree : {2, 3, 4}) {
    expect_divergence<2>(degree);
    expect_divergence<3>(degree);
  }
}

TEST(RectangularOperator, TestSpaceMayHaveMoreComponentsAndAnyDegrees) {
  const FESystem<2> velocity(FE_Q<2>(2), 2), unequal(FE_Q<2>(2), 1, FE_Q<2>(1), 1);
  expect_products<double, 2>(velocity, FE_Q<2>(1), PressureGradient{}, integrate_pressure_gradient<2>);
  expect_products<double, 2>(unequal, FE_DGQ<2>(2), PressureGradient{}, integrate_pressure_gradient<2>);
  expect_products<float, 2>(velocity, FE_Q<2>(1), PressureGradient{}, integrate_pressure_gradient<2>);
}

TEST(RectangularOperator, SymmetricPhysicsIsTransposedBetweenSpaces) {
  const quadrille::SpaceOptions lobatto{quadrille::Rule::lobatto};
  expect_products<double, 3>(FE_Q<3>(1), FE_DGQ<3>(1), MixedMass{}, integrate_mass<3>);
  expect_products<double, 3>(FE_Q<3>(2), FE_Q<3>(1), MixedMass{}, integrate_mass<3>, lobatto);
  expect_products<double, 3>(FE_DGQ<3>(2), FE_Q<3>(2), MixedMass{}, integrate_mass<3>, lobatto);
}

TEST(RectangularOperator, UsesTheUpdatedGeometryOfTheIntegrationSpace) {
  Problem<2> problem;
  make_mesh(problem);
  HostSpace<2> test(problem, FE_Q<2>(1), {}), trial(problem, FESystem<2>(FE_Q<2>(2), 2), {});
  const auto B = quadrille::make_rectangular_operator(*test.space, *trial.space, Divergence{},
                                                      trial.space->positions()[0]);
  const auto x = trial.upload<double>(trial.make_entries(1.7));
  quadrille::Vector<double> before, after, expected;
  for (auto *vector : {&before, &after, &expected})
    B.initialize_range_vector(*vector);
  B.vmult(before, x);

  problem.mapping = make_curved_mapping(*problem.mesh, 3);
  trial.space->update_geometry(*problem.mapping);
  B.vmult(after, x);
  const HostSpace<2> moved(problem, trial.dofs.get_fe(), {});
  quadrille::make_rectangular_operator(*test.space, *moved.space, Divergence{}, moved.space->positions()[0])
      .vmult(expected, x);
  EXPECT_LT((after -= expected).l2_norm(), 1e-13 * expected.l2_norm());
  EXPECT_GT((before -= expected).l2_norm(), 1e-3 * expected.l2_norm());
}

TEST(RectangularOperator, RejectsInvalidArguments) {
  using quadrille::make_rectangular_operator;
  Problem<2> problem, other_problem;
  make_mesh(problem);
  make_mesh(other_problem);
  HostSpace<2> scalars(problem, FE_Q<2>(1), {}), vectors(problem, FESystem<2>(FE_Q<2>(2), 2), {}),
      other(other_problem, FE_Q<2>(1), {});
  quadrille::Space<2> &test = *scalars.space, &trial = *vectors.space;
  EXPECT_ERROR(make_rectangular_operator(*other.space, trial, Divergence{}, 1), "different cells");
  EXPECT_ERROR(make_rectangular_operator(trial, trial, Divergence{}, 1), "has 1 test components");
  EXPECT_ERROR(make_rectangular_operator(test, test, MixedSquare{}), "is not linear");
  EXPECT_ERROR(make_rectangular_operator(test, trial, Divergence{}, test.positions()[0]), "another space");

  const auto B = make_rectangular_operator(test, trial, Divergence{}, 1);
  const auto x = vectors.upload<double>(vectors.make_entries(1));
  auto y = scalars.upload<double>(scalars.make_entries(1));
  const double norm = y.l2_norm();
  EXPECT_ERROR(B.Tvmult(y, x), "Tvmult: src has");
  test.reinit(*problem.mapping, scalars.dofs, scalars.constraints);
  EXPECT_ERROR(B.vmult(y, x), "rebuilt by reinit()");
  EXPECT_EQ(y.l2_norm(), norm);
}

} // namespace
