// The reference for --verify. It shares no code with the operator.
#include "discretization.h"

#include <quadrille/dealii/cell_values.h>

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/lac/dynamic_sparsity_pattern.h>
#include <deal.II/lac/sparse_matrix.h>

#include <random>

namespace solve {
namespace {
using namespace dealii;
using Indices = std::vector<types::global_dof_index>;

/// Each problem's energy is a sum of squares at each quadrature point. These are the terms, before squaring,
/// for the shape function with this value and gradient in one component.
template <int dim>
void compute_energy_terms(Problem problem, unsigned component, double value, const Tensor<1, dim> &gradient,
                          const Point<dim> &x, std::vector<double> &terms) {
  terms.clear();
  if (problem == Problem::elasticity) {
    // λ (div u)² + 2μ ε : ε
    terms.push_back(std::sqrt(lame_lambda) * gradient[component]);
    for (unsigned a = 0; a < dim; ++a)
      for (unsigned b = a; b < dim; ++b) {
        const double strain = ((a == component ? gradient[b] : 0) + (b == component ? gradient[a] : 0)) / 2;
        terms.push_back(std::sqrt((a == b ? 2 : 4) * lame_mu) * strain);
      }
    return;
  }
  for (int d = 0; d < dim; ++d)
    terms.push_back(gradient[d]);
  if (problem == Problem::helmholtz)
    terms.push_back(std::sqrt(evaluate_helmholtz_coefficient(x)) * value);
}

/// Calls visit(B, indices) for each owned cell, whose matrix is B Bᵀ.
template <int dim, typename Visitor>
void for_each_cell(const Discretization<dim> &discretization, Problem problem, const Visitor &visit) {
  const FiniteElement<dim> &element = *discretization.element;
  const auto mapping = discretization.make_relative_mapping();
  quadrille::CellValues<dim> shapes(*mapping, element.base_element(0), QGauss<dim>(element.degree + 1),
                                    update_values | update_gradients | update_quadrature_points |
                                        update_JxW_values);
  Indices indices(element.n_dofs_per_cell());
  std::vector<double> terms;
  compute_energy_terms<dim>(problem, 0, 0, {}, {}, terms);
  FullMatrix<double> factor(indices.size(), terms.size() * shapes.n_quadrature_points);
  for (const auto &cell : discretization.dofs.active_cell_iterators()) {
    if (!cell->is_locally_owned())
      continue;
    shapes.reinit(typename Triangulation<dim>::cell_iterator(cell));
    for (unsigned i = 0; i < indices.size(); ++i) {
      const auto [component, node] = element.system_to_component_index(i);
      for (const unsigned q : shapes.quadrature_point_indices()) {
        compute_energy_terms(problem, component, shapes.shape_value(node, q), shapes.shape_grad(node, q),
                             cell->vertex(0) + shapes.quadrature_point(q), terms);
        const double weight = std::sqrt(shapes.JxW(q));
        for (unsigned k = 0; k < terms.size(); ++k)
          factor(i, q * terms.size() + k) = weight * terms[k];
      }
    }
    cell->get_dof_indices(indices);
    visit(factor, indices);
  }
}

template <int dim>
void apply_assembled(const Discretization<dim> &discretization, Problem problem, HostVector &dst,
                     const HostVector &src) {
  SparsityPattern pattern;
  {
    DynamicSparsityPattern dynamic_pattern(src.size());
    DoFTools::make_sparsity_pattern(discretization.dofs, dynamic_pattern, discretization.constraints, false);
    pattern.copy_from(dynamic_pattern);
  }
  SparseMatrix<double> matrix(pattern);
  FullMatrix<double> cell_matrix(discretization.element->n_dofs_per_cell());
  for_each_cell(discretization, problem, [&](const FullMatrix<double> &factor, const Indices &indices) {
    factor.mTmult(cell_matrix, factor);
    discretization.constraints.distribute_local_to_global(cell_matrix, indices, matrix);
  });
  matrix.vmult(dst, src);
}

template <int dim>
void apply_by_cells(const Discretization<dim> &discretization, Problem problem, HostVector &dst,
                    HostVector src) {
  discretization.constraints.distribute(src);
  src.update_ghost_values();
  Vector<double> local_values(discretization.element->n_dofs_per_cell()), terms;
  for_each_cell(discretization, problem, [&](const FullMatrix<double> &factor, const Indices &indices) {
    src.extract_subvector_to(indices.begin(), indices.end(), local_values.begin());
    terms.reinit(factor.n());
    factor.Tvmult(terms, local_values);
    factor.vmult(local_values, terms);
    discretization.constraints.distribute_local_to_global(local_values, indices, dst);
  });
  dst.compress(VectorOperation::add);
}

} // namespace

template <int dim>
Verification compare_with_reference(const Discretization<dim> &discretization, Problem problem,
                                    const std::function<void(HostVector &, const HostVector &)> &apply) {
  HostVector x = discretization.make_vector(), actual = x, expected = x;
  std::mt19937 random(Utilities::MPI::this_mpi_process(MPI_COMM_WORLD));
  std::ranges::generate(x, [&] { return std::uniform_real_distribution<double>(-1, 1)(random); });
  apply(actual, x);

  // deal.II's SparseMatrix is serial. The limits correspond to less than 1 GB and a few seconds of assembly.
  const double n = discretization.element->n_dofs_per_cell();
  const double entry_count = n * n * discretization.mesh.n_global_active_cells();
  const bool is_assembled =
      Utilities::MPI::n_mpi_processes(MPI_COMM_WORLD) == 1 && entry_count < 5e7 && entry_count * n < 5e9;
  if (is_assembled)
    apply_assembled(discretization, problem, expected, x);
  else
    apply_by_cells(discretization, problem, expected, x);

  // Constrained rows act as the identity. They are excluded from the scale, which they could dominate.
  discretization.constraints.set_zero(expected);
  const double scale = expected.l2_norm();
  for (const auto row : discretization.dofs.locally_owned_dofs())
    if (discretization.constraints.is_constrained(row))
      expected[row] = x[row];
  expected -= actual;
  return {expected.l2_norm() / (scale > 0 ? scale : 1), is_assembled};
}

template Verification compare_with_reference(const Discretization<2> &, Problem,
                                             const std::function<void(HostVector &, const HostVector &)> &);
template Verification compare_with_reference(const Discretization<3> &, Problem,
                                             const std::function<void(HostVector &, const HostVector &)> &);

} // namespace solve
