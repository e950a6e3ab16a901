#include <quadrille/blas/matrix.h>

#include "entrywise_functors.h"

#include <quadrille/blas/kernels.h>

#include <cstring>

namespace quadrille::detail::vector_kernels {
namespace {

/// A matrix of any type, as columns of bytes.
struct ByteColumns {
  std::uintptr_t first, length, pitch, count;

  template <typename T>
  explicit ByteColumns(MatrixSpan<T> a)
      : first(reinterpret_cast<std::uintptr_t>(a.data())), length(a.n_rows() * sizeof(T)),
        pitch(a.n_columns() > 1 ? a.get_leading_dimension() * sizeof(T) : length), count(a.n_columns()) {}

  bool is_contiguous() const { return length == pitch; }
  std::uintptr_t end() const { return first + (count - 1) * pitch + length; }
  bool has_same_entries(const ByteColumns &other) const {
    return first == other.first && pitch == other.pitch;
  }

  /// Two blocks of one matrix can interleave without sharing an entry, so this checks each column.
  bool overlaps(const ByteColumns &other) const {
    for (std::uintptr_t begin = first; begin < std::min(end(), other.end()) && other.first < end();
         begin += pitch) {
      const std::uintptr_t first_end = other.first + other.length;
      const std::uintptr_t skipped_columns = begin < first_end ? 0 : (begin - first_end) / other.pitch + 1;
      if (other.first + skipped_columns * other.pitch < begin + length)
        return true;
    }
    return false;
  }
};

template <typename T>
void require_compatible(const char *label, MatrixSpan<const T> in, MatrixSpan<T> out) {
  require(in.n_rows() == out.n_rows() && in.n_columns() == out.n_columns(), label, ": the matrices are ",
          in.n_rows(), " x ", in.n_columns(), " and ", out.n_rows(), " x ", out.n_columns(),
          ". Choose a submatrix with block().");
  require(in.empty() || ByteColumns(in).has_same_entries(ByteColumns(out)) ||
              !ByteColumns(in).overlaps(ByteColumns(out)),
          label, ": the output partly overlaps an input. Copy one of them first.");
}

void copy_columns([[maybe_unused]] const char *label, const std::byte *from, ByteColumns in, std::byte *to,
                  ByteColumns out, [[maybe_unused]] Stream stream) {
  if (in.is_contiguous() && out.is_contiguous()) {
    in.length *= in.count;
    in.count = 1;
  }
#if QUADRILLE_GPU
  stream = resolve_stream(stream);
  if (in.count > 1 && std::max(in.pitch, out.pitch) <= ExecutionSpace().cuda_device_prop().memPitch)
    return detail::check_cuda_status(
        cudaMemcpy2DAsync(to, out.pitch, from, in.pitch, in.length, in.count, cudaMemcpyDefault, stream),
        label);
#endif
  for (std::size_t j = 0; j < in.count; ++j) {
#if QUADRILLE_GPU
    detail::check_cuda_status(
        cudaMemcpyAsync(to + j * out.pitch, from + j * in.pitch, in.length, cudaMemcpyDefault, stream),
        label);
#else
    std::memcpy(to + j * out.pitch, from + j * in.pitch, in.length);
#endif
  }
}

/// The entries of a matrix with gaps between its columns, in column-major order.
template <typename T, Access access>
struct StridedOperand {
  using Value = KernelNumber<T>;
  ArrayOperand<T, access> entries;
  std::int64_t rows, gap;

  QUADRILLE_FUNCTION StridedOperand start() const { return *this; }
  QUADRILLE_FUNCTION Value load(std::int64_t i) const { return entries.load(i + i / rows * gap); }
  QUADRILLE_FUNCTION void store(std::int64_t i, const Value &value) const {
    entries.store(i + i / rows * gap, value);
  }
};

template <Access access, typename T>
StridedOperand<std::remove_const_t<T>, access> make_strided_operand(MatrixSpan<T> a) {
  return {make_array_operand<access>(Span(a.data(), 0)), a.n_rows(), a.get_leading_dimension() - a.n_rows()};
}

} // namespace

template <typename T>
void copy_matrix(const char *label, MatrixSpan<const T> from, MatrixSpan<T> to, Stream stream) {
  require_compatible(label, from, to);
  if (!from.empty() && from.data() != to.data())
    copy_columns(label, reinterpret_cast<const std::byte *>(from.data()), ByteColumns(from),
                 reinterpret_cast<std::byte *>(to.data()), ByteColumns(to), stream);
}

template <typename T>
void multiply_entries(MatrixSpan<const T> a, MatrixSpan<const T> b, MatrixSpan<T> c, Stream stream) {
  constexpr const char *label = "multiply_entries";
  require_compatible(label, a, c);
  require_compatible(label, b, c);
  const auto multiply = [&](std::int64_t column, std::int64_t n) {
    const auto get_span = [&](auto matrix) {
      return Span(matrix.data() + column * matrix.get_leading_dimension(), n);
    };
    launch_transform(label, stream, n, Product(), blas::reads(get_span(a)), blas::reads(get_span(b)),
                     blas::writes(get_span(c)));
  };
  if (c.empty())
    return;
  if (ByteColumns(a).is_contiguous() && ByteColumns(b).is_contiguous() && ByteColumns(c).is_contiguous())
    multiply(0, c.n_rows() * c.n_columns());
  else if constexpr (on_gpu)
    launch_transform(label, stream, c.n_rows() * c.n_columns(), Product(),
                     make_strided_operand<Access::read>(a), make_strided_operand<Access::read>(b),
                     make_strided_operand<Access::write>(c));
  else
    for (std::int64_t j = 0; j < c.n_columns(); ++j)
      multiply(j, c.n_rows());
}

#define INSTANTIATE(T)                                                                                       \
  template void copy_matrix(const char *, MatrixSpan<const T>, MatrixSpan<T>, Stream);                       \
  template void multiply_entries(MatrixSpan<const T>, MatrixSpan<const T>, MatrixSpan<T>, Stream)
INSTANTIATE(float);
INSTANTIATE(double);
#ifndef QUADRILLE_NO_COMPLEX
INSTANTIATE(std::complex<float>);
INSTANTIATE(std::complex<double>);
#endif
INSTANTIATE(int);

} // namespace quadrille::detail::vector_kernels
