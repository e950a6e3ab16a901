/// @file
/// The memory for the partial results of reductions.
#pragma once

#include <quadrille/base/device_array.h>
#include <quadrille/blas/stream.h>

#include <mutex>

namespace quadrille::blas {

/// The memory for the partial results of reductions. It starts empty and grows on demand. It belongs to one
/// stream, which serializes the reductions, and any number of threads may use it.
/// @ingroup vectors
class Workspace {
public:
  /// Creates an empty workspace.
  /// @param stream The stream of the reductions.
  /// @throws Error if `stream` is `cudaStreamPerThread`.
  explicit Workspace(Stream stream = nullptr);

  /// @return The stream passed to the constructor.
  Stream get_stream() const { return stream_; }
  /// @return The allocated device and pinned memory, in bytes.
  std::size_t get_bytes() const;
  /// Waits for pending reductions and frees the memory. The next reduction allocates again.
  void release();

  /// Exclusive access to the memory by one thread.
  struct Lease {
    /// Holds the mutex of the workspace.
    std::unique_lock<std::mutex> lock;
    /// The number of thread blocks that have finished; zero between reductions.
    unsigned int *finished_block_count;
    /// Device memory for one partial result per block.
    std::byte *partials;
    /// Pinned memory for the final result.
    std::byte *total;
  };

  /// Locks the workspace, and enlarges it if necessary.
  /// @param partial_bytes The required size of Lease::partials.
  /// @param total_bytes The required size of Lease::total.
  /// @return The memory, valid until the lease is destroyed.
  /// @throws Error if the allocation fails.
  Lease acquire_lease(std::size_t partial_bytes, std::size_t total_bytes);

private:
  Stream stream_;
  mutable std::mutex mutex_;
  DeviceArray<std::byte> device_, pinned_;
};

} // namespace quadrille::blas
