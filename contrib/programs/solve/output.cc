// Postprocessing: the L2 norm and the VTU file.
#include "discretization.h"

#include <quadrille/base/write_file.h>
#include <quadrille/dealii/cell_values.h>
#include <quadrille/dealii/write_vtu.h>

#include <deal.II/base/polynomial.h>
#include <deal.II/base/quadrature_lib.h>
#include <deal.II/fe/fe_tools.h>
#include <deal.II/numerics/data_out.h>

#include <strings.h>

#include <filesystem>

namespace solve {
namespace {
using namespace dealii;

/// Applies the matrix along the fastest index of a tensor, and makes that index the slowest.
std::vector<double> interpolate_lines(const FullMatrix<double> &matrix, const std::vector<double> &in) {
  const std::size_t line_count = in.size() / matrix.n();
  std::vector<double> out(line_count * matrix.m());
  for (std::size_t q = 0; q < matrix.m(); ++q)
    for (std::size_t line = 0; line < line_count; ++line)
      out[q * line_count + line] =
          std::inner_product(&matrix(q, 0), &matrix(q, 0) + matrix.n(), &in[line * matrix.n()], 0.);
  return out;
}

} // namespace

// Sum factorisation: at high degree, FEValues' interpolation would take longer than the solve.
template <int dim>
double compute_l2_norm(const Discretization<dim> &discretization, const HostVector &solution) {
  const FiniteElement<dim> &element = *discretization.element;
  const QGauss<1> gauss(element.degree + 2);
  const auto basis =
      Polynomials::generate_complete_Lagrange_basis(QGaussLobatto<1>(element.degree + 1).get_points());
  FullMatrix<double> shape_values(gauss.size(), basis.size());
  for (unsigned q = 0; q < shape_values.m(); ++q)
    for (unsigned i = 0; i < shape_values.n(); ++i)
      shape_values(q, i) = basis[i].value(gauss.point(q)[0]);
  const auto nodes = FETools::lexicographic_to_hierarchic_numbering<dim>(element.degree);

  const auto mapping = discretization.make_relative_mapping();
  quadrille::CellValues<dim> geometry(*mapping, element.base_element(0), Quadrature<dim>(gauss),
                                      update_JxW_values);
  Vector<double> local_values(element.n_dofs_per_cell());
  double sum = 0;
  for (const auto &cell : discretization.dofs.active_cell_iterators()) {
    if (!cell->is_locally_owned())
      continue;
    geometry.reinit(typename Triangulation<dim>::cell_iterator(cell));
    cell->get_dof_values(solution, local_values);
    for (unsigned component = 0; component < element.n_components(); ++component) {
      std::vector<double> values(nodes.size());
      for (unsigned i = 0; i < nodes.size(); ++i)
        values[i] = local_values[element.component_to_system_index(component, nodes[i])];
      for (int d = 0; d < dim; ++d)
        values = interpolate_lines(shape_values, values);
      for (unsigned q = 0; q < values.size(); ++q)
        sum += values[q] * values[q] * geometry.JxW(q);
    }
  }
  return std::sqrt(Utilities::MPI::sum(sum, MPI_COMM_WORLD));
}

void check_output_path(const std::string &file) {
  quadrille::require(strcasecmp(std::filesystem::path(file).extension().c_str(), ".vtu") == 0, "--output ",
                     file, ": name a file that ends in .vtu.");
  quadrille::require_writable(file, quadrille::Communicator(MPI_COMM_WORLD));
}

template <int dim>
void write_solution(const Discretization<dim> &discretization, const HostVector &solution,
                    const std::string &file) {
  DataOutBase::VtkFlags flags;
  flags.write_higher_order_cells = true;
  flags.compression_level = decltype(flags.compression_level)::best_speed;
  DataOut<dim> out;
  out.set_flags(flags);
  const unsigned component_count = discretization.element->n_components();
  out.add_data_vector(
      discretization.dofs, solution, std::vector<std::string>(component_count, "u"),
      std::vector(component_count, component_count == 1
                                       ? DataComponentInterpretation::component_is_scalar
                                       : DataComponentInterpretation::component_is_part_of_vector));
  out.build_patches(discretization.mapping, discretization.element->degree, DataOut<dim>::curved_inner_cells);
  quadrille::write_vtu(file, out, MPI_COMM_WORLD);
}

template double compute_l2_norm(const Discretization<2> &, const HostVector &);
template double compute_l2_norm(const Discretization<3> &, const HostVector &);
template void write_solution(const Discretization<2> &, const HostVector &, const std::string &);
template void write_solution(const Discretization<3> &, const HostVector &, const std::string &);

} // namespace solve
