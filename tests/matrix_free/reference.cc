#include "reference.h"

#include <quadrille/dealii/version.h>

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/distributed/shared_tria.h>
#include <deal.II/distributed/tria.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_dgq.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/fe/mapping_q_cache.h>
#include <deal.II/grid/grid_tools.h>
#include <deal.II/grid/tria_description.h>

using namespace dealii;
using quadrille::Rule;

std::vector<int> filter_compiled_degrees(const std::vector<int> &requested) {
  std::vector<int> degrees;
  std::copy_if(requested.begin(), requested.end(), std::back_inserter(degrees),
               [](int p) { return std::ranges::count(compiled_degrees, p) > 0; });
  return degrees;
}

double dot(const ValueArray &a, const ValueArray &b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.);
}

double relative_difference(const ValueArray &a, const ValueArray &b) {
  ValueArray d(b.size());
  std::transform(b.begin(), b.end(), a.begin(), d.begin(), std::minus<>());
  return dot(d, d) == 0 ? 0 : std::sqrt(dot(d, d) / dot(b, b));
}

template <int dim>
Problem<dim>::Problem(Parallel parallel) {
  sc_set_log_defaults(nullptr, nullptr, SC_LP_ERROR);
  if (parallel == Parallel::p4est)
    mesh = std::make_unique<parallel::distributed::Triangulation<dim>>(MPI_COMM_WORLD);
  else if (parallel == Parallel::shared)
    mesh = std::make_unique<parallel::shared::Triangulation<dim>>(
        MPI_COMM_WORLD, Triangulation<dim>::none, true,
        parallel::shared::Triangulation<dim>::partition_zorder);
  else
    mesh = std::make_unique<Triangulation<dim>>();
}

template <int dim>
void Problem<dim>::distribute(int degree, int n_components, const std::function<void()> &renumber) {
  dofs.reinit(*mesh);
  const std::unique_ptr<FiniteElement<dim>> scalar =
      element == Element::continuous      ? FE_Q<dim>(degree).clone()
      : element == Element::discontinuous ? FE_DGQ<dim>(degree).clone()
                                          : FE_DGQArbitraryNodes<dim>(QGauss<1>(degree + 1)).clone();
  if (n_components == 1)
    dofs.distribute_dofs(*scalar);
  else
    dofs.distribute_dofs(FESystem<dim>(*scalar, n_components));
  if (renumber)
    renumber();
  constraints.clear();
  DoFTools::make_hanging_node_constraints(dofs, constraints);
}

template <int dim>
void Problem<dim>::fix_boundary() {
  DoFTools::make_zero_boundary_constraints(dofs, constraints);
}

template <int dim>
quadrille::Space<dim> Problem<dim>::make_space(const quadrille::SpaceOptions &options) {
  constraints.close();
  return {*mapping, dofs, constraints, options};
}

template <int dim>
void Problem<dim>::refine(const std::function<bool(const Point<dim> &)> &predicate) {
  dofs.clear();
  for (const auto &cell : mesh->active_cell_iterators())
    if (predicate(cell->center()))
      cell->set_refine_flag();
  mesh->execute_coarsening_and_refinement();
}

template <int dim>
ValueArray Problem<dim>::make_random_entries(unsigned seed) const {
  std::mt19937 random(seed);
  ValueArray x(dofs.n_dofs());
  for (double &entry : x)
    entry = std::uniform_real_distribution<>(0.1, 1)(random) * (random() % 2 == 0 ? 1 : -1);
  return x;
}

template <int dim>
ValueArray Problem<dim>::gather(const std::vector<double> &owned) const {
  ValueArray all(dofs.n_dofs());
  auto entry = owned.begin();
  for (const auto dof : dofs.locally_owned_dofs())
    all[dof] = *entry++;
  Utilities::MPI::sum(all, quadrille::communicator_of(*mesh), all);
  return all;
}

template <int dim>
ValueArray Problem<dim>::interpolate(const std::function<double(const Point<dim> &, int)> &function) const {
  const IndexSet &owned = dofs.locally_owned_dofs();
  std::vector<double> values(owned.n_elements());
  std::vector<types::global_dof_index> indices(dofs.get_fe().n_dofs_per_cell());
  for (const auto &cell : dofs.active_cell_iterators())
    if (cell->is_locally_owned()) {
      cell->get_dof_indices(indices);
      for (unsigned i = 0; i < indices.size(); ++i)
        if (owned.is_element(indices[i]))
          values[owned.index_within_set(indices[i])] =
              function(mapping->transform_unit_to_real_cell(cell, dofs.get_fe().unit_support_point(i)),
                       dofs.get_fe().system_to_component_index(i).first);
    }
  return gather(values);
}

template <int dim>
std::map<types::global_dof_index, Combination>
Problem<dim>::get_free_shape_functions(const std::vector<types::global_dof_index> &indices) const {
  std::map<types::global_dof_index, Combination> functions;
  for (unsigned i = 0; i < indices.size(); ++i)
    if (constraints.is_constrained(indices[i]))
      for (const auto &[master, weight] : *constraints.get_constraint_entries(indices[i]))
        functions[master].emplace_back(i, weight);
    else
      functions[indices[i]].emplace_back(i, 1);
  return functions;
}

namespace {

/// The form on one cell, from the scalar shape functions.
template <int dim>
class CellForm {
public:
  CellForm(const Form<dim> &form, const FEValues<dim> &values, const FiniteElement<dim> &element)
      : form_(form), values_(values), element_(element), value_(element.n_components()),
        gradient_(value_.size()), source_(value_.size()), flux_(value_.size()) {}

  /// Calls add(i, a(u, shape function i)) for each i in `tests`, at each quadrature point.
  template <typename Add>
  void integrate(const Combination &u, const Combination &tests, const Add &add) {
    const unsigned n = element_.n_components();
    for (const unsigned q : values_.quadrature_point_indices()) {
      std::ranges::fill(value_, 0);
      std::ranges::fill(gradient_, Tensor<1, dim>());
      for (const auto &[i, factor] : u) {
        const auto [c, shape] = element_.system_to_component_index(i);
        value_[c] += factor * values_.shape_value(shape, q);
        gradient_[c] += factor * values_.shape_grad(shape, q);
      }
      const Point<dim> &x = values_.quadrature_point(q);
      for (unsigned c = 0; c < n; ++c) {
        source_[c] = form_.mass(x) * value_[c] + form_.wind * gradient_[c];
        flux_[c] = form_.diffusion(x) * gradient_[c];
        for (unsigned d = 0; d < dim && n == dim; ++d) {
          flux_[c][d] += form_.mu(x) * (gradient_[c][d] + gradient_[d][c]);
          flux_[c][c] += form_.lambda(x) * gradient_[d][d];
        }
      }
      for (const auto &[i, factor] : tests) {
        const auto [c, shape] = element_.system_to_component_index(i);
        add(i, factor *
                   (source_[c] * values_.shape_value(shape, q) + flux_[c] * values_.shape_grad(shape, q)) *
                   values_.JxW(q));
      }
    }
  }

private:
  const Form<dim> &form_;
  const FEValues<dim> &values_;
  const FiniteElement<dim> &element_;
  std::vector<double> value_;
  std::vector<Tensor<1, dim>> gradient_;
  std::vector<double> source_;
  std::vector<Tensor<1, dim>> flux_;
};

} // namespace

template <int dim>
typename Problem<dim>::Reference Problem<dim>::compute_reference(const Form<dim> &form, Rule rule,
                                                                 const ValueArray &x) const {
  const FiniteElement<dim> &fe = dofs.get_fe();
  const unsigned n = fe.n_dofs_per_cell(), p = fe.degree;
  const Quadrature<dim> quadrature = rule == Rule::lobatto ? Quadrature<dim>(QGaussLobatto<dim>(p + 1))
                                                           : QGauss<dim>(rule == Rule::gauss ? p + 1 : p + 2);
  quadrille::CellValues<dim> values(*mapping, fe.get_sub_fe(0, 1), quadrature,
                                    update_values | update_gradients | update_quadrature_points |
                                        update_JxW_values);
  CellForm<dim> cell_form(form, values, fe);
  const auto get_homogeneous_value = [&](types::global_dof_index dof) {
    if (!constraints.is_constrained(dof))
      return x[dof];
    double sum = 0;
    for (const auto &[master, weight] : *constraints.get_constraint_entries(dof))
      sum += weight * x[master];
    return sum;
  };

  Reference result{ValueArray(x.size()), ValueArray(x.size()), {}, ValueArray(x.size())};
  Vector<double> product(x.size()), right_hand_side(x.size());
  std::vector<types::global_dof_index> indices(n);
  for (const auto &cell : dofs.active_cell_iterators()) {
    if (!cell->is_locally_owned())
      continue;
    values.reinit(typename Triangulation<dim>::cell_iterator(cell));
    cell->get_dof_indices(indices);
    Combination all, u, inhomogeneities;
    Vector<double> cell_product(n), cell_load(n);
    for (unsigned i = 0; i < n; ++i) {
      all.emplace_back(i, 1);
      u.emplace_back(i, get_homogeneous_value(indices[i]));
      inhomogeneities.emplace_back(i, constraints.get_inhomogeneity(indices[i]));
      const auto [c, shape] = fe.system_to_component_index(i);
      for (const unsigned q : values.quadrature_point_indices())
        cell_load[i] += ((c + 1) * form.mass(values.quadrature_point(q)) + 1) * values.shape_value(shape, q) *
                        values.JxW(q);
    }
    cell_form.integrate(u, all, [&](unsigned i, double value) { cell_product[i] += value; });
    cell_form.integrate(inhomogeneities, all, [&](unsigned i, double value) { cell_load[i] -= value; });
    constraints.distribute_local_to_global(cell_product, indices, product);
    constraints.distribute_local_to_global(cell_load, indices, right_hand_side);
    for (const auto &function : get_free_shape_functions(indices))
      cell_form.integrate(function.second, function.second,
                          [&](unsigned /*i*/, double value) { result.diagonal[function.first] += value; });
  }

  result.product.assign(product.begin(), product.end());
  result.right_hand_side.assign(right_hand_side.begin(), right_hand_side.end());
  for (const auto dof : dofs.locally_owned_dofs()) {
    result.distributed[dof] = get_homogeneous_value(dof) + constraints.get_inhomogeneity(dof);
    if (constraints.is_constrained(dof)) {
      result.product[dof] = x[dof];
      result.diagonal[dof] = 1;
    }
  }
  for (ValueArray *entries :
       {&result.product, &result.diagonal, &result.right_hand_side, &result.distributed})
    Utilities::MPI::sum(*entries, quadrille::communicator_of(*mesh), *entries);
  return result;
}

namespace {

/// Constrained rows are compared separately, since their magnitude would hide an error in the small rows of a
/// mass matrix.
template <int dim, typename Number>
void expect_operator(const Problem<dim> &problem, const quadrille::Space<dim> &space,
                     const quadrille::Operator<Number> &A, const ValueArray &x,
                     const typename Problem<dim>::Reference &expected) {
  const double tolerance = std::is_same_v<Number, double> ? 1e-12 : 1e-5;
  const auto expect_close = [&](const char *what, const ValueArray &actual,
                                const ValueArray &expected_values) {
    std::array<ValueArray, 2> a, b;
    for (std::size_t i = 0; i < expected_values.size(); ++i) {
      a[expected.diagonal[i] == 1].push_back(actual[i]);
      b[expected.diagonal[i] == 1].push_back(expected_values[i]);
    }
    EXPECT_LE(relative_difference(a[0], b[0]), tolerance)
        << what << ", free rows, " << sizeof(Number) << "-byte numbers";
    EXPECT_LE(relative_difference(a[1], b[1]), tolerance) << what << ", constrained rows";
  };
  expect_close("product", problem.compute_product(space, A, x), expected.product);
  expect_close("diagonal", problem.from_device(A.diagonal()), expected.diagonal);
}

} // namespace

template <int dim>
template <typename Number>
void Problem<dim>::expect_equal(const quadrille::Space<dim> &space, const quadrille::Operator<Number> &A,
                                const Form<dim> &form) const {
  const ValueArray x = make_random_entries();
  expect_operator(*this, space, A, x, compute_reference(form, space.get_tables()->get_options().rule, x));
}

template <int dim>
void Problem<dim>::expect_helmholtz(const quadrille::SpaceOptions &options) {
  Form<dim> form;
  form.mass = [](const Point<dim> &x) { return 10 / (0.05 + 2 * x.square()) + x[0]; };
  form.diffusion = Form<dim>::constant(1);
  const quadrille::Space<dim> space = make_space(options);
  const quadrille::Coefficient c = space.tabulate(form.mass);
  std::vector<quadrille::Coefficient> loads;
  loads.reserve(dofs.get_fe().n_components());
  for (unsigned k = 0; k < dofs.get_fe().n_components(); ++k)
    loads.push_back(space.tabulate([&](const Point<dim> &x) { return (k + 1) * form.mass(x) + 1; }));
  const ValueArray x = make_random_entries();
  const Reference expected = compute_reference(form, options.rule, x);

  const auto check = [&](auto number, double tolerance) {
    const auto A = quadrille::make_operator<decltype(number)>(space, quadrille::Helmholtz{}, c);
    expect_operator(*this, space, A, x, expected);
    EXPECT_LE(relative_difference(from_device(A.right_hand_side(loads)), expected.right_hand_side),
              tolerance);
    auto u = to_device<decltype(number)>(space, x);
    space.distribute(u);
    EXPECT_LE(relative_difference(from_device(u), expected.distributed), tolerance);
  };
  check(0., 1e-12);
  if (has_float)
    check(0.F, 1e-5);
}

template <int dim>
void make_box(Triangulation<dim> &mesh, int n, double distortion, bool rotate, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Point<dim>> vertices(quadrille::power(n + 1, dim));
  for (std::size_t v = 0; v < vertices.size(); ++v)
    for (int d = 0; d < dim; ++d) {
      bool inner = true;
      for (int e = 0; e < dim; ++e)
        inner = inner && v / quadrille::power(n + 1, e) % (n + 1) % n != 0;
      const int coordinate = static_cast<int>(v) / quadrille::power(n + 1, d) % (n + 1);
      vertices[v][d] =
          (coordinate + (inner ? std::uniform_real_distribution<>(-distortion, distortion)(random) : 0)) / n;
    }

  std::vector<CellData<dim>> cells(quadrille::power(n, dim));
  for (int cell = 0; cell < quadrille::power(n, dim); ++cell) {
    auto &corners = cells[cell].vertices;
    for (int v = 0; v < 1 << dim; ++v) {
      corners[v] = 0;
      for (int d = 0; d < dim; ++d)
        corners[v] += (cell / quadrille::power(n, d) % n + (v >> d & 1)) * quadrille::power(n + 1, d);
    }
    // Rotations by 90 degrees about z and x generate all 24 orientations.
    for (int rotation = 0; rotation < 12 && rotate && dim == 3; ++rotation) {
      const auto old = corners;
      const auto permutation =
          random() % 2 == 0 ? std::array{1, 3, 0, 2, 5, 7, 4, 6} : std::array{2, 3, 6, 7, 0, 1, 4, 5};
      for (int v = 0; v < 8; ++v)
        corners[v] = old[permutation[v]];
      if (random() % 12 == 0)
        break;
    }
  }
  if (rotate)
    std::ranges::shuffle(cells, random);
  mesh.create_triangulation(vertices, cells, {});
  for (const auto &cell : mesh.cell_iterators())
    for (const auto &face : cell->face_iterators())
      for (int side = 0; side < 2 * dim && face->at_boundary(); ++side)
        if (std::abs(face->center()[side / 2] - side % 2) < 1e-10)
          face->set_boundary_id(side);
}

template <int dim>
void make_periodic_in_x(Triangulation<dim> &mesh, types::boundary_id left, types::boundary_id right) {
  std::vector<GridTools::PeriodicFacePair<typename Triangulation<dim>::cell_iterator>> pairs;
  GridTools::collect_periodic_faces(mesh, left, right, 0, pairs);
  mesh.add_periodicity(pairs);
}

template <int dim>
std::unique_ptr<Mapping<dim>> make_curved_mapping(const Triangulation<dim> &mesh, int degree, double x_min) {
  auto mapping = std::make_unique<MappingQCache<dim>>(degree);
  mapping->initialize(
      MappingQ<dim>(1), mesh,
      [x_min](const auto & /*cell*/, const Point<dim> &x) {
        double bump = 0.3 * std::pow(std::max(0., x[0] - x_min), 2);
        for (int d = 0; d < dim; ++d)
          bump *= std::sin(numbers::PI * x[d]);
        Point<dim> moved = x;
        for (int d = 0; d < dim; ++d)
          moved[d] += bump / (d + 2);
        return moved;
      },
      false);
  return mapping;
}

#define INSTANTIATE(dim)                                                                                     \
  template struct Problem<dim>;                                                                              \
  template void Problem<dim>::expect_equal(const quadrille::Space<dim> &,                                    \
                                           const quadrille::Operator<double> &, const Form<dim> &) const;    \
  template void Problem<dim>::expect_equal(const quadrille::Space<dim> &,                                    \
                                           const quadrille::Operator<float> &, const Form<dim> &) const;     \
  template void make_box(Triangulation<dim> &, int, double, bool, unsigned);                                 \
  template void make_periodic_in_x(Triangulation<dim> &, types::boundary_id, types::boundary_id);            \
  template std::unique_ptr<Mapping<dim>> make_curved_mapping(const Triangulation<dim> &, int, double);
INSTANTIATE(2)
INSTANTIATE(3)
