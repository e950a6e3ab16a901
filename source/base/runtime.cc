#include <quadrille/base/runtime.h>

#include "gpu_selection.h"

#include <quadrille/base/kokkos.h>

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <mutex>

namespace quadrille::runtime {
namespace {

int count_gpus() {
  int gpu_count = 0;
#if QUADRILLE_GPU
  const cudaError_t status = cudaGetDeviceCount(&gpu_count);
  if (status != cudaSuccess || gpu_count == 0) {
    cudaGetLastError();
    fail("this build needs an NVIDIA GPU and finds none (", cudaGetErrorString(status),
         "). Check nvidia-smi, or configure with -DQUADRILLE_GPU=OFF.");
  }
#endif
  return gpu_count;
}

bool owns_kokkos = false;

void finalize_kokkos() {
  if (owns_kokkos && is_running())
    Kokkos::finalize();
}

/// From 9.5 deal.II has Kokkos::finalize() empty its static pools of vectors, so they must still exist then.
/// At exit, the main thread's thread-local objects are destroyed before all static objects.
struct FinalizationGuard {
  bool is_main_thread = gettid() == getpid();
  ~FinalizationGuard() {
    if (is_main_thread)
      finalize_kokkos();
  }
};
[[maybe_unused]] const bool is_guard_registered = [] {
  thread_local const FinalizationGuard guard;
  return guard.is_main_thread;
}();

} // namespace

void initialize() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (is_running())
      return;
    detail::initialize_kokkos(detail::select_gpu_index(count_gpus(), detail::get_environment_variable));
    owns_kokkos = true;
    std::atexit(finalize_kokkos); // For an exit from another thread.
  });
  require(
      is_running(),
      "Kokkos was finalized, and cannot be initialized again. Finalize it after the last use of Quadrille.");
}

bool is_running() { return Kokkos::is_initialized(); }

void synchronize() {
  if (!is_running())
    return;
#if QUADRILLE_GPU
  detail::check_cuda_status(cudaDeviceSynchronize(), "a kernel failed");
#else
  Kokkos::fence();
#endif
}

std::string get_backend_name() {
  std::string name = ExecutionSpace::name();
  std::transform(name.begin(), name.end(), name.begin(), [](unsigned char c) { return std::tolower(c); });
  return name;
}

int n_threads() {
  initialize();
  return on_gpu ? 1 : ExecutionSpace().concurrency();
}

std::string get_device_name() {
#if QUADRILLE_GPU
  initialize();
  return ExecutionSpace().cuda_device_prop().name;
#else
  return "CPU";
#endif
}

} // namespace quadrille::runtime
