// The geometry table of a set of faces.
#pragma once

#include <quadrille/base/detail/mixed_precision_array.h>
#include <quadrille/matrix_free/dofs/discretization.h>
#include <quadrille/matrix_free/element/face_side.h>
#include <quadrille/matrix_free/element/face_tables.h>

#include <functional>
#include <span>
#include <vector>

namespace quadrille::detail {

/// The mappings of the cells at a set of faces.
struct FaceMaps {
  const CellMaps &owned;
  CellMaps ghosts = {};
  /// Evaluates the mapping of a curved cell at `reference_points` on one of its faces. For each point it
  /// writes the Jacobian, column by column, and the position. If it is empty, all cells are treated as
  /// multilinear.
  std::function<void(const FaceSide &side, std::span<const double> reference_points,
                     std::span<double> jacobians, std::span<double> positions)>
      evaluate = {};
};

class FaceGeometry {
public:
  /// `sides` has `n_sides` entries for each face. Throws if a cell is inverted at a quadrature point of a
  /// face.
  FaceGeometry(int dim, std::span<const double> points_1d, int n_sides, std::span<const FaceSide> sides,
               const FaceMaps &maps);

  template <typename Number>
  GeometryTable<Number> get_table() const {
    require(std::is_same_v<Number, double> || fits_float_,
            "the faces are too small or too large for float. Scale the mesh, or use double.");
    return {CellKind::per_block, values_.data<Number>(), blocks_.data()};
  }

  /// Writes dim coordinates for each quadrature point of `face`, by the mapping of its inside cell.
  void compute_positions(int face, std::span<double> positions) const;
  /// Writes the unit normal that points out of the inside cell, for each quadrature point of `face`.
  void compute_normals(int face, std::span<double> normals) const;

  std::size_t get_device_bytes() const { return values_.get_bytes() + blocks_.get_bytes(); }

private:
  template <int dim>
  void build_tables(int n_sides, std::span<const FaceSide> sides, const FaceMaps &maps);
  int n_face_points() const { return power(static_cast<int>(points_1d_.size()), dim_ - 1); }
  bool is_curved(int face) const {
    return inside_offsets_[face + 1] - inside_offsets_[face] > power(2, dim_ - 1) * dim_;
  }

  int dim_;
  std::vector<double> points_1d_;
  /// For each face, the vertices of its inside; or, if that is curved, the positions and then the normals at
  /// its quadrature points.
  std::vector<double> inside_values_;
  std::vector<std::int64_t> inside_offsets_{0};
  std::vector<bool> is_left_handed_;
  bool fits_float_ = true;
  MixedPrecisionArray values_{"face geometry"};
  DeviceArray<std::int64_t> blocks_;
};

} // namespace quadrille::detail
