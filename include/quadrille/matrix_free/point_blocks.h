/// @file
/// The entries of an operator that couple the components at one node.
#pragma once

#include <quadrille/matrix_free/operator.h>

namespace quadrille {

/// A block-diagonal matrix with a small dense block for each node. Constrained rows and columns are those of
/// the identity. The first use after a change of the coefficients or the geometry recomputes it.
/// @tparam Number `double` or `float`.
/// @ingroup operators
template <typename Number = double>
class PointBlockDiagonal {
public:
  /// Computes the exact blocks. Collective.
  /// @param A A linear operator of a point-wise physics.
  /// @throws Error for any other, or unless the space has at most 8 components, all of one degree.
  explicit PointBlockDiagonal(const Operator<Number> &A);

  /// Inverts each block. Collective.
  /// @return The inverse, which is a preconditioner.
  /// @throws Error if a block is singular.
  PointBlockDiagonal inverse() const;

  /// Multiplies by the blocks. Collective.
  /// @param dst The result.
  /// @param src The input.
  /// @throws Error if the vectors overlap or do not have the operator's layout, or after Space::reinit().
  void vmult(Vector<Number> &dst, const Vector<Number> &src) const;

private:
  struct Blocks {
    /// At [s][row]: the entry in the column of the component that comes s after the row's, cyclically.
    DeviceArray<Number> entries;
    /// For s > 0, that column, or no_dof.
    std::shared_ptr<const DeviceArray<int>> columns;
  };

  PointBlockDiagonal(detail::OperatorTracker tracker, Blocks blocks, bool is_inverse)
      : tracker_(std::move(tracker)), blocks_(std::move(blocks)), is_inverse_(is_inverse) {}

  static Blocks compute_blocks(const Operator<double> &A);
  Blocks invert_blocks(const Blocks &blocks) const;
  void refresh() const;

  mutable detail::OperatorTracker tracker_;
  mutable Blocks blocks_;
  bool is_inverse_ = false;
};

} // namespace quadrille
