// A copy of the row heads in a sliced format, which a product reads with fewer bytes and in whole cache
// lines.
//
// A slice is the rows of one warp. It is stored step by step, with one entry per thread in each step, and
// padded to its longest row; adjacent rows are sorted by length to reduce the padding. A column is a 16-bit
// code: the index of a page of 2048 columns in the slice's page table, and an offset in that page. A slice
// that touches too many pages reads the column indices of the matrix instead.
#pragma once

#include "lanes.h"
#include "product.h"

#include <algorithm>
#include <numeric>

namespace quadrille::detail::sparse {

struct SliceView {
  static constexpr int page_bits = 11, page_mask = (1 << page_bits) - 1, n_pages = 32, padding = 0xFFFF;

  const int *offsets, *columns;
  int head_length;
  /// The row of each group of lanes, or -1.
  const int *rows;
  /// The first step of each slice.
  const int *starts;
  /// n_pages first columns per slice. The first is -1 if the slice needs more pages.
  int *pages;
  std::uint16_t *codes;

  /// Returns the matrix entry of a thread in one step of a slice, or -1 for padding.
  QUADRILLE_FUNCTION int get_entry_index(std::int64_t slice, int step, int thread, int lanes) const {
    const int row = rows[(slice * warp_size + thread) / lanes];
    const int k = (step - starts[slice]) * lanes + thread % lanes;
    return row >= 0 && k < head_length && k < offsets[row + 1] - offsets[row] ? offsets[row] + k : -1;
  }
};

inline void encode_columns(const SliceView &slices, std::int64_t n_slices, int lanes) {
  for_each_index(
      "quadrille: encode columns", n_slices, KOKKOS_LAMBDA(std::int64_t slice) {
        int *pages = slices.pages + slice * SliceView::n_pages;
        int page_count = 0;
        bool overflows = false;
        for (int thread = 0; thread < warp_size; ++thread)
          for (int step = slices.starts[slice]; step < slices.starts[slice + 1]; ++step) {
            int code = SliceView::padding;
            if (const int entry = slices.get_entry_index(slice, step, thread, lanes); entry >= 0) {
              const int column = slices.columns[entry], first = column & ~SliceView::page_mask;
              int page = 0;
              while (page < page_count && pages[page] != first)
                ++page;
              // The last page is reserved: it decodes the padding code to the column -1.
              if (page == SliceView::n_pages - 1)
                overflows = true;
              else if (page == page_count)
                pages[page_count++] = first;
              code = overflows ? 0 : page << SliceView::page_bits | (column & SliceView::page_mask);
            }
            slices.codes[std::int64_t{step} * warp_size + thread] = static_cast<std::uint16_t>(code);
          }
        if (overflows || page_count == 0)
          pages[0] = -1;
        pages[SliceView::n_pages - 1] = -1 - SliceView::page_mask;
      });
}

template <typename Stored, typename N>
void pack_values(Stored *packed, const N *values, int values_per_entry, const SliceView &slices,
                 std::int64_t n_slices, int lanes) {
  for_each_index(
      "quadrille: pack values", n_slices * warp_size, KOKKOS_LAMBDA(std::int64_t index) {
        const std::int64_t slice = index / warp_size;
        const int thread = static_cast<int>(index % warp_size);
        for (int step = slices.starts[slice]; step < slices.starts[slice + 1]; ++step) {
          const int entry = slices.get_entry_index(slice, step, thread, lanes);
          for (int k = 0; k < values_per_entry; ++k)
            packed[(std::int64_t{step} * values_per_entry + k) * warp_size + thread] =
                entry >= 0 ? Stored(values[entry * values_per_entry + k]) : Stored(0);
        }
      });
}

/// The page table of a slice. On a GPU each thread holds one page, so all threads of the slice must call
/// operator[] together.
struct PageTable {
#ifdef __CUDA_ARCH__
  QUADRILLE_FUNCTION PageTable(const int *pages, int thread) : thread_page(pages[thread]) {}
  QUADRILLE_FUNCTION int operator[](int page) const { return __shfl_sync(~0U, thread_page, page); }
  int thread_page;
#else
  QUADRILLE_FUNCTION PageTable(const int *pages, int /*thread*/) : all_pages(pages) {}
  QUADRILLE_FUNCTION int operator[](int page) const { return all_pages[page]; }
  const int *all_pages;
#endif
};

/// Prefetches the cache lines of array[begin, end) with one warp, which needs no registers.
template <typename T>
QUADRILLE_FUNCTION void prefetch([[maybe_unused]] const T *array, [[maybe_unused]] int begin,
                                 [[maybe_unused]] int end, [[maybe_unused]] int thread) {
#ifdef __CUDA_ARCH__
  constexpr int values_per_line = 128 / sizeof(T);
#pragma unroll 1
  for (int k = begin + thread * values_per_line; k < end; k += warp_size * values_per_line)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(array + k));
#endif
}

/// A group of lanes processes one block row. Moves w^2 stored values and 2 bytes per entry.
template <typename N, typename Stored, int w>
struct PackedKernel {
  static constexpr int blocks_per_multiprocessor = w == 1 ? 8 : sizeof(N) > 8 ? 4 : 6;
  // The number of steps that are loaded together, and the number that are prefetched.
  static constexpr int depth = w == 1 ? 9 : 2, prefetch_depth = 2 * depth;

  SliceView slices;
  const Stored *values;
  const N *diagonal, *x;
  N *y;
  N alpha, beta;

  QUADRILLE_FUNCTION RowSums<N, w> compute_partial_sums(int group, int lane, int shift) const {
    const int slice = group >> (5 - shift), thread = (group & ((warp_size >> shift) - 1)) << shift | lane;
    const int begin = slices.starts[slice], n_steps = slices.starts[slice + 1] - begin;
    const PageTable pages(slices.pages + std::int64_t{slice} * SliceView::n_pages, thread);
    RowSums<N, w> part{slices.rows[group]};
    const std::uint16_t *codes = slices.codes + std::int64_t{begin} * warp_size + thread;
    const Stored *stored = values + std::int64_t{begin} * w * w * warp_size + thread;
    for (int step = 0; step < n_steps;
         step += depth, codes += depth * warp_size, stored += depth * w * w * warp_size) {
      int column[depth];
      Stored value[depth][w * w];
      N xs[depth][w];
      QUADRILLE_UNROLL
      for (int u = 0; u < depth; ++u) {
        const bool is_in_range = step + u < n_steps;
        column[u] = is_in_range ? load_streaming(codes + u * warp_size) : SliceView::padding;
        QUADRILLE_UNROLL
        for (int k = 0; k < w * w; ++k)
          value[u][k] = is_in_range ? load_streaming(stored + (u * w * w + k) * warp_size) : Stored(0);
      }
      const int from = step == 0 ? depth : prefetch_depth,
                to = n_steps - step < prefetch_depth + depth ? n_steps - step : prefetch_depth + depth;
      prefetch(stored - thread, from * w * w * warp_size, to * w * w * warp_size, thread);
      prefetch(codes - thread, from * warp_size, to * warp_size, thread);
      if (pages[0] >= 0) {
        QUADRILLE_UNROLL
        for (int &code : column)
          code = pages[code >> SliceView::page_bits] + (code & SliceView::page_mask);
      } else {
        QUADRILLE_UNROLL
        for (int u = 0; u < depth; ++u)
          column[u] = column[u] == SliceView::padding
                          ? -1
                          : slices.columns[slices.offsets[part.row] + ((step + u) << shift) + lane];
      }
      QUADRILLE_UNROLL
      for (int k = 0; k < depth * w; ++k)
        xs[k / w][k % w] = column[k / w] >= 0 ? x[column[k / w] * w + k % w] : N(0);
      QUADRILLE_UNROLL
      for (int u = 0; u < depth; ++u) {
        QUADRILLE_UNROLL
        for (int k = 0; k < w * w; ++k)
          part.sums[k / w] += N(value[u][k]) * xs[u][k % w];
      }
    }
    if (diagonal != nullptr && part.row >= 0)
      for (int j = lane; j < w; j += 1 << shift) {
        QUADRILLE_UNROLL
        for (int c = 0; c < w; ++c)
          part.sums[c] += diagonal[(part.row * w + c) * w + j] * x[part.row * w + j];
      }
    return part;
  }

  QUADRILLE_FUNCTION void store_sums(const RowSums<N, w> &total) const {
    QUADRILLE_UNROLL
    for (int c = 0; c < w; ++c)
      update_result(y[total.row * w + c], alpha * total.sums[c], beta);
  }
};

constexpr int max_packed_width = 3;

template <typename T, typename Stored>
class PackedRows : public ProductKernel<T> {
public:
  PackedRows(const Pattern &pattern, const T *values, int lanes)
      : values_(values), width_(pattern.view().get_entry_width()), lanes_(lanes) {
    const PatternView &view = pattern.view();
    std::vector<int> offsets(view.n_rows + 1);
    download(offsets.data(), view.offsets, offsets.size());
    const auto count_steps = [&](int row) {
      return (std::min(offsets[row + 1] - offsets[row], pattern.get_head_length()) + lanes - 1) / lanes;
    };
    const std::int64_t height = warp_size / lanes, window = 512;
    std::vector<int> rows(view.n_rows), starts{0};
    std::iota(rows.begin(), rows.end(), 0);
    for (std::int64_t first = 0; first < view.n_rows; first += window)
      std::stable_sort(rows.begin() + first,
                       rows.begin() + std::min<std::int64_t>(first + window, view.n_rows),
                       [&](int a, int b) { return count_steps(a) > count_steps(b); });
    for (std::int64_t first = 0; first < view.n_rows; first += height)
      starts.push_back(starts.back() + count_steps(rows[first]));
    n_slices_ = static_cast<std::int64_t>(starts.size()) - 1;
    rows.resize(n_slices_ * height, -1);

    rows_ = {"packed rows", rows};
    starts_ = {"slice starts", starts};
    pages_ = DeviceArray<int>("column pages", n_slices_ * SliceView::n_pages);
    codes_ = DeviceArray<std::uint16_t>("column codes", std::int64_t{starts.back()} * warp_size);
    packed_ = DeviceArray<Stored>("packed values", codes_.size() * width_ * width_);
    slices_ = {view.offsets,  view.columns, pattern.get_head_length(), rows_.data(), starts_.data(),
               pages_.data(), codes_.data()};
    encode_columns(slices_, n_slices_, lanes);
  }

  void refresh() override {
    pack_values(cast_for_kernel(packed_.data()), cast_for_kernel(values_), width_ * width_, slices_,
                n_slices_, lanes_);
  }

  std::size_t device_bytes() const override {
    return rows_.get_bytes() + starts_.get_bytes() + pages_.get_bytes() + codes_.get_bytes() +
           packed_.get_bytes();
  }

  void apply(T alpha, const T *diagonal, const T *x, T beta, T *y) override {
    const auto launch = [&](auto width) {
      launch_lane_kernel("quadrille: packed rows", rows_.size(), lanes_,
                         PackedKernel<KernelNumber<T>, KernelNumber<Stored>, width()>{
                             slices_, cast_for_kernel(packed_.data()), cast_for_kernel(diagonal),
                             cast_for_kernel(x), cast_for_kernel(y), alpha, beta});
    };
    if (width_ == 1)
      launch(std::integral_constant<int, 1>());
    else if (width_ == 2)
      launch(std::integral_constant<int, 2>());
    else
      launch(std::integral_constant<int, max_packed_width>());
  }

private:
  const T *values_;
  int width_, lanes_;
  std::int64_t n_slices_ = 0;
  DeviceArray<int> rows_, starts_, pages_;
  DeviceArray<std::uint16_t> codes_;
  DeviceArray<Stored> packed_;
  SliceView slices_{};
};

} // namespace quadrille::detail::sparse
