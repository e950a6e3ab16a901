#include <quadrille/base/device_array.h>

#include <quadrille/base/kokkos.h>
#include <quadrille/base/runtime.h>

#include <cstring>

namespace quadrille::detail::memory {
namespace {
using DeviceSpace = ExecutionSpace::memory_space;
#if QUADRILLE_GPU
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = DeviceSpace;
#endif
} // namespace

std::byte *allocate(const char *label, std::size_t byte_count, Memory space) {
  runtime::initialize();
  if (byte_count == 0)
    return nullptr;
  try {
    return static_cast<std::byte *>(space == Memory::device
                                        ? Kokkos::kokkos_malloc<DeviceSpace>(label, byte_count)
                                        : Kokkos::kokkos_malloc<PinnedSpace>(label, byte_count));
  } catch (const std::exception &) {
#if QUADRILLE_GPU
    cudaGetLastError();
#endif
    fail("out of ", space == Memory::device ? "device" : "pinned", " memory: ", label, " needs ",
         static_cast<double>(byte_count) / (1 << 20), " MiB more. Use a smaller problem or more ranks.");
  }
}

void release(std::byte *data, Memory space) noexcept {
  if (data == nullptr || !runtime::is_running())
    return;
  try {
    if (space == Memory::device)
      Kokkos::kokkos_free<DeviceSpace>(data);
    else
      Kokkos::kokkos_free<PinnedSpace>(data);
  } catch (const std::exception &) {
    // Deallocation fails only after a device error, which the next synchronization reports.
  }
}

void copy(void *destination, const void *source, std::size_t byte_count) {
  if (byte_count == 0)
    return;
#if QUADRILLE_GPU
  check_cuda_status(
      cudaMemcpyAsync(destination, source, byte_count, cudaMemcpyDefault, ExecutionSpace().cuda_stream()),
      "copy");
#else
  std::memcpy(destination, source, byte_count);
#endif
}

void copy_and_wait(void *destination, const void *source, std::size_t byte_count) {
  copy(destination, source, byte_count);
#if QUADRILLE_GPU
  if (byte_count > 0)
    check_cuda_status(cudaStreamSynchronize(ExecutionSpace().cuda_stream()), "a kernel or a copy failed");
#endif
}

void set_zero(void *device, std::size_t byte_count) {
  if (byte_count == 0)
    return;
#if QUADRILLE_GPU
  check_cuda_status(cudaMemsetAsync(device, 0, byte_count, ExecutionSpace().cuda_stream()), "zeroing");
#else
  std::memset(device, 0, byte_count);
#endif
}

} // namespace quadrille::detail::memory
