/// @file
/// Copies and entry-wise products of dense column-major matrices.
#pragma once

#include <quadrille/base/error.h>
#include <quadrille/blas/number.h>
#include <quadrille/blas/stream.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace quadrille::blas {

/// A non-owning view of a column-major matrix in host or device memory. Entry (i, j) is `data()[i + j *
/// get_leading_dimension()]`.
/// @tparam T float, double, std::complex of either, or int; const if the entries are only read.
/// @ingroup vectors
template <typename T>
class MatrixSpan {
public:
  /// Views a matrix with a given column stride.
  /// @tparam U `T`, or a complex type with the same representation.
  /// @param data The entry (0, 0).
  /// @param rows,columns The shape.
  /// @param leading_dimension The distance between the starts of two columns, in entries.
  /// @throws Error if a size is negative or exceeds the address space, if `leading_dimension < rows`, or if
  ///   `data` is null and the matrix is not empty.
  template <LayoutCompatible<T> U>
  MatrixSpan(U *data, std::int64_t rows, std::int64_t columns, std::int64_t leading_dimension)
      : data_(reinterpret_cast<T *>(data)), rows_(rows), columns_(columns),
        leading_dimension_(leading_dimension) {
    require(rows >= 0 && columns >= 0, "a matrix cannot be ", rows, " x ", columns, ".");
    require(leading_dimension_ >= rows, "the leading dimension ", leading_dimension_, " is less than the ",
            rows, " rows. It is the distance between the starts of two columns, in entries.");
    require(leading_dimension_ <= max_entries / std::max<std::int64_t>(columns, 1), columns, " columns, ",
            leading_dimension_, " entries apart, exceed the address space.");
    require(data != nullptr || empty(), "a null pointer cannot hold ", rows, " x ", columns, " entries.");
  }

  /// Views a contiguous matrix.
  /// @tparam U `T`, or a complex type with the same representation.
  /// @param data The entry (0, 0).
  /// @param rows,columns The shape.
  /// @throws Error if a size is negative or exceeds the address space, or if `data` is null and the matrix is
  ///   not empty.
  template <LayoutCompatible<T> U>
  MatrixSpan(U *data, std::int64_t rows, std::int64_t columns) : MatrixSpan(data, rows, columns, rows) {}

  /// Selects a submatrix.
  /// @param row,column The indices of its first entry, from 0.
  /// @param rows,columns Its shape.
  /// @return A view of the submatrix.
  /// @throws Error if the submatrix is out of range.
  MatrixSpan block(std::int64_t row, std::int64_t column, std::int64_t rows, std::int64_t columns) const {
    require(std::min({row, column, rows, columns}) >= 0 && rows <= rows_ - row &&
                columns <= columns_ - column,
            "a ", rows, " x ", columns, " block at (", row, ", ", column, ") is out of range of a ", rows_,
            " x ", columns_, " matrix. Rows and columns count from 0.");
    return {rows == 0 || columns == 0 ? data_ : data_ + row + column * leading_dimension_, rows, columns,
            leading_dimension_};
  }

  /// @return The address of entry (0, 0).
  T *data() const { return data_; }
  /// @return The number of rows.
  std::int64_t n_rows() const { return rows_; }
  /// @return The number of columns.
  std::int64_t n_columns() const { return columns_; }
  /// @return The distance between the starts of two columns, in entries.
  std::int64_t get_leading_dimension() const { return leading_dimension_; }
  /// @return Whether the matrix has no entries.
  bool empty() const { return rows_ == 0 || columns_ == 0; }
  /// @return A read-only view of the matrix.
  MatrixSpan<const T> as_const() const { return {data_, rows_, columns_, leading_dimension_}; }

private:
  static constexpr std::int64_t max_entries = std::numeric_limits<std::int64_t>::max() / sizeof(T);

  T *data_;
  std::int64_t rows_, columns_, leading_dimension_;
};

/// @cond
template <typename U, typename... Sizes>
MatrixSpan(U *, Sizes...) -> MatrixSpan<StandardNumber<U>>;
/// @endcond

} // namespace quadrille::blas

namespace quadrille::detail::vector_kernels {
using blas::MatrixSpan;
using blas::Stream;

/// Instantiated for float, double, their std::complex, and int.
template <typename T>
void copy_matrix(const char *label, MatrixSpan<const T> from, MatrixSpan<T> to, Stream stream);
template <typename T>
void multiply_entries(MatrixSpan<const T> a, MatrixSpan<const T> b, MatrixSpan<T> c, Stream stream);
} // namespace quadrille::detail::vector_kernels

namespace quadrille::blas {

/// Starts a copy from the host to the device. Waits only if the host memory is pageable, not if it is pinned.
/// @tparam From `T`, possibly const.
/// @tparam T The entry type.
/// @param host The source. Do not modify it until the stream has completed the copy.
/// @param device The destination.
/// @param stream The stream of the copy.
/// @throws Error if the shapes differ, or if the output partly overlaps an input.
/// @ingroup vectors
template <typename From, typename T>
void set_matrix_async(MatrixSpan<From> host, MatrixSpan<T> device, Stream stream) {
  detail::vector_kernels::copy_matrix("set_matrix", host.as_const(), device, stream);
}

/// Starts a copy from the device to the host. Waits only if the host memory is pageable, not if it is pinned.
/// @tparam From `T`, possibly const.
/// @tparam T The entry type.
/// @param device The source.
/// @param host The destination. Do not access it until the stream has completed the copy.
/// @param stream The stream of the copy.
/// @throws Error if the shapes differ, or if the output partly overlaps an input.
/// @ingroup vectors
template <typename From, typename T>
void get_matrix_async(MatrixSpan<From> device, MatrixSpan<T> host, Stream stream) {
  detail::vector_kernels::copy_matrix("get_matrix", device.as_const(), host, stream);
}

/// Copies a matrix from the host to the device, and waits for the stream.
/// @tparam From `T`, possibly const.
/// @tparam T The entry type.
/// @param host The source.
/// @param device The destination.
/// @param stream The stream of the copy.
/// @throws Error if the shapes differ, or if the output partly overlaps an input.
/// @ingroup vectors
template <typename From, typename T>
void set_matrix(MatrixSpan<From> host, MatrixSpan<T> device, Stream stream = nullptr) {
  set_matrix_async(host, device, stream);
  synchronize(stream);
}

/// Copies a matrix from the device to the host, and waits for the stream.
/// @tparam From `T`, possibly const.
/// @tparam T The entry type.
/// @param device The source.
/// @param host The destination.
/// @param stream The stream of the copy.
/// @throws Error if the shapes differ, or if the output partly overlaps an input.
/// @ingroup vectors
template <typename From, typename T>
void get_matrix(MatrixSpan<From> device, MatrixSpan<T> host, Stream stream = nullptr) {
  get_matrix_async(device, host, stream);
  synchronize(stream);
}

/// Copies a matrix within device memory. With MatrixSpan::block(), it extracts or inserts a submatrix. Does
/// not wait.
/// @tparam From `T`, possibly const.
/// @tparam T The entry type.
/// @param from The source.
/// @param to The destination.
/// @param stream The stream of the copy.
/// @throws Error if the shapes differ, or if the output partly overlaps an input.
/// @ingroup vectors
template <typename From, typename T>
void copy_matrix(MatrixSpan<From> from, MatrixSpan<T> to, Stream stream = nullptr) {
  detail::vector_kernels::copy_matrix("copy_matrix", from.as_const(), to, stream);
}

/// Computes c_ij = a_ij b_ij on the device. Does not wait.
/// @tparam A,B `T`, possibly const.
/// @tparam T The entry type.
/// @param a,b The factors.
/// @param c The product. It may be `a` or `b`.
/// @param stream The stream of the kernel.
/// @throws Error if the shapes differ, or if the output partly overlaps an input.
/// @ingroup vectors
template <typename A, typename B, typename T>
void multiply_entries(MatrixSpan<A> a, MatrixSpan<B> b, MatrixSpan<T> c, Stream stream = nullptr) {
  detail::vector_kernels::multiply_entries(a.as_const(), b.as_const(), c, stream);
}

} // namespace quadrille::blas
