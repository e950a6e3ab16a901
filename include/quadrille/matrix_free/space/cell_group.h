// The cells of a space that one kernel processes.
#pragma once

#include <quadrille/matrix_free/dofs/cell_colors.h>
#include <quadrille/matrix_free/dofs/cell_indices.h>
#include <quadrille/matrix_free/space/geometry.h>
#include <quadrille/matrix_free/space/tracked_geometry.h>

namespace quadrille::detail {

/// The contents of the kernels' Matrices, in both precisions.
class PackedMatrices {
public:
  /// Takes a Basis::pack_matrices() for each component, or one for all.
  explicit PackedMatrices(const std::vector<std::vector<double>> &components);

  template <typename Number>
  void set_arguments(LaunchArguments<Number> &arguments) const;

private:
  int stride_;
  std::vector<double> doubles_;
  std::vector<float> floats_;
};

/// Cells with one element and one quadrature rule. Set-up code reads the plain tables; only kernels read the
/// compressed ones, which are derived from them.
struct CellGroup {
  CellGroup(GroupDescription &&description, const Layout &layout, const ConstraintTable &constraints,
            const GhostConstraintBuffer &buffer);

  int n_cells() const { return dofs.n_cells(); }
  const Geometry &get_geometry() const { return geometry.get(); }

  /// The arguments of a launch on all cells, without vectors and coefficients.
  template <typename Number>
  LaunchArguments<Number> make_arguments() const;

  std::size_t get_device_bytes() const;

  // Plain tables.
  CellOrder order;
  Element element;
  DofMap dofs;
  std::vector<TreeIndex> tree;

  // Kernel tables.
  CellColors colors;
  CellIndices indices;
  TrackedGeometry<Geometry> geometry;
  PackedMatrices matrices;
  MixedPrecisionArray points_and_weights;
};

} // namespace quadrille::detail
