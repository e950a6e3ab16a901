#include "describe.h"

#include <quadrille/dealii/cell_values.h>
#include <quadrille/dealii/version.h>

#include <deal.II/dofs/dof_accessor.h>
#include <deal.II/fe/fe_nothing.h>

namespace quadrille::detail {
namespace {

/// The global vertex indices of a face, in lexicographic order of its coordinates (a, b).
template <int dim>
using FaceVertices = std::array<unsigned, power(2, dim - 1)>;

template <int dim, typename Cell>
FaceVertices<dim> get_face_vertices(const Cell &cell, const FaceSide &side) {
  FaceVertices<dim> vertices;
  for (int v = 0; v < static_cast<int>(vertices.size()); ++v)
    vertices[v] = cell->vertex_index(side.get_cell_node(dim, 2, v, 0));
  return vertices;
}

/// Maps `vertices` of the periodic `face` to those of `neighbor_face`. In standard orientation equal vertex
/// numbers are paired. deal.II's encoding of other orientations differs between its versions, so positions
/// are compared for those. The result has an invalid index if the faces do not match.
template <int dim, typename Face>
FaceVertices<dim> map_to_periodic_neighbor(FaceVertices<dim> vertices, const Face &face,
                                           const Face &neighbor_face, bool has_standard_orientation) {
  bool is_identity = true;
  for (unsigned &vertex_index : vertices) {
    unsigned v = 0, partner = 0;
    while (face->vertex_index(v) != vertex_index)
      ++v;
    const dealii::Point<dim> x = face->vertex(v) + (neighbor_face->center() - face->center());
    while (partner < vertices.size() &&
           (has_standard_orientation ? partner != v
                                     : x.distance(neighbor_face->vertex(partner)) > 1e-6 * face->diameter()))
      ++partner;
    is_identity = is_identity && partner == v;
    vertex_index = partner < vertices.size() ? neighbor_face->vertex_index(partner)
                                             : dealii::numbers::invalid_unsigned_int;
  }
  if (is_identity != has_standard_orientation)
    vertices[0] = dealii::numbers::invalid_unsigned_int;
  return vertices;
}

/// Returns `outside` with the orientation and the subface that align it with `inside`.
template <int dim, typename Cell>
FaceSide describe_outside(const Cell &cell, const FaceSide &inside, const Cell &neighbor, FaceSide outside) {
  const bool is_hanging = neighbor->level() < cell->level(), is_periodic = cell->at_boundary(inside.face);
  const Cell same_level_cell = is_hanging ? cell->parent() : cell;
  FaceVertices<dim> vertices = get_face_vertices<dim>(same_level_cell, inside);
  for (int v = 0; v < static_cast<int>(vertices.size()) && is_hanging; ++v)
    if (same_level_cell->child(inside.get_cell_node(dim, 2, v, 0)) == cell)
      outside.subface = static_cast<std::int8_t>(v);
  if (is_periodic)
    vertices = map_to_periodic_neighbor<dim>(
        vertices, same_level_cell->face(inside.face), neighbor->face(outside.face),
        is_standard_orientation(
            cell->get_triangulation().get_periodic_face_map().at({cell, inside.face}).second));
  while (outside.orientation < n_orientations(dim) && get_face_vertices<dim>(neighbor, outside) != vertices)
    ++outside.orientation;
  if (outside.orientation == n_orientations(dim) || same_level_cell->level() != neighbor->level())
    fail("interior_faces: the face at (", cell->face(inside.face)->center(),
         ") does not match its neighbor's.",
         is_periodic ? " Periodic faces must be shifted copies of each other, or number their vertices "
                       "identically. Call add_periodicity() before refining."
                     : " Repair the mesh.");
  return outside;
}

} // namespace

template <int dim>
FaceList describe_boundary_faces(const Cells<dim> &cells, const std::set<dealii::types::boundary_id> &ids) {
  FaceList faces;
  for (int index = 0; index < static_cast<int>(cells.size()); ++index)
    for (int face_number = 0; face_number < 2 * dim; ++face_number)
      if (const auto &cell = cells[index];
          cell->neighbor_index(face_number) < 0 && !cell->has_periodic_neighbor(face_number) &&
          (ids.empty() || ids.contains(cell->face(face_number)->boundary_id())))
        faces.sides.push_back({index, static_cast<std::uint8_t>(face_number)});
  return faces;
}

template <int dim>
FaceList describe_interior_faces(const dealii::DoFHandler<dim> &dof_handler, Cells<dim> &cells) {
  using Cell = typename dealii::Triangulation<dim>::cell_iterator;
  const dealii::Triangulation<dim> &mesh = dof_handler.get_triangulation();
  require(!mesh.get_anisotropic_refinement_flag(),
          "interior_faces: the mesh is refined anisotropically. Refine cells in all directions.");
  FaceList faces{2, {}};
  std::vector<int> cell_indices(mesh.n_active_cells(), -1);
  for (std::size_t index = 0; index < cells.size(); ++index)
    cell_indices[cells[index]->active_cell_index()] = static_cast<int>(index);
  // Appends a ghost cell to `cells` at its first use.
  const auto get_cell_index = [&](const Cell &cell) {
    int &index = cell_indices[cell->active_cell_index()];
    if (index < 0) {
      index = static_cast<int>(cells.size());
      cells.emplace_back(&mesh, cell->level(), cell->index(), &dof_handler);
      faces.ghosts.owners.push_back(static_cast<int>(cell->subdomain_id()));
    }
    return index;
  };

  std::vector<dealii::types::global_dof_index> dofs(dof_handler.get_fe().n_dofs_per_cell());
  for (const auto &cell : mesh.active_cell_iterators())
    for (std::uint8_t face_number = 0; face_number < 2 * dim && !cell->is_artificial(); ++face_number) {
      const bool is_periodic = cell->neighbor_index(face_number) < 0;
      if (is_periodic && !cell->has_periodic_neighbor(face_number))
        continue;
      const Cell neighbor = is_periodic ? cell->periodic_neighbor(face_number) : cell->neighbor(face_number);
      if (neighbor->has_children() || !(cell->is_locally_owned() || neighbor->is_locally_owned()))
        continue;
      // Which side is the inside does not depend on the partition.
      const auto neighbor_face_number = static_cast<std::uint8_t>(
          is_periodic ? cell->periodic_neighbor_face_no(face_number) : cell->neighbor_face_no(face_number));
      if (neighbor->level() == cell->level() &&
          (face_number == neighbor_face_number ? neighbor->id() < cell->id()
                                               : face_number < neighbor_face_number))
        continue;
      const FaceSide inside{get_cell_index(cell), face_number};
      const FaceSide outside = describe_outside<dim, Cell>(cell, inside, neighbor,
                                                           {get_cell_index(neighbor), neighbor_face_number});
      for (const FaceSide &side : {inside, outside}) {
        faces.sides.push_back(side);
        if (cell->subdomain_id() != neighbor->subdomain_id()) {
          cells[side.cell]->get_dof_indices(dofs);
          faces.ghosts.keys.resize(cells.size());
          faces.ghosts.keys[side.cell] = dofs[0];
        }
      }
    }
  return faces;
}

template <int dim>
FaceMaps describe_face_maps(const dealii::Mapping<dim> &mapping, const Cells<dim> &cells,
                            const CellMaps &owned, const Basis &basis) {
  const Cells<dim> ghosts(cells.begin() + (owned.corners.size() >> dim), cells.end());
  FaceMaps maps{owned, describe_maps(mapping, ghosts, basis)};
  maps.ghosts.get_cell_name = nullptr;
  // The reference points depend only on the face number, the orientation and the subface.
  struct Cache {
    dealii::FE_Nothing<dim> no_element;
    std::map<std::tuple<int, int, int>, std::unique_ptr<CellValues<dim>>> values;
  };
  maps.evaluate = [&mapping, &cells, cache = std::make_shared<Cache>()](
                      const FaceSide &side, std::span<const double> coordinates, std::span<double> jacobians,
                      std::span<double> positions) {
    auto &values = cache->values[{side.face, side.orientation, side.subface}];
    if (!values) {
      std::vector<dealii::Point<dim>> reference_points(coordinates.size() / dim);
      for (std::size_t k = 0; k < coordinates.size(); ++k)
        reference_points[k / dim][k % dim] = coordinates[k];
      values = std::make_unique<CellValues<dim>>(
          mapping, cache->no_element,
          dealii::Quadrature<dim>(reference_points, std::vector<double>(reference_points.size(), 1)),
          dealii::update_jacobians | dealii::update_quadrature_points);
    }
    values->reinit(typename dealii::Triangulation<dim>::cell_iterator(cells[side.cell]));
    copy_map(*values, jacobians.begin(), positions.begin());
  };
  return maps;
}

#define INSTANTIATE(dim)                                                                                     \
  template FaceList describe_boundary_faces<dim>(const Cells<dim> &,                                         \
                                                 const std::set<dealii::types::boundary_id> &);              \
  template FaceList describe_interior_faces(const dealii::DoFHandler<dim> &, Cells<dim> &);                  \
  template FaceMaps describe_face_maps(const dealii::Mapping<dim> &, const Cells<dim> &, const CellMaps &,   \
                                       const Basis &);
INSTANTIATE(2)
INSTANTIATE(3)

} // namespace quadrille::detail
