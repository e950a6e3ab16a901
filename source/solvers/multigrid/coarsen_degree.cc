// p-coarsening. The geometry of the cells is interpolated from the fine quadrature points.
#include "level.h"

#include <quadrille/matrix_free/element/lagrange.h>
#include <quadrille/matrix_free/element/tensor_product.h>

#include <algorithm>

namespace quadrille::detail::multigrid {

void interpolate_geometry(LevelCells &cells, const Basis &source, int dim) {
  const int n_fine = static_cast<int>(source.points.size()),
            n_coarse = static_cast<int>(cells.basis.points.size());
  const std::size_t fine_points = power(n_fine, dim), coarse_points = power(n_coarse, dim);
  TensorProduct apply(dim, n_fine, n_coarse);

  const std::vector<double> values = compute_lagrange_matrix(source.points, cells.basis.points),
                            derivatives = compute_lagrange_matrix(source.points, cells.basis.points, true),
                            positions = std::exchange(cells.maps.positions, {});
  std::vector<double> &jacobians = cells.maps.jacobians;
  jacobians.resize(positions.size() / fine_points * coarse_points * dim);
  for (std::size_t cell = 0; cell * fine_points * dim < positions.size(); ++cell) {
    const double *x = &positions[cell * fine_points * dim];
    const std::vector<double> &interpolated = apply({&values, &values, &values}, x, dim);
    cells.maps.positions.insert(cells.maps.positions.end(), interpolated.begin(), interpolated.end());
    for (int d = 0; d < dim; ++d) {
      TensorProduct::Factors factors{&values, &values, &values};
      factors[d] = &derivatives;
      const std::vector<double> &derivative = apply(factors, x, dim);
      for (std::size_t q = 0; q < coarse_points; ++q)
        std::copy_n(&derivative[q * dim], dim, &jacobians[((cell * coarse_points + q) * dim + d) * dim]);
    }
  }
}

void switch_to_coarser_basis(LevelCells &cells, int dim, const HierarchyCallbacks &callbacks) {
  const Basis fine = cells.basis;
  const int degree = static_cast<int>(fine.nodes.size()) - 1;
  cells.basis.nodes.clear();
  for (int c = 0; c <= get_coarser_degree(degree); ++c)
    cells.basis.nodes.push_back(fine.nodes[get_fine_node(degree, get_coarser_degree(degree), c)]);
  callbacks.set_gauss_rule(cells.basis);
  // The finest level does not keep its Jacobians.
  if (cells.basis.points != fine.points || cells.maps.jacobians.empty())
    interpolate_geometry(cells, fine, dim);
}

Coarsening coarsen_degree(Level &fine) {
  Coarsening coarse{std::move(fine.cells), {}, {false, {}, std::move(fine.table_indices)}};
  coarse.groups.push_back(
      {{fine.space->get_element().degree,
        compute_lagrange_matrix(coarse.cells.basis.nodes, fine.space->get_element().basis.nodes)},
       std::move(fine.cell_dofs)});
  return coarse;
}

} // namespace quadrille::detail::multigrid
