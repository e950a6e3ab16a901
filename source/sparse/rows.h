// The product kernel that every format shares. It reads compressed rows as they are stored.
#pragma once

#include "lanes.h"

#include <quadrille/sparse/detail/atomic_update.h>
#include <quadrille/sparse/pattern.h>

namespace quadrille::detail::sparse {

template <typename N>
struct RowArguments {
  /// If there are segments, the kernel adds their products to y. If not, it sets y from the diagonal and the
  /// first head_length entries of each row.
  const Pattern::Segment *segments = nullptr;
  const int *offsets = nullptr, *columns = nullptr;
  int head_length = 0, block_size = 1, width = 1;
  /// The scalar column of the first entry of the vector.
  int first_column = 0;
  bool skip_diagonal = false, transpose_diagonal = false;
  /// y_row += gathered x_column, and y_column += scattered x_row.
  const N *gathered = nullptr, *scattered = nullptr;
  const N *diagonal = nullptr, *x = nullptr;
  N *y = nullptr;
  N alpha = 1, beta = 0;
};

/// A group of lanes processes one scalar row. Moves a value and 1 / width^2 of a 4-byte column index per
/// scalar entry. If `fixed_width` is 0, the width is a run-time argument.
template <typename N, int fixed_width, bool gathers, bool scatters>
struct RowKernel : RowArguments<N> {
  static constexpr int blocks_per_multiprocessor = sizeof(N) > 8 || scatters ? 8 : 12;
  // The number of loads in flight per thread, which hide the latency of device memory.
  static constexpr int depth = on_gpu ? 4 : 1;

  QUADRILLE_FUNCTION RowSums<N, 1> compute_partial_sums(int group, int lane, int shift) const {
    const RowArguments<N> &args = *this;
    const int b = fixed_width > 1 ? fixed_width : args.block_size,
              w = fixed_width > 0 ? fixed_width : args.width;
    const int item = b == 1 ? group : group / b, c = group - item * b, lanes = 1 << shift;
    int block_row = item, begin = 0, length = 0;
    if (args.segments != nullptr) {
      block_row = args.segments[item].row;
      begin = args.segments[item].begin;
      length = args.segments[item].end - begin;
    } else if (args.head_length > 0) {
      begin = args.offsets[item];
      length = args.offsets[item + 1] - begin;
      length = length < args.head_length ? length : args.head_length;
    }
    const int row = block_row * b + c, skipped = args.skip_diagonal ? row : -1;
    N sum = 0;
    if (args.diagonal != nullptr)
      for (int j = lane; j < b; j += lanes)
        sum += args.diagonal[args.transpose_diagonal ? (block_row * b + j) * b + c : row * b + j] *
               args.x[block_row * b + j];

    for (int first = lane; first < length * w; first += depth * lanes) {
      int column[depth], value_index[depth];
      N value[depth], x[depth];
      QUADRILLE_UNROLL
      for (int u = 0; u < depth; ++u) {
        const int i = first + u * lanes;
        const bool is_in_range = i < length * w;
        const int entry = is_in_range ? begin + i / w : begin;
        value_index[u] = w == 1 ? entry : (entry * w + c) * w + i % w;
        column[u] =
            is_in_range ? args.columns[entry] * b + (w == 1 ? c : i % w) - args.first_column : skipped;
        value[u] = gathers && is_in_range ? args.gathered[value_index[u]] : N(0);
      }
      QUADRILLE_UNROLL
      for (int u = 0; u < depth; ++u)
        x[u] = gathers && column[u] != skipped ? args.x[column[u]] : N(0);
      QUADRILLE_UNROLL
      for (int u = 0; u < depth; ++u)
        if (column[u] != skipped) {
          sum += value[u] * x[u];
          if constexpr (scatters)
            add_atomically(args.y + column[u], args.alpha * args.x[row] * args.scattered[value_index[u]]);
        }
    }
    return {gathers ? row : -1, {sum}};
  }

  QUADRILLE_FUNCTION void store_sums(const RowSums<N, 1> &total) const {
    if (scatters || this->segments != nullptr)
      add_atomically(this->y + total.row, this->alpha * total.sums[0]);
    else
      update_result(this->y[total.row], this->alpha * total.sums[0], this->beta);
  }
};

/// Launches RowKernel on `n` block rows or segments.
template <typename N>
void multiply_rows(const RowArguments<N> &arguments, std::int64_t n, int lanes) {
  const auto launch = [&](const auto &kernel) {
    launch_lane_kernel("quadrille: sparse rows", n * arguments.block_size, lanes, kernel);
  };
  if (arguments.scattered != nullptr && arguments.gathered != nullptr)
    launch(RowKernel<N, 1, true, true>{arguments});
  else if (arguments.scattered != nullptr)
    launch(RowKernel<N, 0, false, true>{arguments});
  else if (arguments.width == 1)
    launch(RowKernel<N, 1, true, false>{arguments});
  else if (arguments.width == 3)
    launch(RowKernel<N, 3, true, false>{arguments});
  else
    launch(RowKernel<N, 0, true, false>{arguments});
}

/// y = alpha D x + beta y on n scalar rows, where the diagonal D may be null.
template <typename T>
void multiply_diagonal(T alpha, const T *diagonal, int block_size, bool transpose, const T *x, T beta, T *y,
                       std::int64_t n) {
  RowArguments<KernelNumber<T>> arguments;
  arguments.block_size = block_size;
  arguments.transpose_diagonal = transpose;
  arguments.diagonal = cast_for_kernel(diagonal);
  arguments.x = cast_for_kernel(x);
  arguments.y = cast_for_kernel(y);
  arguments.alpha = alpha;
  arguments.beta = beta;
  multiply_rows(arguments, n / block_size, 1);
}

} // namespace quadrille::detail::sparse
