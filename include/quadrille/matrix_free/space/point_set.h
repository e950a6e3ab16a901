// The domain of a Coefficient.
#pragma once

#include <quadrille/base/communicator.h>

#include <span>

namespace quadrille::detail {

/// The quadrature points of a rank's cells, or of some of its faces. Below, a face counts as a cell.
class PointSet {
public:
  struct Arrangement {
    const Communicator &communicator;
    const std::vector<int> &cells; ///< The cell at each index of a table, or -1 for padding.
    int block, n_cells, points_per_cell, dim;
  };

  virtual ~PointSet() = default;
  virtual Arrangement get_arrangement() const = 0;
  /// Writes dim coordinates for each quadrature point of a cell.
  virtual void compute_positions(int cell, std::span<double> coordinates) const = 0;
  /// False once reinit() has replaced the space.
  virtual bool is_current() const = 0;
  /// The number of calls to update_geometry() of the space.
  virtual std::uint64_t get_geometry_version() const = 0;
};

} // namespace quadrille::detail
