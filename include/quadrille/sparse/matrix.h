/// @file
/// Distributed sparse matrices in device memory.
#pragma once

#include <quadrille/blas/vector.h>
#include <quadrille/sparse/pattern.h>
#include <quadrille/sparse/variant.h>

#include <functional>

namespace quadrille {

/// Options of SparseMatrix::apply(). Combine them with `|`.
/// @ingroup sparse
enum class Multiply : unsigned {
  /// No option.
  plain = 0,
  /// Multiplies by the transpose, without conjugation.
  transpose = 1,
  /// Omits the diagonal; in a block format, the whole diagonal blocks.
  exclude_diagonal = 2,

  /// Skips the ghost exchange and reads the ghost entries of x, which must come from
  /// SparseMatrix::initialize_dof_vector().
  ghosts_are_current = 4
};

/// Combines options.
/// @param a,b The options.
/// @return Their union.
/// @ingroup sparse
constexpr Multiply operator|(Multiply a, Multiply b) { return Multiply(unsigned(a) | unsigned(b)); }

/// Tests for an option.
/// @param options A combination of options.
/// @param option The option to test for.
/// @return Whether `options` includes it.
/// @ingroup sparse
constexpr bool has_option(Multiply options, Multiply option) {
  return (unsigned(options) & unsigned(option)) != 0;
}

namespace detail::sparse {
template <typename T>
class SparseProduct;
} // namespace detail::sparse

/// A sparse matrix of any Format, distributed over the ranks by rows. One matrix cannot run several products
/// concurrently.
/// @tparam T float, double or std::complex of either.
/// @ingroup sparse
template <typename T>
class SparseMatrix {
public:
  /// The type of an entry.
  using value_type = T;
  /// The type of m() and n().
  using size_type = std::size_t;
  /// A host function that launches kernels on the arrays of a matrix.
  using ViewFunction = std::function<void(const MatrixView<T> &)>;

  /// Creates a zero matrix. Collective.
  /// @param pattern The format and the sparsity pattern, which other matrices may share.
  explicit SparseMatrix(std::shared_ptr<const Pattern> pattern);

  /// Creates the sum of all ranks' triplets. Collective.
  /// @param format The storage format.
  /// @param shape The row and column partitions.
  /// @param triplets This rank's contribution. It may include other ranks' rows.
  /// @param block_size The number of rows of a block. Formats without blocks ignore it.
  /// @throws Error if the Pattern constructor does, or if the format cannot represent the values.
  SparseMatrix(Format format, const MatrixShape &shape, const Triplets<T> &triplets, int block_size = 1);
  /// Takes over the arrays of another matrix.
  SparseMatrix(SparseMatrix &&) noexcept;

  /// Takes over the arrays of another matrix, and increases get_version().
  /// @return `*this`.
  SparseMatrix &operator=(SparseMatrix &&) noexcept;
  ~SparseMatrix();

  /// @return The global number of rows.
  size_type m() const { return shape().rows->size(); }
  /// @return The global number of columns.
  size_type n() const { return shape().columns->size(); }
  /// @return The row and column partitions.
  const MatrixShape &shape() const { return pattern_->shape(); }
  /// @return The format and the sparsity pattern.
  const std::shared_ptr<const Pattern> &pattern() const { return pattern_; }
  /// @return This rank's values in device memory, in the order that PatternView describes.
  const T *get_values() const { return values_.data(); }
  /// @return The device memory of the pattern, the values and the product on this rank, in bytes.
  std::size_t device_bytes() const;
  /// @return A counter that increases whenever the values may have changed.
  std::uint64_t get_version() const { return version_.count; }

  /// Copies the matrix to the host.
  /// @return The stored entries of the locally owned rows, with global indices.
  Triplets<T> to_host() const;

  /// Gives a vector the column layout, as x in y = A x needs. For a square matrix it also serves as y.
  /// @param x The vector, which is set to zero.
  void initialize_dof_vector(Vector<T> &x) const { x.reinit(shape().columns); }

  /// Gives a vector the row layout, as y in y = A x needs.
  /// @param y The vector, which is set to zero.
  void initialize_range_vector(Vector<T> &y) const { y.reinit(shape().rows); }

  /// Computes y = alpha A x + beta y. The vectors may have any ghost entries. Collective.
  /// @param alpha The factor of the product.
  /// @param x The input.
  /// @param beta The factor of `y`. If it is 0, `y` is not read.
  /// @param y The result.
  /// @param options Modifications of the product.
  /// @throws Error if a vector does not have the partition of the matrix, if the two overlap, or if wrapped
  ///   memory is not aligned to `sizeof(T)`; with Multiply::exclude_diagonal, if the row and column
  ///   partitions differ; with Multiply::ghosts_are_current, if `x` does not come from
  ///   initialize_dof_vector().
  void apply(T alpha, const Vector<T> &x, T beta, Vector<T> &y, Multiply options = Multiply::plain) const;

  /// Computes y = A x. Collective.
  /// @param y The result.
  /// @param x The input.
  /// @throws Error if apply() does.
  void vmult(Vector<T> &y, const Vector<T> &x) const { apply(1, x, 0, y); }

  /// Computes y += A x. Collective.
  /// @param y The result.
  /// @param x The input.
  /// @throws Error if apply() does.
  void vmult_add(Vector<T> &y, const Vector<T> &x) const { apply(1, x, 1, y); }

  /// Computes y = Aᵀ x. Collective.
  /// @param y The result.
  /// @param x The input.
  /// @throws Error if apply() does.
  void Tvmult(Vector<T> &y, const Vector<T> &x) const { apply(1, x, 0, y, Multiply::transpose); }

  /// Computes y += Aᵀ x. Collective.
  /// @param y The result.
  /// @param x The input.
  /// @throws Error if apply() does.
  void Tvmult_add(Vector<T> &y, const Vector<T> &x) const { apply(1, x, 1, y, Multiply::transpose); }

  /// Gives a function write access to the device arrays. Then waits for its kernels, and refreshes the copy
  /// that the product variant may hold. Collective.
  /// @param function Launches kernels on the view, which is valid only during the call.
  /// @throws Error if a kernel added an entry outside the pattern.
  void borrow(const ViewFunction &function);

  /// Sets the matrix to zero and fills it as borrow() does. In the view, every scalar entry has a separate
  /// value. Collective.
  /// @param function Launches kernels on the view, which is valid only during the call.
  /// @throws Error if a kernel added an entry outside the pattern; or, leaving the matrix unchanged, if
  ///   entries that the format stores as one value differ by more than rounding.
  void assemble(const ViewFunction &function);

  /// Lists the product variants that suit the format and the row lengths.
  /// @param rounding Whether to include those that round the values to float.
  /// @return The variants, the default first.
  std::vector<Variant> variants(Rounding rounding = Rounding::none) const;
  /// @return The variant that products use.
  Variant get_variant() const;

  /// Selects the variant of later products. Collective.
  /// @param variant The variant, usually from variants().
  /// @throws Error if this matrix does not support its kernel or its number of lanes.
  void use(Variant variant);

  /// Times all variants() and selects the fastest. Collective.
  /// @param rounding Whether to include variants that round the values to float. Those whose result differs
  ///   by more than rounding are dropped.
  /// @return The timings, the fastest first.
  /// @throws Error if another variant disagrees with the default, as it does if a value is not finite.
  std::vector<Timing> tune(Rounding rounding = Rounding::none);

private:
  /// Assignment of another matrix counts as a change.
  struct Version {
    Version() = default;
    Version(const Version &) = default;
    Version &operator=(const Version & /*other*/) noexcept { // NOLINT(bugprone-unhandled-self-assignment)
      ++count;
      return *this;
    }
    std::uint64_t count = 0;
  };

  void call_with_view(const PatternView &view, T *values, const ViewFunction &function);

  std::shared_ptr<const Pattern> pattern_;
  DeviceArray<T> values_;
  DeviceArray<detail::MissingEntry> missing_;
  std::unique_ptr<detail::sparse::SparseProduct<T>> product_;
  Version version_;
};

/// A SparseMatrix whose format is part of its type.
/// @tparam storage_format The format.
/// @tparam T float, double or std::complex of either.
/// @ingroup sparse
template <Format storage_format, typename T>
class MatrixAs : public SparseMatrix<T> {
public:
  /// The storage format.
  static constexpr Format format = storage_format;

  /// Creates a zero matrix. Collective.
  /// @param pattern The sparsity pattern, which other matrices may share.
  /// @throws Error if `pattern` has another format.
  explicit MatrixAs(const std::shared_ptr<const Pattern> &pattern) : SparseMatrix<T>(pattern) {
    require(pattern->view().format == format, "a matrix in the format ", name(format),
            " cannot take a pattern in the format ", name(pattern->view().format), ".");
  }

  /// Creates a zero matrix with a new pattern. Collective.
  /// @param shape The row and column partitions.
  /// @param coordinates The entries of the pattern. They may include other ranks' rows.
  /// @param block_size The number of rows of a block. Formats without blocks ignore it.
  /// @throws Error if the Pattern constructor does.
  MatrixAs(const MatrixShape &shape, const Coordinates &coordinates, int block_size = 1)
      : SparseMatrix<T>(std::make_shared<Pattern>(format, shape, coordinates, block_size)) {}

  /// Creates the sum of all ranks' triplets. Collective.
  /// @param shape The row and column partitions.
  /// @param triplets This rank's contribution. It may include other ranks' rows.
  /// @param block_size The number of rows of a block. Formats without blocks ignore it.
  /// @throws Error if the Pattern constructor does, or if the format cannot represent the values.
  MatrixAs(const MatrixShape &shape, const Triplets<T> &triplets, int block_size = 1)
      : SparseMatrix<T>(format, shape, triplets, block_size) {}

  /// Creates a matrix on the calling process alone.
  /// @param triplets The size and the entries.
  /// @param block_size The number of rows of a block. Formats without blocks ignore it.
  /// @throws Error if the Pattern constructor does, or if the format cannot represent the values.
  explicit MatrixAs(const Triplets<T> &triplets, int block_size = 1)
      : MatrixAs(MatrixShape::even(triplets.m, triplets.n), triplets, block_size) {}

  /// Converts from any format, through the host. Collective.
  /// @param other The matrix to convert.
  /// @param block_size The number of rows of a block. Formats without blocks ignore it.
  /// @throws Error if the Pattern constructor does, or if the format cannot represent the values.
  explicit MatrixAs(const SparseMatrix<T> &other, int block_size = 1)
      : MatrixAs(other.shape(), other.to_host(), block_size) {}
};

/// A matrix in Format::csr.
/// @tparam T The number type.
/// @ingroup sparse
template <typename T>
using Csr = MatrixAs<Format::csr, T>;

/// A matrix in Format::msr.
/// @tparam T The number type.
/// @ingroup sparse
template <typename T>
using Msr = MatrixAs<Format::msr, T>;

/// A matrix in Format::block_diagonal_msr.
/// @tparam T The number type.
/// @ingroup sparse
template <typename T>
using BlockDiagonalMsr = MatrixAs<Format::block_diagonal_msr, T>;

/// A matrix in Format::block_msr.
/// @tparam T The number type.
/// @ingroup sparse
template <typename T>
using BlockMsr = MatrixAs<Format::block_msr, T>;

/// A matrix in Format::edge.
/// @tparam T The number type.
/// @ingroup sparse
template <typename T>
using EdgeMatrix = MatrixAs<Format::edge, T>;

/// A matrix in Format::symmetric_edge.
/// @tparam T The number type.
/// @ingroup sparse
template <typename T>
using SymmetricEdgeMatrix = MatrixAs<Format::symmetric_edge, T>;

} // namespace quadrille
