#include <quadrille/base/ghost_exchange.h>

#include "cuda_aware_mpi.h"

#include <quadrille/base/kokkos.h>
#include <quadrille/base/runtime.h>

#include <algorithm>
#include <complex>
#include <numeric>

namespace quadrille {
namespace {

Memory select_message_memory(const Layout &layout) {
  // The override is read in every build and on one rank too, so that an invalid value always throws. The
  // constructor of a distributed Layout has validated it collectively.
  const std::optional<bool> override_value =
      detail::read_cuda_aware_override(detail::get_environment_variable);
  if (override_value == false || !on_gpu || layout.get_communicator().size() == 1)
    return Memory::pinned;
  return override_value == true || detail::is_mpi_cuda_aware() ? Memory::device : Memory::pinned;
}

// Kernels treat a complex number as two real numbers.
template <typename T>
using Real = decltype(std::abs(T()));
template <typename T>
constexpr int part_count = std::is_same_v<T, Real<T>> ? 1 : 2;

template <int part_count, typename R>
void pack_exports(R *buffer, const R *owned, const int *export_indices, std::int64_t count) {
  for_each_index(
      "quadrille: pack ghosts", count * part_count, KOKKOS_LAMBDA(std::int64_t i) {
        buffer[i] = owned[std::int64_t{export_indices[i / part_count]} * part_count + i % part_count];
      });
}

// The thread of an entry's first contribution sums all contributions to that entry.
template <int part_count, typename R>
void accumulate_ghosts(R *owned, const R *buffer, const int *export_indices, const int *sorted_offsets,
                       std::int64_t count) {
  for_each_index(
      "quadrille: sum ghosts", count * part_count, KOKKOS_LAMBDA(std::int64_t i) {
        const std::int64_t first = i / part_count, part = i % part_count,
                           entry = export_indices[sorted_offsets[first]];
        if (first > 0 && export_indices[sorted_offsets[first - 1]] == entry)
          return;
        R sum = 0;
        for (std::int64_t k = first; k < count && export_indices[sorted_offsets[k]] == entry; ++k)
          sum += buffer[std::int64_t{sorted_offsets[k]} * part_count + part];
        owned[entry * part_count + part] += sum;
      });
}

std::vector<int> sort_offsets_by_entry(const std::vector<int> &entries) {
  std::vector<int> offsets(entries.size());
  std::iota(offsets.begin(), offsets.end(), 0);
  std::ranges::stable_sort(offsets, [&](int a, int b) { return entries[a] < entries[b]; });
  return offsets;
}

} // namespace

template <typename T>
GhostExchange<T>::GhostExchange(std::shared_ptr<const Layout> layout)
    : layout_(std::move(layout)), export_buffer_("exported values", layout_->get_export_indices().size(),
                                                 select_message_memory(*layout_)),
      ghost_buffer_("ghost values", layout_->n_ghosts(), select_message_memory(*layout_)),
      export_indices_("exported entries", layout_->get_export_indices()),
      sorted_offsets_("exported entries, sorted", sort_offsets_by_entry(layout_->get_export_indices())) {
  requests_.reserve(layout_->get_sources().size() + layout_->get_targets().size());
}

template <typename T>
void GhostExchange<T>::start_update(const T *owned) {
  pack_exports<part_count<T>>(reinterpret_cast<Real<T> *>(export_buffer_.data()),
                              reinterpret_cast<const Real<T> *>(owned), export_indices_.data(),
                              export_indices_.size());
  post_messages(layout_->get_sources(), ghost_buffer_.data(), layout_->get_targets(), export_buffer_.data());
}

template <typename T>
void GhostExchange<T>::finish_update(T *ghosts) {
  wait_for_messages();
  copy_on_device(ghosts, ghost_buffer_.data(), ghost_buffer_.size());
}

template <typename T>
void GhostExchange<T>::start_sum(const T *ghosts) {
  copy_on_device(ghost_buffer_.data(), ghosts, ghost_buffer_.size());
  post_messages(layout_->get_targets(), export_buffer_.data(), layout_->get_sources(), ghost_buffer_.data());
}

template <typename T>
void GhostExchange<T>::finish_sum(T *owned) {
  wait_for_messages();
  accumulate_ghosts<part_count<T>>(reinterpret_cast<Real<T> *>(owned),
                                   reinterpret_cast<const Real<T> *>(export_buffer_.data()),
                                   export_indices_.data(), sorted_offsets_.data(), export_indices_.size());
}

template <typename T>
std::size_t GhostExchange<T>::device_bytes() const {
  return export_buffer_.get_bytes() + ghost_buffer_.get_bytes() + export_indices_.get_bytes() +
         sorted_offsets_.get_bytes();
}

template <typename T>
void GhostExchange<T>::post_messages(std::span<const Layout::Neighbor> senders, T *receive_buffer,
                                     std::span<const Layout::Neighbor> receivers, const T *send_buffer) {
  if (senders.empty() && receivers.empty())
    return;
  // MPI is not ordered with the CUDA stream, so all kernels that access either buffer must finish first.
  runtime::synchronize();
  constexpr int tag = 2;
  MPI_Datatype type = std::is_same_v<T, float>                 ? MPI_FLOAT
                      : std::is_same_v<T, double>              ? MPI_DOUBLE
                      : std::is_same_v<T, std::complex<float>> ? MPI_C_FLOAT_COMPLEX
                                                               : MPI_C_DOUBLE_COMPLEX;
  MPI_Comm communicator = layout_->get_communicator().handle();
  for (const auto &[rank, begin, count] : senders)
    MPI_Irecv(receive_buffer + begin, count, type, rank, tag, communicator, &requests_.emplace_back());
  for (const auto &[rank, begin, count] : receivers)
    MPI_Isend(send_buffer + begin, count, type, rank, tag, communicator, &requests_.emplace_back());
}

template <typename T>
void GhostExchange<T>::wait_for_messages() {
  if (!requests_.empty())
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  requests_.clear();
}

template class GhostExchange<float>;
template class GhostExchange<double>;
template class GhostExchange<std::complex<float>>;
template class GhostExchange<std::complex<double>>;

} // namespace quadrille
