/// @file
/// The occupancy limits of each NVIDIA architecture, which every launch bound must respect.
#pragma once

#include <algorithm>

namespace quadrille::detail {

/// The resources that the resident blocks of one multiprocessor share.
struct MultiprocessorLimits {
  int thread_count, block_count, shared_memory_kib;
};

/// `architecture` is a value of `__CUDA_ARCH__`, such as 860 for sm_86. An architecture that is not listed
/// gets the limits of sm_75, which are the lowest.
constexpr MultiprocessorLimits get_multiprocessor_limits(int architecture) {
  switch (architecture) {
  case 800:
    return {2048, 32, 164};
  case 860:
  case 880:
    return {1536, 16, 100};
  case 870:
    return {1536, 16, 164};
  case 890:
  case 1200:
  case 1210:
    return {1536, 24, 100};
  case 900:
  case 1000:
  case 1030:
    return {2048, 32, 228};
  case 1100:
    return {1536, 24, 228};
  default:
    return {1024, 16, 64};
  }
}

/// Returns how many blocks of `block_size` threads, each with `shared_bytes` of shared memory, can be
/// resident on a multiprocessor of `architecture`. Registers are not counted: the compiler limits them to
/// meet the launch bound.
constexpr int get_max_resident_blocks(int architecture, int block_size, int shared_bytes) {
  constexpr int threads_per_warp = 32, driver_shared_bytes = 1024;
  const MultiprocessorLimits limits = get_multiprocessor_limits(architecture);
  const int warp_count = (block_size + threads_per_warp - 1) / threads_per_warp;
  return std::min({limits.thread_count / threads_per_warp / warp_count, limits.block_count,
                   limits.shared_memory_kib * 1024 / (shared_bytes + driver_shared_bytes)});
}

/// Returns the minimum number of blocks per multiprocessor for a launch bound: `requested_count`, reduced to
/// what every architecture of this compilation can hold, and at least 1. For a larger number ptxas ignores
/// the bound or limits registers needlessly, and Kokkos rejects the launch.
constexpr int clamp_resident_blocks(int requested_count, [[maybe_unused]] int block_size,
                                    [[maybe_unused]] int shared_bytes = 0) {
  int block_count = requested_count;
#ifdef __CUDA_ARCH_LIST__
  for (const int architecture : {__CUDA_ARCH_LIST__})
    block_count = std::min(block_count, get_max_resident_blocks(architecture, block_size, shared_bytes));
#endif
  return std::max(1, block_count);
}

} // namespace quadrille::detail
