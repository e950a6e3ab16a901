// The non-template functions of streams, workspaces and reductions.
#include <quadrille/base/runtime.h>
#include <quadrille/blas/kernels.h>

#include <atomic>
#include <cstring>

namespace quadrille::detail {

blas::Stream resolve_stream(blas::Stream stream) {
  runtime::initialize();
#if QUADRILLE_GPU
  if (stream == nullptr)
    return ExecutionSpace().cuda_stream();
#endif
  return stream;
}

} // namespace quadrille::detail

namespace quadrille::blas {

void synchronize([[maybe_unused]] Stream stream) {
#if QUADRILLE_GPU
  detail::check_cuda_status(cudaStreamSynchronize(detail::resolve_stream(stream)),
                            "a kernel or a copy failed");
#else
  runtime::synchronize();
#endif
}

Workspace::Workspace(Stream stream) : stream_(stream) {
#if QUADRILLE_GPU
  require(stream != cudaStreamPerThread,
          "a workspace needs a single stream, not cudaStreamPerThread. Pass one from cudaStreamCreate().");
#endif
}

std::size_t Workspace::get_bytes() const {
  const std::lock_guard lock(mutex_);
  return device_.get_bytes() + pinned_.get_bytes();
}

// Here and in acquire_lease(), freeing device memory waits for the kernels that may use it.
void Workspace::release() {
  const std::lock_guard lock(mutex_);
  device_ = {};
  pinned_ = {};
}

Workspace::Lease Workspace::acquire_lease(std::size_t partial_bytes, std::size_t total_bytes) {
  // Reallocation waits for the device, so the first allocation is large enough for common reductions.
  constexpr std::size_t counter_bytes = 128, min_device_bytes = 1 << 15, min_pinned_bytes = 512;
  std::unique_lock lock(mutex_);
  if (device_.size() < counter_bytes + partial_bytes) {
    device_ = DeviceArray<std::byte>("reduction workspace",
                                     counter_bytes + std::max(partial_bytes, min_device_bytes));
#if QUADRILLE_GPU
    detail::check_cuda_status(
        cudaMemsetAsync(device_.data(), 0, counter_bytes, detail::resolve_stream(stream_)), "zeroing");
#endif
  }
  if (pinned_.size() < total_bytes)
    pinned_ =
        DeviceArray<std::byte>("reduction total", std::max(total_bytes, min_pinned_bytes), Memory::pinned);
  return {std::move(lock), reinterpret_cast<unsigned int *>(device_.data()), device_.data() + counter_bytes,
          pinned_.data()};
}

} // namespace quadrille::blas

namespace quadrille::detail::vector_kernels {

void Extent::require_compatible(const char *label, std::size_t other_size, const Layout *other_layout) const {
  require((distributed_layout == nullptr) == (other_layout == nullptr), label,
          ": only one of two operands is distributed over several ranks. Give both the same layout.");
  if (distributed_layout == nullptr)
    fail(label, ": the operands have ", size, " and ", other_size,
         " entries. Call reinit() on one of them, or pass a subrange.");
  require(distributed_layout->has_same_partition(*other_layout), label, ": the operands have ",
          distributed_layout->size(), " and ", other_layout->size(),
          " entries with different partitions. Call reinit() on one of them.");
}

#if QUADRILLE_GPU
void wait_until_set(const char *label, const volatile int &flag, Stream stream) {
  // After about 100 microseconds polling gains little, and only the stream reports a failed kernel.
  constexpr int max_poll_count = 1 << 18;
  for (int poll_count = 0; flag == 0; ++poll_count)
    if (poll_count == max_poll_count)
      return detail::check_cuda_status(cudaStreamSynchronize(stream), label);
  std::atomic_thread_fence(std::memory_order_acquire);
}
#endif

void upload_on_stream(std::byte *device, std::span<const std::byte> host, [[maybe_unused]] Stream stream) {
#if QUADRILLE_GPU
  detail::check_cuda_status(
      cudaMemcpyAsync(device, host.data(), host.size(), cudaMemcpyHostToDevice, resolve_stream(stream)),
      "copy");
  blas::synchronize(stream);
#else
  std::memcpy(device, host.data(), host.size());
#endif
}

void reduce_over_ranks(std::span<std::byte> total, MPI_User_function *join,
                       const Communicator &communicator) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(total.size()), MPI_BYTE, &type);
  MPI_Type_commit(&type);
  MPI_Op operation = MPI_OP_NULL;
  MPI_Op_create(join, 1, &operation);
  MPI_Allreduce(MPI_IN_PLACE, total.data(), 1, type, operation, communicator.handle());
  MPI_Op_free(&operation);
  MPI_Type_free(&type);
}

} // namespace quadrille::detail::vector_kernels
