#include "describe.h"

#include <quadrille/dealii/cell_values.h>

#include <deal.II/fe/fe_nothing.h>
#include <deal.II/fe/mapping_q1.h>

#include <typeinfo>

namespace quadrille::detail {
namespace {

template <int dim>
bool has_flat_manifolds(const typename Space<dim>::CellIterator &cell) {
  bool is_flat = cell->manifold_id() == dealii::numbers::flat_manifold_id;
  for (const unsigned f : cell->face_indices()) {
    const auto face = cell->face(f);
    is_flat = is_flat && face->manifold_id() == dealii::numbers::flat_manifold_id;
    // The faces normal to x and y hold all twelve edges.
    if constexpr (dim == 3)
      for (unsigned l = 0; l < 4 && f < 4; ++l)
        is_flat = is_flat && face->line(l)->manifold_id() == dealii::numbers::flat_manifold_id;
  }
  return is_flat;
}

/// Whether the mapping agrees, to rounding, with the multilinear one through the corners.
template <int dim>
bool is_multilinear(const CellMaps &maps, int cell, const dealii::FEValues<dim> &values) {
  Tensor<double, dim> monomials[power(2, dim)];
  const double tolerance = 16 * compute_monomials<dim>(maps, cell, monomials);
  for (const unsigned q : values.quadrature_point_indices()) {
    const auto point = Tensor<double, dim>::from([&](int d) { return values.get_quadrature().point(q)[d]; });
    const Matrix<double, dim> jacobian = compute_multilinear_jacobian<dim>(monomials, point);
    const Tensor<double, dim> position = differentiate_multilinear<dim>(monomials, point, 0);
    for (int e = 0; e < dim; ++e) {
      double error = std::abs(values.quadrature_point(q)[e] - position[e]);
      for (int d = 0; d < dim; ++d)
        error += std::abs(values.jacobian(q)[e][d] - jacobian[d][e]);
      if (!(error <= tolerance))
        return false;
    }
  }
  return true;
}

} // namespace

template <int dim>
CellMaps describe_maps(const dealii::Mapping<dim> &mapping, const Cells<dim> &cells, const Basis &basis) {
  CellMaps maps;
  maps.get_cell_name = [&cells](int cell) { return cells[cell]->id().to_string(); };
  if (cells.empty())
    return maps;
  require(mapping.is_compatible_with(dealii::ReferenceCells::get_hypercube<dim>()),
          "the mapping is not one for quadrilaterals or hexahedra. Use MappingQ or one of its kind.");
  const auto &mesh_vertices = cells[0]->get_triangulation().get_vertices();
  maps.vertices.reserve(mesh_vertices.size() * dim);
  for (const auto &vertex : mesh_vertices)
    for (int d = 0; d < dim; ++d)
      maps.vertices.push_back(vertex[d]);
  maps.corners.reserve(cells.size() * power(2, dim));

  // Only a plain MappingQ is known to follow the mesh. Any other is evaluated on each cell.
  const bool is_mapping_q =
      typeid(mapping) == typeid(dealii::MappingQ<dim>) || typeid(mapping) == typeid(dealii::MappingQ1<dim>);
  const bool is_mapping_q1 =
      is_mapping_q && static_cast<const dealii::MappingQ<dim> &>(mapping).get_degree() == 1;
  const std::vector<dealii::Point<1>> points(basis.points.begin(), basis.points.end());
  const dealii::FE_Nothing<dim> no_element;
  CellValues<dim> values(mapping, no_element,
                         dealii::Quadrature<dim>(dealii::Quadrature<1>(points, basis.weights)),
                         dealii::update_jacobians | dealii::update_quadrature_points);
  std::vector<bool> is_mapped(is_mapping_q ? 0 : mesh_vertices.size());
  int n_curved = 0;

  for (int index = 0; index < static_cast<int>(cells.size()); ++index) {
    const typename dealii::Triangulation<dim>::cell_iterator cell = cells[index];
    for (int v = 0; v < power(2, dim); ++v)
      maps.corners.push_back(static_cast<int>(cell->vertex_index(v)));
    if (is_mapping_q1 || (is_mapping_q && has_flat_manifolds<dim>(cells[index])))
      continue;

    if (!is_mapping_q) {
      const auto mapped_vertices = mapping.get_vertices(cell);
      for (int v = 0; v < power(2, dim); ++v) {
        int &id = maps.corners[std::size_t(index) * power(2, dim) + v];
        double x[dim];
        for (int d = 0; d < dim; ++d)
          x[d] = mapped_vertices[v][d];
        if (!is_mapped[id]) {
          is_mapped[id] = true;
          std::copy_n(x, dim, &maps.vertices[std::size_t(id) * dim]);
        } else if (!std::equal(x, x + dim, &maps.vertices[std::size_t(id) * dim])) {
          id = static_cast<int>(maps.vertices.size() / dim);
          maps.vertices.insert(maps.vertices.end(), x, x + dim);
        }
      }
    }
    values.reinit(cell);
    if (is_multilinear(maps, index, values))
      continue;
    maps.curved.resize(cells.size(), -1);
    maps.curved[index] = n_curved++;
    copy_map(values, std::back_inserter(maps.jacobians), std::back_inserter(maps.positions));
  }
  return maps;
}

template CellMaps describe_maps(const dealii::Mapping<2> &, const Cells<2> &, const Basis &);
template CellMaps describe_maps(const dealii::Mapping<3> &, const Cells<3> &, const Basis &);

} // namespace quadrille::detail
