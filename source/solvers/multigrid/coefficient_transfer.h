// Transfers cell coefficients from level to level, on the device.
#pragma once

#include "level.h"

namespace quadrille::detail::multigrid {

/// Each quadrature point represents a box as large as its weight, and a coarse point gets the mean over its
/// box. Unlike interpolation, that preserves a coefficient's integral and bounds. All is collective.
class CoefficientTransfer {
public:
  CoefficientTransfer(std::shared_ptr<const CellSpace> fine, const Level &coarse, const CellSources &sources);

  /// Returns new coefficients on the coarse space.
  Coefficients coarsen(const std::vector<Coefficient> &fine) const;

  /// A coarse interval overlaps `count` fine ones, starting at `first`.
  struct Overlap {
    int first, count;
  };

private:
  std::shared_ptr<const CellSpace> fine_, coarse_;
  /// For each coarse table index, the fine one; or, for a parent, the bitwise complement of its number.
  DeviceArray<int> source_cells_;
  /// The layout of one mean for each fine table index. It is null unless cells were merged.
  std::shared_ptr<const Layout> means_layout_;
  DeviceArray<int> children_; ///< Of each parent, as local indices of `means_layout_`.
  /// In one direction, for each coarse point and last for the whole cell: its overlap, and the fraction of it
  /// that each fine point covers.
  DeviceArray<Overlap> overlaps_;
  DeviceArray<double> fractions_;
};

} // namespace quadrille::detail::multigrid
