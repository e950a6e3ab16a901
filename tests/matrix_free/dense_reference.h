// Any point-wise form of any FESystem as a dense matrix, by deal.II's FEValues.
#pragma once

#include "reference.h"

#include <deal.II/fe/fe_values.h>
#include <deal.II/lac/full_matrix.h>

/// The values and gradients of a function at a point, or the factors of those of the test function.
template <int dim>
struct Jet {
  explicit Jet(unsigned n) : value(n), gradient(n) {}

  /// The gradient of the first dim components.
  dealii::Tensor<2, dim> get_gradient_matrix() const {
    dealii::Tensor<2, dim> rows;
    for (int c = 0; c < dim; ++c)
      rows[c] = gradient[c];
    return rows;
  }
  void add_to_gradient(const dealii::Tensor<2, dim> &rows) {
    for (int c = 0; c < dim; ++c)
      gradient[c] += rows[c];
  }

  std::vector<double> value;
  std::vector<dealii::Tensor<1, dim>> gradient;
};

template <int dim>
struct QuadraturePoint {
  typename dealii::DoFHandler<dim>::active_cell_iterator cell;
  unsigned q;
  dealii::Point<dim> x;
  double weight;
  Jet<dim> state; ///< Of the function that was passed to for_each_quadrature_point().
};

/// Returns `entries` with the constraints that this rank stores distributed.
template <int dim>
ValueArray distribute_constraints(const Problem<dim> &problem, const ValueArray &entries) {
  ValueArray result = entries;
  for (const auto &line : problem.constraints.get_lines()) {
    result[line.index] = line.inhomogeneity;
    for (const auto &[master, weight] : line.entries)
      result[line.index] += weight * entries[master];
  }
  return result;
}

/// Calls f(point, values, indices) at each quadrature point of the locally owned cells.
template <int dim, typename F>
void for_each_quadrature_point(const Problem<dim> &problem, const dealii::Quadrature<dim> &rule,
                               const ValueArray &state, const F &f) {
  using namespace dealii;
  const FiniteElement<dim> &element = problem.dofs.get_fe();
  quadrille::CellValues<dim> values(*problem.mapping, element, rule,
                                    update_values | update_gradients | update_quadrature_points |
                                        update_JxW_values);
  std::vector<types::global_dof_index> indices(element.n_dofs_per_cell());
  for (const auto &cell : problem.dofs.active_cell_iterators()) {
    if (!cell->is_locally_owned())
      continue;
    values.reinit(cell);
    cell->get_dof_indices(indices);
    for (const unsigned q : values.quadrature_point_indices()) {
      QuadraturePoint<dim> point{cell, q, values.quadrature_point(q), values.JxW(q),
                                 Jet<dim>(element.n_components())};
      for (unsigned i = 0; i < indices.size() && !state.empty(); ++i) {
        const unsigned c = element.system_to_component_index(i).first;
        point.state.value[c] += state[indices[i]] * values.shape_value(i, q);
        point.state.gradient[c] += state[indices[i]] * values.shape_grad(i, q);
      }
      f(point, values, indices);
    }
  }
}

/// Calls form(point, trial function, factors of the test function). Constrained rows are those of the
/// identity.
template <int dim>
dealii::FullMatrix<double> assemble_dense_matrix(
    const Problem<dim> &problem, const dealii::Quadrature<dim> &rule,
    const std::function<void(const QuadraturePoint<dim> &, const Jet<dim> &, Jet<dim> &)> &form,
    const ValueArray &state = {}) {
  const dealii::FiniteElement<dim> &element = problem.dofs.get_fe();
  const unsigned n = element.n_dofs_per_cell();
  dealii::FullMatrix<double> matrix(problem.dofs.n_dofs()), cell_matrix(n);
  for_each_quadrature_point(
      problem, rule, state, [&](const QuadraturePoint<dim> &point, const auto &values, const auto &indices) {
        std::vector<std::tuple<unsigned, double, dealii::Tensor<1, dim>>> shapes(n);
        for (unsigned i = 0; i < n; ++i)
          shapes[i] = {element.system_to_component_index(i).first, values.shape_value(i, point.q),
                       values.shape_grad(i, point.q)};
        for (unsigned j = 0; j < n; ++j) {
          Jet<dim> u(element.n_components()), factor = u;
          std::tie(std::ignore, u.value[std::get<0>(shapes[j])], u.gradient[std::get<0>(shapes[j])]) =
              shapes[j];
          form(point, u, factor);
          for (unsigned i = 0; i < n; ++i) {
            const auto &[c, value, gradient] = shapes[i];
            cell_matrix(i, j) += point.weight * (factor.value[c] * value + factor.gradient[c] * gradient);
          }
        }
        if (point.q + 1 == rule.size()) {
          problem.constraints.distribute_local_to_global(cell_matrix, indices, matrix);
          cell_matrix = 0;
        }
      });
  for (const auto &line : problem.constraints.get_lines())
    matrix(line.index, line.index) = problem.dofs.locally_owned_dofs().is_element(line.index) ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &matrix(0, 0), static_cast<int>(matrix.n_elements()), MPI_DOUBLE, MPI_SUM,
                MPI_COMM_WORLD);
  return matrix;
}

/// The product of `matrix` and `x`, restricted to the entries for which is_included(i, j) holds.
inline ValueArray multiply_matrix(const dealii::FullMatrix<double> &matrix, const ValueArray &x,
                                  bool transposed = false,
                                  const std::function<bool(unsigned, unsigned)> &is_included = {}) {
  ValueArray y(x.size());
  for (unsigned i = 0; i < x.size(); ++i)
    for (unsigned j = 0; j < x.size(); ++j)
      if (!is_included || is_included(i, j))
        y[i] += (transposed ? matrix(j, i) : matrix(i, j)) * x[j];
  return y;
}
