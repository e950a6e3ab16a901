/// @file
/// The sparsity pattern of a matrix, and its partition over the ranks.
#pragma once

#include <quadrille/base/device_array.h>
#include <quadrille/sparse/triplets.h>
#include <quadrille/sparse/view.h>

#include <memory>

namespace quadrille {

/// Names a format.
/// @param format The format.
/// @return The name of the enumerator, such as "csr" or "block_msr".
/// @ingroup sparse
const char *name(Format format);

/// The size of a matrix, and the partitions of its rows and columns. Ghost indices of the layouts are
/// ignored.
/// @ingroup sparse
struct MatrixShape {
  /// The partition of the rows.
  std::shared_ptr<const Layout> rows;
  /// The partition of the columns.
  std::shared_ptr<const Layout> columns;

  /// Partitions rows and columns evenly, in whole blocks. Collective.
  /// @param m,n The global numbers of rows and columns.
  /// @param communicator The ranks; by default, the calling process alone.
  /// @param block_size The number of consecutive rows or columns that stay on one rank.
  /// @return The shape.
  /// @throws Error if `block_size` is not positive, or does not divide `m` and `n`.
  static MatrixShape even(GlobalIndex m, GlobalIndex n, const Communicator &communicator = {},
                          int block_size = 1);
};

/// An immutable sparsity pattern in one format, which matrices share.
/// @ingroup sparse
class Pattern {
public:
  /// A contiguous range of entries of one row.
  struct Segment {
    int row;   ///< The local block row.
    int begin; ///< The index of the first entry.
    int end;   ///< The index past the last entry.
  };

  /// Creates the union of all ranks' coordinates. Collective.
  /// @param format The storage format.
  /// @param shape The row and column partitions.
  /// @param coordinates This rank's contribution. It may include other ranks' rows.
  /// @param block_size The number of rows of a block. Formats without blocks ignore it.
  /// @throws Error if a coordinate is outside `shape`; if the row and column partitions differ and `format`
  ///   is not Format::csr; if `block_size` is not positive or does not divide each rank's number of rows; or
  ///   if a rank would have more than 2³¹ - 1 values.
  Pattern(Format format, const MatrixShape &shape, const Coordinates &coordinates, int block_size);

  /// @return The partitions. The column layout has the ghost indices that a product needs.
  const MatrixShape &shape() const { return shape_; }
  /// @return The ranks over which the pattern is distributed.
  const Communicator &get_communicator() const { return shape_.rows->get_communicator(); }
  /// @return Whether the row and column partitions match, so that each rank owns its part of the diagonal.
  bool is_square() const { return shape_.rows->has_same_partition(*shape_.columns); }
  /// @return The sizes and the device arrays, for kernels.
  const PatternView &view() const { return view_; }

  /// @return The mean number of entries with locally owned columns in a block row, over all ranks.
  double get_mean_row_length() const { return mean_row_length_; }

  /// @return The maximum length of a row's head: the entries with locally owned columns that one group of
  ///   threads multiplies. The remaining ones are the row's tail.
  int get_head_length() const { return head_length_; }
  /// The upper bound of get_head_length().
  static constexpr int max_head_length = 2000;
  /// @return The tails of long rows, split into segments so that many threads share such a row.
  const DeviceArray<Segment> &get_tails() const { return tails_; }
  /// @return The entries with ghost columns, split into segments.
  const DeviceArray<Segment> &get_ghost_segments() const { return ghost_segments_; }

  /// @return The device memory of the pattern on this rank, in bytes.
  std::size_t device_bytes() const;

private:
  MatrixShape shape_;
  PatternView view_{};
  double mean_row_length_ = 0;
  int head_length_ = 0;
  DeviceArray<int> offsets_, ghost_offsets_, columns_, edge_rows_;
  DeviceArray<GlobalIndex> ghosts_;
  DeviceArray<Segment> tails_, ghost_segments_;
};

namespace detail {
/// Throws if `n_values` exceeds the 2^31 - 1 values that one rank can index.
void require_indexable(std::int64_t n_values);
} // namespace detail

} // namespace quadrille
