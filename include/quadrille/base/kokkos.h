/// @file
/// Kernel launches, and the differences between Kokkos versions. Only sources that are added with
/// `quadrille_device_sources()` may include this header.
#pragma once

#include <quadrille/base/error.h>
#include <quadrille/base/macros.h>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <optional>
#include <type_traits>

#if QUADRILLE_GPU && !defined(KOKKOS_ENABLE_CUDA)
#error "This source found deal.II's Kokkos, not the CUDA one. Add it with quadrille_device_sources()."
#endif

namespace quadrille {

/// The Kokkos execution space whose default instance runs Quadrille's kernels.
/// @ingroup base
using ExecutionSpace = Kokkos::DefaultExecutionSpace;

namespace detail {

#ifdef KOKKOS_ENABLE_SERIAL
inline constexpr bool runs_on_one_thread = std::is_same_v<ExecutionSpace, Kokkos::Serial>;
#else
inline constexpr bool runs_on_one_thread = false;
#endif

#if QUADRILLE_GPU
/// Throws an Error that starts with `context`, and clears CUDA's last error, unless `status` is cudaSuccess.
inline void check_cuda_status(cudaError_t status, const char *context) {
  if (status != cudaSuccess) {
    cudaGetLastError();
    fail(context, ": ", cudaGetErrorString(status), ".");
  }
}
#endif

/// Calls Kokkos::parallel_for, and throws if the launch fails, which Kokkos does not check.
///
/// The functor should be a kernel argument, since a launch through constant memory waits for the previous
/// one. Kokkos 5 passes up to 32 KiB that way, as a `__grid_constant__`. Earlier versions need a hint, and
/// have a limit of 4 KiB that includes the policy.
template <typename Policy, typename Functor>
void launch_kernel(const char *label, const Policy &policy, const Functor &functor) {
  if constexpr (on_gpu && KOKKOS_VERSION < 50000 && sizeof(Functor) < 3584)
    Kokkos::parallel_for(
        label, Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight),
        functor);
  else
    Kokkos::parallel_for(label, policy, functor);
#if QUADRILLE_GPU
  check_cuda_status(cudaPeekAtLastError(), label);
#endif
}

#if QUADRILLE_GPU
/// Terminates the thread, or aborts the kernel unless `has_one_iteration`. Kokkos calls a functor in a
/// grid-stride loop, but launches a grid that covers all work. Without this exit the compiler keeps the loop
/// invariants in registers, which lowers the occupancy or causes spills.
__device__ __forceinline__ void exit_grid_stride_loop(bool has_one_iteration) {
  if (!has_one_iteration)
    __trap();
  asm volatile("exit;" ::: "memory");
  __builtin_unreachable();
}

/// Wraps the functor of a range of `count` indices, so that a thread terminates after its one index.
template <typename Functor>
struct IndexKernel {
  Functor functor;
  std::int64_t count;

  __device__ __forceinline__ void operator()(std::int64_t index) const {
    functor(index);
    exit_grid_stride_loop(std::int64_t{gridDim.x} * blockDim.x * blockDim.y >= count);
  }
};
#endif

/// Adds `value` atomically to `target`, which is in global memory. Kokkos::atomic_add tests the address space
/// at run time, and prevents the compiler from moving loads across it.
template <typename T>
QUADRILLE_FUNCTION void atomic_add(T *target, T value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, double>)
    asm volatile("red.global.add.f64 [%0], %1;" ::"l"(target), "d"(value));
  else if constexpr (std::is_same_v<T, float>)
    asm volatile("red.global.add.f32 [%0], %1;" ::"l"(target), "f"(value));
  else
#endif
    Kokkos::atomic_add(target, value);
}

/// Initializes Kokkos on the GPU `gpu_index`, or without one on the device that Kokkos selects.
inline void initialize_kokkos(std::optional<int> gpu_index) {
#if KOKKOS_VERSION < 30700
  Kokkos::InitArguments settings;
  settings.device_id = gpu_index.value_or(-1);
  settings.disable_warnings = true;
  Kokkos::initialize(settings);
#if QUADRILLE_GPU
  // Kokkos 3 configures the L1 cache for maximum shared memory, whether kernels use it or not.
  check_cuda_status(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone), "setting the cache configuration");
#endif
#else
  Kokkos::InitializationSettings settings;
  settings.set_disable_warnings(true);
  if (gpu_index)
    settings.set_device_id(*gpu_index);
  Kokkos::initialize(settings);
#endif
}

} // namespace detail

/// Launches a kernel over a range of indices, after all earlier kernels. Does not wait. Kokkos must be
/// initialized, which any device allocation ensures.
/// @tparam Functor A `KOKKOS_LAMBDA`, or a class whose call operator can run on the device.
/// @param label The name of the kernel in profiles and error messages.
/// @param count The number of indices. Nothing is launched unless it is positive.
/// @param functor Is called with each `std::int64_t` in [0, `count`), concurrently.
/// @throws Error if the launch fails on a GPU.
/// @ingroup base
template <typename Functor>
void for_each_index(const char *label, std::int64_t count, const Functor &functor) {
  // Kokkos searches all block sizes up to the bound in each launch, and prefers 128 threads in any case.
  using Bounds = Kokkos::LaunchBounds<on_gpu ? 128 : 0>;
  using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>, Bounds>;
  if (count <= 0)
    return;
#if QUADRILLE_GPU
  detail::launch_kernel(label, Policy(0, count), detail::IndexKernel<Functor>{functor, count});
#else
  detail::launch_kernel(label, Policy(0, count), functor);
#endif
}

} // namespace quadrille
