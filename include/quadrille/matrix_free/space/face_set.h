// The tables that the terms on a set of faces share.
#pragma once

#include <quadrille/matrix_free/space/face_geometry.h>
#include <quadrille/matrix_free/space/trace_tables.h>
#include <quadrille/matrix_free/space/tracked_geometry.h>

#include <functional>
#include <memory>
#include <vector>

namespace quadrille::detail {

/// The faces that touch this rank's cells, in any order.
struct FaceList {
  int n_sides = 1; ///< 1 on the boundary, and 2 between cells.
  /// For each face, the inside and then the outside. Only the outside may have an orientation or a subface.
  std::vector<FaceSide> sides;
  GhostCells ghosts = {};
  /// Returns the DoFs and constraints of the continuous space of `degree` on the same cells. Collective.
  std::function<Discretization(int degree)> describe_continuous_space = {};
};

class FaceSet : public PointSet {
public:
  /// Collective.
  FaceSet(std::shared_ptr<const CellSpace> space, FaceList faces, const FaceMaps &maps);

  const std::shared_ptr<const CellSpace> &get_space() const { return space_; }
  /// The faces in the order of the kernel.
  const FaceList &get_face_list() const { return face_list_; }
  int n_sides() const { return face_list_.n_sides; }
  int n_faces() const { return static_cast<int>(face_list_.sides.size()) / n_sides(); }
  int points_per_face() const { return power(space_->get_element().n_points_1d(), space_->get_dim() - 1); }
  Arrangement get_arrangement() const override;
  void compute_positions(int face, std::span<double> coordinates) const override {
    get_geometry().compute_positions(face, coordinates);
  }
  bool is_current() const override { return space_->is_current(); }
  std::uint64_t get_geometry_version() const override { return space_->get_geometry_version(); }
  const TraceTables &get_trace_tables() const { return trace_tables_; }
  const FaceGeometry &get_geometry() const { return geometry_.get(); }

  /// Returns the arguments for a launch on all faces, without traces and coefficients.
  template <typename Number>
  LaunchArguments<Number> make_arguments() const;

  /// Computes the geometry for new mappings, without changing this object. Collective, and may throw.
  FaceGeometry prepare_geometry(const FaceMaps &maps) const;
  /// Takes the result of prepare_geometry(). It does not throw.
  void set_geometry(FaceGeometry geometry) { geometry_.replace(std::move(geometry)); }

  std::size_t get_device_bytes() const {
    return trace_tables_.get_device_bytes() + get_geometry().get_device_bytes();
  }

private:
  FaceGeometry make_geometry(const FaceMaps &maps) const;

  std::shared_ptr<const CellSpace> space_;
  FaceList face_list_;
  /// The face at each index of a table, or -1 for padding.
  std::vector<int> padded_faces_;
  TraceTables trace_tables_;
  TrackedGeometry<FaceGeometry> geometry_;
};

} // namespace quadrille::detail
