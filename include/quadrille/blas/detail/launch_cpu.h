// The CPU back end of transform() and reduce(): Kokkos distributes blocks of entries over the threads, and
// the compiler vectorizes the loop over each block.
#pragma once

#include <quadrille/base/runtime.h>
#include <quadrille/blas/operands.h>
#include <quadrille/blas/totals.h>
#include <quadrille/blas/workspace.h>

#ifdef __clang__
#define QUADRILLE_IVDEP _Pragma("clang loop vectorize(assume_safety)")
#else
#define QUADRILLE_IVDEP _Pragma("GCC ivdep")
#endif

namespace quadrille::detail::vector_kernels {

using blas::Stream;
using blas::Workspace;

/// The partition depends only on `n`, so a sum is bitwise independent of the number of threads.
struct BlockPartition {
  static constexpr std::int64_t min_length = 1 << 16, max_count = 1024;
  std::int64_t n, length, count;

  explicit BlockPartition(std::int64_t n)
      : n(n), length(min_length * (1 + n / (min_length * max_count))),
        count(n <= min_length ? 1 : (n + length - 1) / length) {}

  /// Calls function(block, begin, end) for each block.
  template <typename Work>
  void for_each(const char *label, const Work &function) const {
    runtime::initialize();
    for_each_index(label, count,
                   [&](std::int64_t b) { function(b, b * length, std::min(n, (b + 1) * length)); });
  }
};

template <typename Functor, typename... Operands>
__attribute__((noinline, flatten)) void transform_block(std::int64_t begin, std::int64_t end,
                                                        const Functor &functor,
                                                        const Operands &...initial_operands) {
  [&](const Functor local_functor, const Operands... operands) {
    QUADRILLE_IVDEP
    for (std::int64_t i = begin; i < end; ++i)
      call_functor<Functor, Operands...>(local_functor, {operands, i}...);
  }(functor, initial_operands.start()...);
}

/// Independent accumulators: enough to hide the latency of an addition, and few enough to stay in registers.
template <typename Total>
struct LaneTotals {
  static constexpr int n_parts = n_parts_of<Total>;
#ifdef __AVX512F__
  static constexpr int lanes_per_register = 64 / sizeof(PartOf<Total>);
#else
  static constexpr int lanes_per_register = 32 / sizeof(PartOf<Total>);
#endif
  static constexpr int count = (n_parts == 1 ? 4 : n_parts <= 4 ? 2 : 1) * lanes_per_register;
  alignas(64) PartOf<Total> part[n_parts][count];

  QUADRILLE_FUNCTION Total get_total(int lane) const {
    Total total;
    QUADRILLE_UNROLL
    for (int p = 0; p < n_parts; ++p)
      total.part[p] = part[p][lane];
    return total;
  }
  QUADRILLE_FUNCTION void set_total(int lane, const Total &total) {
    QUADRILLE_UNROLL
    for (int p = 0; p < n_parts; ++p)
      part[p][lane] = total.part[p];
  }
  QUADRILLE_FUNCTION void join(int lane, const Total &total) {
    set_total(lane, Total::join(get_total(lane), total));
  }

  /// Joins the first `from` lanes into the first `to`.
  template <int from, int to>
  QUADRILLE_FUNCTION void reduce_lanes() {
    if constexpr (from > to) {
      for (int lane = 0; lane < from / 2; ++lane)
        join(lane, get_total(lane + from / 2));
      reduce_lanes<from / 2, to>();
    }
  }
};

template <typename Functor, typename... Operands>
__attribute__((noinline, flatten)) auto reduce_block(std::int64_t begin, std::int64_t end,
                                                     const Functor &functor,
                                                     const Operands &...initial_operands) {
  using Total = ResultOf<Functor, Operands...>;
  constexpr int width = LaneTotals<Total>::count, register_width = LaneTotals<Total>::lanes_per_register;
  return [&](const Functor local_functor, const Operands... operands) {
    LaneTotals<Total> lanes;
    for (int lane = 0; lane < width; ++lane)
      lanes.set_total(lane, Total::identity());
    const auto accumulate = [&](auto length) {
      constexpr int n = length;
      for (; begin + n <= end; begin += n) {
        QUADRILLE_UNROLL
        for (int first = 0; first < n; first += register_width) {
          // This loop becomes one SIMD instruction. A longer one would spill the totals to memory.
          QUADRILLE_IVDEP
          QUADRILLE_KEEP_LOOP
          for (int k = 0; k < register_width; ++k)
            lanes.join(first + k,
                       call_functor<Functor, Operands...>(local_functor, {operands, begin + first + k}...));
        }
      }
    };
    accumulate(std::integral_constant<int, width>());
    lanes.template reduce_lanes<width, register_width>();
    if constexpr (register_width < width)
      accumulate(std::integral_constant<int, register_width>());
    lanes.template reduce_lanes<register_width, 1>();
    Total total = lanes.get_total(0);
    for (; begin < end; ++begin)
      total = Total::join(total, call_functor<Functor, Operands...>(local_functor, {operands, begin}...));
    return total;
  }(functor, initial_operands.start()...);
}

template <typename Functor, typename... Operands>
void launch_transform(const char *label, Stream, std::int64_t n, const Functor &functor,
                      const Operands &...operands) {
  if (n <= BlockPartition::min_length)
    return transform_block(0, n, functor, operands...);
  BlockPartition(n).for_each(label, [&](std::int64_t, std::int64_t begin, std::int64_t end) {
    transform_block(begin, end, functor, operands...);
  });
}

/// Returns the total. If `results` is not null, also calls finalize(total, results).
template <typename Finalizer, typename Out, typename Functor, typename... Operands>
auto launch_reduction(const char *label, Workspace &workspace, std::int64_t n, const Finalizer &finalize,
                      Out *results, const Functor &functor, const Operands &...operands) {
  using Total = ResultOf<Functor, Operands...>;
  Total total = Total::identity();
  if (n <= BlockPartition::min_length) {
    total = reduce_block(0, n, functor, operands...);
  } else {
    const BlockPartition blocks(n);
    const auto lease = workspace.acquire_lease(blocks.count * sizeof(Total), 0);
    auto *partials = reinterpret_cast<Total *>(lease.partials);
    blocks.for_each(label, [&](std::int64_t b, std::int64_t begin, std::int64_t end) {
      partials[b] = reduce_block(begin, end, functor, operands...);
    });
    Kokkos::fence();
    for (std::int64_t b = 0; b < blocks.count; ++b)
      total = Total::join(total, partials[b]);
  }
  if (results != nullptr)
    finalize(total, results);
  return total;
}

} // namespace quadrille::detail::vector_kernels
