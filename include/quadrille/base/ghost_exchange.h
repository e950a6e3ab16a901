/// @file
/// The exchange of ghost values between ranks.
#pragma once

#include <quadrille/base/device_array.h>
#include <quadrille/base/layout.h>

#include <memory>
#include <span>
#include <vector>

namespace quadrille {

/// The buffers and MPI requests of one ghost exchange at a time. Kernels that are launched between a `start_`
/// call and its `finish_` call overlap with the communication. A `start_` call waits for earlier kernels,
/// unless this rank has no neighbor.
///
/// The buffers are in device memory if the MPI library reliably reports CUDA support, and in pinned memory
/// otherwise. The environment variable `QUADRILLE_CUDA_AWARE_MPI` (`ON`, `OFF` or `AUTO`) overrides that.
/// @tparam T `float`, `double`, or `std::complex` of either.
/// @ingroup base
template <typename T>
class GhostExchange {
public:
  /// Allocates the buffers. Not collective.
  /// @param layout The owned entries and ghosts of each rank.
  /// @throws Error if the memory is insufficient, or if `QUADRILLE_CUDA_AWARE_MPI` has changed to an invalid
  /// value since `layout` was constructed.
  explicit GhostExchange(std::shared_ptr<const Layout> layout);

  /// Starts to copy owned entries to the ghosts of other ranks. Collective.
  /// @param owned The Layout::n_owned() owned entries, in device memory.
  /// @throws Error if an earlier kernel failed on a GPU.
  void start_update(const T *owned);

  /// Waits for the messages of start_update(), and stores the received values. Collective.
  /// @param[out] ghosts The Layout::n_ghosts() ghost entries, in device memory.
  void finish_update(T *ghosts);

  /// Starts to add ghost entries to the entries of their owners. Collective.
  /// @param ghosts The Layout::n_ghosts() ghost entries, in device memory.
  /// @throws Error if an earlier kernel failed on a GPU.
  void start_sum(const T *ghosts);

  /// Waits for the messages of start_sum(), and adds the received values in a deterministic order.
  /// Collective.
  /// @param[in,out] owned The Layout::n_owned() owned entries, in device memory.
  void finish_sum(T *owned);

  /// Measures the memory consumption on this rank.
  /// @return The size of the buffers and index arrays, in bytes.
  std::size_t device_bytes() const;

private:
  void post_messages(std::span<const Layout::Neighbor> senders, T *receive_buffer,
                     std::span<const Layout::Neighbor> receivers, const T *send_buffer);
  void wait_for_messages();

  std::shared_ptr<const Layout> layout_;
  DeviceArray<T> export_buffer_, ghost_buffer_;
  DeviceArray<int> export_indices_;
  /// Offsets into the export buffer, sorted by the index of their owned entry.
  DeviceArray<int> sorted_offsets_;
  std::vector<MPI_Request> requests_;
};

} // namespace quadrille
