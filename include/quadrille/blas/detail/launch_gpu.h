// The GPU back end of transform() and reduce(): 16-byte accesses, with several loads in flight before the
// first use. Kernels are launched through CUDA directly, because the launch dominates the time of a small
// operation and Kokkos' launch costs more.
#pragma once

#include <quadrille/blas/operands.h>
#include <quadrille/blas/totals.h>
#include <quadrille/blas/workspace.h>

#if QUADRILLE_GPU
namespace quadrille::detail::vector_kernels {

using blas::Stream;
using blas::Workspace;

inline constexpr int warp_size = 32, access_bytes = 16;

template <typename Operand>
inline constexpr int entry_bytes = 0;
template <typename T, Access access>
inline constexpr int entry_bytes<ArrayOperand<T, access>> = sizeof(T);

template <typename Operand>
inline constexpr bool is_output = false;
template <typename T, Access access>
inline constexpr bool is_output<ArrayOperand<T, access>> = access != Access::read;

/// A thread processes `depth` packs of `width` entries of each array, `threads` packs apart, which keeps
/// about `load_count` loads in flight.
template <int thread_count, int load_count, typename... Operands>
struct TileShape {
  static constexpr int threads = thread_count;
  static constexpr int array_count = ((entry_bytes<Operands> > 0 ? 1 : 0) + ...);
  static constexpr int width = array_count == 0 ? 1 : access_bytes / std::max({1, entry_bytes<Operands>...});
  static constexpr int depth = std::max(1, load_count / std::max(1, array_count));
  static std::int64_t count_tiles(std::int64_t n) { return (n - 1) / (threads * width * depth) + 1; }
};

/// One operand's entries in one thread's registers.
template <typename S, typename Operand>
struct RegisterTile {
  typename Operand::Value value[S::depth][S::width];

  __device__ void load(const Operand &operand, int d, std::int64_t pack) {
    QUADRILLE_UNROLL
    for (int w = 0; w < S::width; ++w)
      value[d][w] = operand.load(pack * S::width + w);
  }
  __device__ void store(const Operand &operand, int d, std::int64_t pack) const {
    QUADRILLE_UNROLL
    for (int w = 0; w < S::width; ++w)
      operand.store(pack * S::width + w, value[d][w]);
  }
};

/// A RegisterTile that loads and stores each pack with one instruction.
template <typename S, typename Operand>
struct AlignedRegisterTile : RegisterTile<S, Operand> {};

template <typename S, typename T, Access access>
struct AlignedRegisterTile<S, ArrayOperand<T, access>> : RegisterTile<S, ArrayOperand<T, access>> {
  using Operand = ArrayOperand<T, access>;
  using Base = RegisterTile<S, Operand>;
  struct alignas(S::width * sizeof(T)) Pack {
    Real<T> parts[S::width * n_parts<T>];
  };

  __device__ void load([[maybe_unused]] const Operand &operand, [[maybe_unused]] int d,
                       [[maybe_unused]] std::int64_t pack) {
    if constexpr (access != Access::write) {
      Pack copy = reinterpret_cast<const Pack *>(operand.parts)[pack];
      Base::load({copy.parts, 0, nullptr}, d, 0);
    }
  }
  __device__ void store([[maybe_unused]] const Operand &operand, [[maybe_unused]] int d,
                        [[maybe_unused]] std::int64_t pack) const {
    if constexpr (access != Access::read) {
      Pack copy;
      Base::store({copy.parts, 0, nullptr}, d, 0);
      reinterpret_cast<Pack *>(operand.parts)[pack] = copy;
    }
  }
};

template <typename S, typename Operand>
bool is_aligned(const Operand &) {
  return true;
}
template <typename S, typename T, Access access>
bool is_aligned(const ArrayOperand<T, access> &x) {
  return reinterpret_cast<std::uintptr_t>(x.parts) % (S::width * sizeof(T)) == 0;
}

template <typename S, template <typename, typename> class Registers, typename Body, typename... Operands>
__device__ __forceinline__ void process_packs(std::int64_t n_packs, const Body &body,
                                              const Operands &...operands,
                                              Registers<S, Operands>... registers) {
  constexpr std::int64_t tile = S::threads * S::depth;
#pragma unroll 1
  for (std::int64_t first = blockIdx.x * tile + threadIdx.x; first < n_packs; first += gridDim.x * tile) {
    QUADRILLE_UNROLL
    for (int d = 0; d < S::depth; ++d)
      if (first + d * S::threads < n_packs)
        (registers.load(operands, d, first + d * S::threads), ...);
    QUADRILLE_UNROLL
    for (int d = 0; d < S::depth; ++d)
      if (first + d * S::threads < n_packs) {
        QUADRILLE_UNROLL
        for (int w = 0; w < S::width; ++w)
          body(registers.value[d][w]...);
        (registers.store(operands, d, first + d * S::threads), ...);
      }
  }
}

/// A thread processes the same entries at any alignment, so that sums do not depend on it.
template <typename S, typename Body, typename... Operands>
__device__ __forceinline__ void process_thread_entries(std::int64_t n, bool aligned, const Body &body,
                                                       const Operands &...operands) {
  const std::int64_t n_packs = static_cast<std::uint64_t>(n) / S::width;
  if (aligned)
    process_packs<S, AlignedRegisterTile, Body, Operands...>(n_packs, body, operands...,
                                                             AlignedRegisterTile<S, Operands>()...);
  else
    process_packs<S, RegisterTile, Body, Operands...>(n_packs, body, operands...,
                                                      RegisterTile<S, Operands>()...);
  if (const std::int64_t i = n_packs * S::width + threadIdx.x; S::width > 1 && blockIdx.x == 0 && i < n)
    call_functor<Body, Operands...>(body, {operands, i}...);
}

/// From Hopper on, a launch overlaps the previous kernel. This call waits for that kernel to complete.
__device__ __forceinline__ void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

template <typename... Parameters, typename... Arguments>
void launch_kernel(const char *label, void (*kernel)(Parameters...), std::int64_t blocks, int threads,
                   Stream stream, const Arguments &...arguments) {
  cudaLaunchAttribute overlap_attribute{};
  overlap_attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap_attribute.val.programmaticStreamSerializationAllowed = 1;
  constexpr bool all_architectures_wait = std::min({__CUDA_ARCH_LIST__}) >= 900;
  const cudaLaunchConfig_t config{
      dim3(static_cast<unsigned int>(blocks)), dim3(threads), 0, stream, &overlap_attribute,
      all_architectures_wait ? 1 : 0};
  check_cuda_status(cudaLaunchKernelEx(&config, kernel, arguments...), label);
}

template <typename S, typename Functor, typename... Operands>
__global__ void __launch_bounds__(S::threads)
    transform_kernel(std::int64_t n, bool aligned, Functor functor, Operands... operands) {
  wait_for_previous_kernel();
  process_thread_entries<S>(n, aligned, functor, operands.start()...);
}

template <typename Functor, typename... Operands>
void launch_transform(const char *label, Stream stream, std::int64_t n, const Functor &functor,
                      const Operands &...operands) {
  // With two outputs, longer contiguous runs raise the memory bandwidth by 10%.
  using S = TileShape<256, ((is_output<Operands> ? 1 : 0) + ...) >= 2 ? 8 : 1, Operands...>;
  if (n > 0)
    launch_kernel(label, transform_kernel<S, Functor, Operands...>,
                  std::min<std::int64_t>(S::count_tiles(n), 1 << 30), S::threads, resolve_stream(stream), n,
                  (is_aligned<S>(operands) && ...), functor, operands...);
}

template <int lanes, typename Total>
__device__ __forceinline__ Total join_warp(Total total) {
  QUADRILLE_UNROLL
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    Total other;
    QUADRILLE_UNROLL
    for (int p = 0; p < n_parts_of<Total>; ++p)
      other.part[p] = __shfl_down_sync(~0U, total.part[p], distance);
    total = Total::join(total, other);
  }
  return total;
}

/// Returns the total of the thread block on thread 0.
template <int warps, typename Total>
__device__ __forceinline__ Total join_block(Total total, Total (&shared)[warps]) {
  total = join_warp<warp_size>(total);
  if (threadIdx.x % warp_size == 0)
    shared[threadIdx.x / warp_size] = total;
  __syncthreads();
  return threadIdx.x < warp_size ? join_warp<warps>(shared[threadIdx.x % warps]) : total;
}

/// The pinned memory through which the host receives a total.
template <typename Total>
struct AsyncReadback {
  volatile int is_ready;
  Total total;
};

/// Polls `flag`, which is about a microsecond faster than synchronizing the stream.
void wait_until_set(const char *label, const volatile int &flag, Stream stream);

template <typename Total, typename Finalizer, typename Out>
struct SecondStage {
  unsigned int *finished_block_count;
  Total *partials;
  AsyncReadback<Total> *readback;
  Finalizer finalize;
  Out *results;
};

/// The last block to finish joins the totals of all blocks, in a fixed order.
template <typename S, typename Total, typename Stage, typename Functor, typename... Operands>
__global__ void __launch_bounds__(S::threads)
    reduce_kernel(std::int64_t n, bool aligned, Stage stage, Functor functor, Operands... operands) {
  __shared__ Total shared[S::threads / warp_size];
  wait_for_previous_kernel();
  Total total = Total::identity();
  process_thread_entries<S>(
      n, aligned, [&](auto &...values) { total = Total::join(total, functor(values...)); },
      operands.start()...);
  total = join_block(total, shared);
  if (gridDim.x > 1) {
    bool is_last_block = false;
    if (threadIdx.x == 0) {
      stage.partials[blockIdx.x] = total;
      __threadfence();
      is_last_block = atomicInc(stage.finished_block_count, gridDim.x - 1) == gridDim.x - 1;
      if (is_last_block)
        __threadfence();
    }
    if (!__syncthreads_or(is_last_block))
      return;
    total = Total::identity();
#pragma unroll 2
    for (unsigned int block = threadIdx.x; block < gridDim.x; block += S::threads)
      total = Total::join(total, stage.partials[block]);
    total = join_block(total, shared);
  }
  if (threadIdx.x == 0 && stage.results == nullptr) {
    stage.readback->total = total;
    __threadfence_system();
    stage.readback->is_ready = 1;
  } else if (threadIdx.x == 0) {
    shared[0] = total; // Registers cannot be indexed at run time, as `finalize` may do.
    stage.finalize(shared[0], stage.results);
  }
}

/// Returns the number of thread blocks of `kernel` that the GPU runs concurrently.
template <typename Kernel>
int count_resident_blocks(Kernel kernel, int threads) {
  int per_multiprocessor = 0;
  check_cuda_status(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, kernel, threads, 0),
                    "reduce");
  return per_multiprocessor * ExecutionSpace().cuda_device_prop().multiProcessorCount;
}

/// If `results` is null, waits and returns the total. Otherwise calls finalize(total, results) on the device.
template <typename Finalizer, typename Out, typename Functor, typename... Operands>
auto launch_reduction(const char *label, Workspace &workspace, std::int64_t n, const Finalizer &finalize,
                      Out *results, const Functor &functor, const Operands &...operands) {
  using S = TileShape<512, 4, Operands...>;
  using Total = ResultOf<Functor, Operands...>;
  using Stage = SecondStage<Total, Finalizer, Out>;
  const auto kernel = reduce_kernel<S, Total, Stage, Functor, Operands...>;
  const Stream stream = resolve_stream(workspace.get_stream());
  static const std::int64_t max_blocks = count_resident_blocks(kernel, S::threads);
  // Every block gets about the same number of tiles.
  const std::int64_t tile_count = S::count_tiles(n), rounds = (tile_count - 1) / max_blocks + 1;

  const auto lease = workspace.acquire_lease(max_blocks * sizeof(Total),
                                             results == nullptr ? sizeof(AsyncReadback<Total>) : 0);
  auto *readback = reinterpret_cast<AsyncReadback<Total> *>(lease.total);
  if (results == nullptr)
    readback->is_ready = 0;
  const Stage stage{lease.finished_block_count, reinterpret_cast<Total *>(lease.partials), readback, finalize,
                    results};
  launch_kernel(label, kernel, (tile_count - 1) / rounds + 1, S::threads, stream, n,
                (is_aligned<S>(operands) && ...), stage, functor, operands...);
  if (results != nullptr)
    return Total::identity();
  wait_until_set(label, readback->is_ready, stream);
  return readback->total;
}

} // namespace quadrille::detail::vector_kernels
#endif
