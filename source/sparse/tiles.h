// The product of scalar compressed rows on a GPU, in tiles of whole rows with about equally many entries.
//
// Threads first multiply the entries of a tile regardless of their rows, which coalesces the loads and
// balances the work. They then sum the rows from shared memory.
#pragma once

#include "lanes.h"
#include "product.h"

#include <quadrille/base/launch_bounds.h>

namespace quadrille::detail::sparse {

constexpr int tile_entries = 2048, tile_threads = 512, tile_alignment = 16;
static_assert(Pattern::max_head_length + tile_alignment <= tile_entries);
template <typename N>
constexpr int tile_resident_blocks =
    clamp_resident_blocks(sizeof(N) > 8 ? 2 : 4, tile_threads, tile_entries * sizeof(N));

/// Moves a value and a 4-byte column index per entry. `row` is the first row of a tile, and a sentinel tile
/// follows the last.
template <typename N>
__global__ void __launch_bounds__(tile_threads, tile_resident_blocks<N>)
    tile_kernel(const Pattern::Segment *tiles, const int *offsets, const int *columns, const N *values,
                const N *diagonal, N alpha, const N *x, N beta, N *y) {
  constexpr int depth = tile_entries / tile_threads;
  __shared__ __align__(16) char scratch[tile_entries * sizeof(N)];
  N *products = reinterpret_cast<N *>(scratch);
  const Pattern::Segment tile = tiles[blockIdx.x];
  const int n_rows = tiles[blockIdx.x + 1].row - tile.row, n_entries = tile.end - tile.begin,
            thread = threadIdx.x;

  int column[depth];
  N value[depth];
  QUADRILLE_UNROLL
  for (int u = 0; u < depth; ++u) {
    const int k = thread + u * tile_threads;
    column[u] = k < n_entries ? load_streaming(columns + tile.begin + k) : -1;
    value[u] = k < n_entries ? load_streaming(values + tile.begin + k) : N(0);
  }
  const int shift = min(5, 31 - __clz(max(1, tile_threads / n_rows))), lanes = 1 << shift,
            lane = thread & (lanes - 1);
  int row = thread >> shift, begin = 0, end = 0;
  const auto read_row = [&] {
    begin = row < n_rows ? offsets[tile.row + row] - tile.begin : 0;
    end = row < n_rows ? min(offsets[tile.row + row + 1] - tile.begin, n_entries) : 0;
  };
  read_row();
  QUADRILLE_UNROLL
  for (int u = 0; u < depth; ++u)
    value[u] *= column[u] >= 0 ? x[column[u]] : N(0);
  QUADRILLE_UNROLL
  for (int u = 0; u < depth; ++u)
    products[thread + u * tile_threads] = value[u];
  __syncthreads();

  // The loop repeats only if each row has one lane, so the lanes of a row never diverge.
  do {
    N sum = diagonal != nullptr && lane == 0 && row < n_rows ? diagonal[tile.row + row] * x[tile.row + row]
                                                             : N(0);
    for (int k = begin + lane; k < end; k += lanes)
      sum += products[k];
    sum = reduce_lanes(sum, lanes);
    if (lane == 0 && row < n_rows)
      update_result(y[tile.row + row], alpha * sum, beta);
    row += tile_threads;
    read_row();
  } while (row < n_rows);
}

template <typename T>
class TiledRows : public ProductKernel<T> {
public:
  TiledRows(const Pattern &pattern, const T *values) : view_(pattern.view()), values_(values) {
    std::vector<int> offsets(view_.n_rows + 1);
    download(offsets.data(), view_.offsets, offsets.size());
    std::vector<Pattern::Segment> tiles;
    for (int row = 0; row < view_.n_rows; ++row) {
      const int begin = offsets[row],
                end = begin + std::min(offsets[row + 1] - begin, pattern.get_head_length());
      // A row with a tail ends its tile, because the entries of a tile are contiguous.
      if (tiles.empty() || tiles.back().end != begin || end - tiles.back().begin > tile_entries ||
          row - tiles.back().row == tile_entries)
        tiles.push_back({row, begin - begin % tile_alignment, end});
      tiles.back().end = end;
    }
    tiles.push_back({view_.n_rows, 0, 0});
    tiles_ = {"tiles of rows", tiles};
  }

  std::size_t device_bytes() const override { return tiles_.get_bytes(); }

  void apply(T alpha, const T *diagonal, const T *x, T beta, T *y) override {
    if (view_.n_rows == 0)
      return;
    tile_kernel<KernelNumber<T>><<<tiles_.size() - 1, tile_threads, 0, ExecutionSpace().cuda_stream()>>>(
        tiles_.data(), view_.offsets, view_.columns, cast_for_kernel(values_), cast_for_kernel(diagonal),
        alpha, cast_for_kernel(x), beta, cast_for_kernel(y));
    check_cuda_status(cudaPeekAtLastError(), "quadrille: sparse tiles");
  }

private:
  PatternView view_;
  const T *values_;
  DeviceArray<Pattern::Segment> tiles_;
};

} // namespace quadrille::detail::sparse
