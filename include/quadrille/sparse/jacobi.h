/// @file
/// The Jacobi and block Jacobi preconditioners of a sparse matrix.
#pragma once

#include <quadrille/sparse/matrix.h>

namespace quadrille {

/// The inverse of the block diagonal D of a matrix. It does not follow later changes of the matrix.
/// @tparam T float, double or std::complex of either.
/// @ingroup sparse
template <typename T>
class BlockJacobi {
public:
  /// Inverts the diagonal blocks. Collective.
  /// @param matrix A square matrix of any format.
  /// @param block_size The number of rows of a block, independent of the format's. 1 gives point Jacobi.
  /// @throws Error if the row and column partitions differ, if `block_size` is not positive or does not
  ///   divide each rank's number of rows, or if a block is singular.
  explicit BlockJacobi(const SparseMatrix<T> &matrix, int block_size = 1);

  /// Computes y = D⁻¹ x. Collective.
  /// @param y The result.
  /// @param x The input.
  /// @throws Error if a vector does not have the partition of the matrix, if the two overlap, or if wrapped
  ///   memory is not aligned to `sizeof(T)`.
  void vmult(Vector<T> &y, const Vector<T> &x) const { inverse_.vmult(y, x); }

  /// Computes y = D⁻ᵀ x. Collective.
  /// @param y The result.
  /// @param x The input.
  /// @throws Error if a vector does not have the partition of the matrix, if the two overlap, or if wrapped
  ///   memory is not aligned to `sizeof(T)`.
  void Tvmult(Vector<T> &y, const Vector<T> &x) const { inverse_.Tvmult(y, x); }

private:
  BlockMsr<T> inverse_;
};

} // namespace quadrille
