/// @file
/// Repeated assembly from a fixed list of coordinates (COO format).
#pragma once

#include <quadrille/base/ghost_exchange.h>
#include <quadrille/sparse/matrix.h>

#include <optional>

namespace quadrille {

/// Sums lists of values into matrices that share one pattern. The coordinates are analyzed once.
/// @tparam T float, double or std::complex of either.
/// @ingroup sparse
template <typename T>
class CooAssembly {
public:
  /// Locates the coordinates in the pattern. Collective.
  /// @param pattern The pattern of the matrices.
  /// @param coordinates Global indices. They may repeat, and may lie in other ranks' rows.
  /// @throws Error if a coordinate is outside the pattern, or if a rank would have more than 2³¹ - 1 values.
  CooAssembly(std::shared_ptr<const Pattern> pattern, const Coordinates &coordinates);

  /// Replaces the values of a matrix. Collective.
  /// @param matrix A matrix with the pattern passed to the constructor.
  /// @param values One value per coordinate.
  /// @throws Error if `matrix` has another pattern, if `values` has the wrong size, or if the format cannot
  ///   represent the result.
  void set_values(SparseMatrix<T> &matrix, const DeviceArray<T> &values);

  /// Adds values inside SparseMatrix::assemble(). Collective.
  /// @param matrix The view that SparseMatrix::assemble() passes to its function.
  /// @param values One value per coordinate, in device memory.
  /// @throws Error if the view has another pattern or value layout.
  void add_values(const MatrixView<T> &matrix, const T *values);

private:
  std::shared_ptr<const Pattern> pattern_;
  /// For each coordinate: if non-negative, an index into the matrix values; otherwise -1 minus an index into
  /// off_rank_values_.
  DeviceArray<int> value_indices_;
  /// Values for other ranks' rows. They are the ghost entries of a vector whose entries are the matrix
  /// values.
  DeviceArray<T> off_rank_values_;
  std::optional<GhostExchange<T>> exchange_;
};

} // namespace quadrille
