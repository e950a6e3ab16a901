#include "boundary_transfer.h"

#include <quadrille/base/kokkos.h>

namespace quadrille::detail::multigrid {
namespace {

/// The mean over the quadrature points of a cell or a face.
QUADRILLE_FUNCTION double compute_point_mean(const CoefficientTable<double> &table, int table_index,
                                             int n_points, int block) {
  if (table.kind != CoefficientKind::per_point)
    return table.kind == CoefficientKind::constant ? table.constant : table.values[table_index];
  double sum = 0;
  for (int q = 0; q < n_points; ++q)
    sum += table.values[get_cell_offset(table_index, n_points, block) + q * block];
  return sum / n_points;
}

/// The mean of a coefficient over each cell, by table index.
std::vector<double> compute_cell_means(const Coefficient &coefficient, const CellSpace &space) {
  const CoefficientTable<double> table = coefficient.get_table<double>(space);
  DeviceArray<double> means("means of cells", space.get_only_group().order.size());
  double *to = means.data();
  const int n_points = space.get_element().n_points(), block = space.get_only_group().order.block;
  for_each_index(
      "quadrille: means of cells", space.get_only_group().order.size(),
      KOKKOS_LAMBDA(std::int64_t table_index) {
        to[table_index] = compute_point_mean(table, static_cast<int>(table_index), n_points, block);
      });
  return means.to_host();
}

using FaceMeanTables = Tensor<CoefficientTable<double>, 6>;

FaceMeanTables get_face_mean_tables(std::span<const Coefficient> face_means, const CellSpace &space) {
  FaceMeanTables tables;
  for (int f = 0; f < 2 * space.get_dim(); ++f)
    tables[f] = face_means[f].get_table<double>(space);
  return tables;
}

} // namespace

BoundaryTransfer::BoundaryTransfer(std::shared_ptr<const FaceSet> faces) : faces_(std::move(faces)) {
  locate_faces({});
}

BoundaryTransfer::BoundaryTransfer(const std::shared_ptr<const CellSpace> &space,
                                   std::span<const Coefficient> boundary_mask) {
  std::vector<std::vector<double>> mask_values(2 * space->get_dim());
  FaceList list;
  space->get_communicator().collectively([&] {
    const std::vector<int> table_indices = space->get_only_group().order.compute_table_indices();
    for (int f = 0; f < 2 * space->get_dim(); ++f) {
      mask_values[f] = compute_cell_means(boundary_mask[f], *space);
      for (int cell = 0; cell < space->get_only_group().n_cells(); ++cell)
        if (mask_values[f][table_indices[cell]] > 0)
          list.sides.push_back({cell, static_cast<std::uint8_t>(f)});
    }
  });
  faces_ = std::make_shared<const FaceSet>(space, std::move(list),
                                           FaceMaps{space->get_only_group().get_geometry().get_maps()});
  locate_faces(mask_values);
}

void BoundaryTransfer::locate_faces(const std::vector<std::vector<double>> &mask_values) {
  faces_->get_arrangement().communicator.collectively([&] {
    const std::vector<int> table_indices =
        faces_->get_space()->get_only_group().order.compute_table_indices();
    std::vector<FaceLocation> locations;
    for (const FaceSide &side : faces_->get_face_list().sides) {
      const int table_index = table_indices[side.cell];
      locations.push_back(
          {table_index, side.face, mask_values.empty() ? 1 : mask_values[side.face][table_index]});
    }
    locations_ = {"face locations", locations};
  });
}

void BoundaryTransfer::append_face_means(const Coefficient &coefficient, Coefficients &face_means) const {
  const CoefficientTable<double> from = coefficient.get_table<double>(*faces_);
  const Coefficients created = Coefficient::make_zeros(
      faces_->get_space(), 2 * faces_->get_space()->get_dim(), CoefficientKind::per_cell);
  face_means.insert(face_means.end(), created.begin(), created.end());
  const FaceMeanTables to = get_face_mean_tables(created, *faces_->get_space());
  const FaceLocation *locations = locations_.data();
  const int n_points = faces_->points_per_face();
  for_each_index(
      "quadrille: compute face means", faces_->n_faces(), KOKKOS_LAMBDA(std::int64_t face) {
        to[locations[face].face_number].values[locations[face].table_index] =
            compute_point_mean(from, static_cast<int>(face), n_points, faces_per_block);
      });
}

Coefficients BoundaryTransfer::convert_to_face_means(const Coefficient &coefficient) const {
  Coefficients face_means;
  if (coefficient.get_kind() == CoefficientKind::constant)
    face_means.push_back(coefficient);
  else
    append_face_means(coefficient, face_means);
  return face_means;
}

Coefficient BoundaryTransfer::convert_to_face_coefficient(std::span<const Coefficient> face_means) const {
  if (face_means.size() == 1)
    return face_means[0];
  const CellSpace &space = *faces_->get_space();
  const FaceMeanTables from = get_face_mean_tables(face_means, space);
  Coefficient result = Coefficient::make_zeros(faces_, 1)[0];
  double *to = result.get_table<double>(*faces_).values;
  const FaceLocation *locations = locations_.data();
  const int n_faces = faces_->n_faces(), n_points = faces_->points_per_face(),
            points_per_cell = space.get_element().n_points(), block = space.get_only_group().order.block;
  for_each_index(
      "quadrille: expand face means", static_cast<std::int64_t>(faces_->get_arrangement().cells.size()),
      KOKKOS_LAMBDA(std::int64_t face) {
        // A padding entry repeats the last face.
        const FaceLocation location = locations[face < n_faces ? face : n_faces - 1];
        const double value =
            compute_point_mean(from[location.face_number], location.table_index, points_per_cell, block) /
            location.mask_value;
        for (int q = 0; q < n_points; ++q)
          to[get_cell_offset(static_cast<int>(face), n_points, faces_per_block) + q * faces_per_block] =
              value;
      });
  return result;
}

} // namespace quadrille::detail::multigrid
