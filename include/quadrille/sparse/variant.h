/// @file
/// The implementations of the sparse matrix-vector product.
#pragma once

#include <string>

namespace quadrille {

/// A kernel of the sparse matrix-vector product.
/// @ingroup sparse
enum class Kernel {
  rows,          ///< Reads the matrix as it is stored.
  packed,        ///< Reads a copy with interleaved rows and 16-bit columns.
  packed_float,  ///< Reads a packed copy that is rounded to float. Vectors and sums stay double.
  tiles,         ///< Reads scalar rows as they are stored, with equal work per GPU thread block.
  cusparse,      ///< cuSPARSE's first algorithm for CSR, or that for blocks.
  cusparse_alg2, ///< cuSPARSE's second algorithm for CSR.
};

/// A kernel and its launch parameter. See SparseMatrix::variants().
/// @ingroup sparse
struct Variant {
  /// The kernel.
  Kernel kernel = Kernel::rows;

  /// The number of threads per row in Kernel::rows, Kernel::packed and Kernel::packed_float: 1, 2, 4, 8, 16
  /// or 32.
  int lanes = 1;

  /// Compares two variants.
  /// @param other The other variant.
  /// @return Whether the kernels and the numbers of lanes are equal.
  bool operator==(const Variant &other) const = default;
  /// @return A name such as "rows/8" or "cusparse".
  std::string name() const;
};

/// Whether a product may read values that are rounded to float.
/// @ingroup sparse
enum class Rounding {
  none,    ///< Values keep their precision.
  to_float ///< Kernel::packed_float is allowed.
};

/// The result of SparseMatrix::tune() for one variant.
/// @ingroup sparse
struct Timing {
  /// The variant.
  Variant variant;
  /// The time of one product on the slowest rank.
  double seconds;
  /// The difference from the product of the default variant, relative to it, in the l1 norm.
  double difference;
};

} // namespace quadrille
