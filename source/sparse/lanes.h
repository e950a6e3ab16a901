// Row sums that a group of adjacent threads, its lanes, computes cooperatively.
#pragma once

#include "kernel_number.h"

#include <quadrille/base/launch_bounds.h>

#include <bit>

namespace quadrille::detail::sparse {

constexpr int warp_size = 32;

/// One lane's part of the sums of a (block) row.
template <typename N, int n>
struct RowSums {
  int row = -1;
  N sums[n] = {};
};

/// Sets y = value + beta y. beta = 0 discards y even if it is NaN.
template <typename N>
QUADRILLE_FUNCTION void update_result(N &y, const N &value, const N &beta) {
  y = beta == N(0) ? value : value + beta * y;
}

/// Loads a value that is not reused, without evicting x from the caches.
template <typename T>
QUADRILLE_FUNCTION T load_streaming(const T *address) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_arithmetic_v<T>)
    return __ldcs(address);
  else
#endif
    return *address;
}

#if QUADRILLE_GPU
template <typename N>
__device__ N reduce_lanes(N value, int lanes) {
  if constexpr (std::is_floating_point_v<N>) {
    for (int distance = lanes / 2; distance > 0; distance /= 2)
      value += __shfl_xor_sync(~0U, value, distance);
    return value;
  } else {
    return N(reduce_lanes(value.real(), lanes), reduce_lanes(value.imag(), lanes));
  }
}

constexpr int lane_block_size = 128;
template <typename Functor>
constexpr int lane_resident_blocks =
    clamp_resident_blocks(Functor::blocks_per_multiprocessor, lane_block_size);

// Kokkos' team policy reserves most of the L1 cache for shared memory, and its range policy selects the
// smallest blocks. A product needs that cache, and adjacent rows in one block, for cache hits on x.
template <typename Functor>
__global__ void __launch_bounds__(lane_block_size, lane_resident_blocks<Functor>)
    lane_kernel(const Functor functor, unsigned n_groups, int shift) {
  const unsigned group = blockIdx.x * (lane_block_size >> shift) + (threadIdx.x >> shift);
  const int lanes = 1 << shift, lane = threadIdx.x & (lanes - 1);
  decltype(functor.compute_partial_sums(0, 0, 0)) part;
  if (group < n_groups)
    part = functor.compute_partial_sums(group, lane, shift);
  for (auto &sum : part.sums)
    sum = reduce_lanes(sum, lanes);
  if (lane == 0 && part.row >= 0)
    functor.store_sums(part);
}
#endif

/// For each group, sums functor.compute_partial_sums(group, lane, log2(lanes)) over its lanes, and passes the
/// total to functor.store_sums().
template <typename Functor>
void launch_lane_kernel(const char *label, std::int64_t n_groups, int lanes, const Functor &functor) {
  const int shift = std::countr_zero<unsigned>(lanes);
#if QUADRILLE_GPU
  if (n_groups == 0)
    return;
  const auto blocks = static_cast<unsigned>((n_groups * lanes + lane_block_size - 1) / lane_block_size);
  lane_kernel<<<blocks, lane_block_size, 0, ExecutionSpace().cuda_stream()>>>(functor, n_groups, shift);
  check_cuda_status(cudaPeekAtLastError(), label);
#else
  for_each_index(label, n_groups, [=](std::int64_t group) {
    auto total = functor.compute_partial_sums(group, 0, shift);
    for (int lane = 1; lane < lanes; ++lane) {
      const auto part = functor.compute_partial_sums(group, lane, shift);
      for (std::size_t c = 0; c < std::size(part.sums); ++c)
        total.sums[c] += part.sums[c];
    }
    if (total.row >= 0)
      functor.store_sums(total);
  });
#endif
}

} // namespace quadrille::detail::sparse
