// Copies a few values to the host while the device continues. For device sources.
#pragma once

#include <quadrille/base/device_array.h>
#include <quadrille/base/kokkos.h>

namespace quadrille::detail {

class AsyncReadback {
public:
  explicit AsyncReadback(std::size_t size) : pinned_("asynchronous readback", size, Memory::pinned) {
#if QUADRILLE_GPU
    check_cuda_status(cudaEventCreateWithFlags(&copy_event_, cudaEventDisableTiming),
                      "asynchronous readback");
#endif
  }
  AsyncReadback(const AsyncReadback &) = delete;
  AsyncReadback &operator=(const AsyncReadback &) = delete;
#if QUADRILLE_GPU
  ~AsyncReadback() { cudaEventDestroy(copy_event_); }
#endif

  /// Enqueues the copy of `values`, and does not wait. After a kernel, a kernel has less latency than a
  /// memcpy.
  void start_copy(const double *values) {
    double *copy = pinned_.data();
    for_each_index(
        "quadrille: readback", pinned_.size(), KOKKOS_LAMBDA(std::int64_t i) { copy[i] = values[i]; });
#if QUADRILLE_GPU
    check_cuda_status(cudaEventRecord(copy_event_, ExecutionSpace().cuda_stream()), "asynchronous readback");
#endif
  }

  /// Waits for the last start_copy(), and not for work that was enqueued after it.
  const double *wait_for_values() const {
#if QUADRILLE_GPU
    check_cuda_status(cudaEventSynchronize(copy_event_), "a kernel failed");
#else
    Kokkos::fence();
#endif
    return pinned_.data();
  }

private:
  DeviceArray<double> pinned_;
#if QUADRILLE_GPU
  cudaEvent_t copy_event_{};
#endif
};

} // namespace quadrille::detail
