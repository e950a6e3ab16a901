/// @file
/// An MPI communicator with the collective operations that Quadrille needs.
#pragma once

#include <quadrille/base/error.h>

#include <mpi.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace quadrille {

/// A private duplicate of an MPI communicator. Copies share the duplicate. With one rank it makes no MPI
/// call, so serial programs need not initialize MPI.
/// @ingroup base
class Communicator {
public:
  /// Constructs a communicator that contains only this process.
  Communicator() = default;

  /// Duplicates an MPI communicator. If MPI is not initialized, the result contains only this process.
  /// Collective.
  /// @param communicator The communicator to duplicate.
  explicit Communicator(MPI_Comm communicator);

  /// Gives access to MPI.
  /// @return The duplicate, or `MPI_COMM_SELF` if there is one rank.
  MPI_Comm handle() const { return duplicate_ ? *duplicate_ : MPI_COMM_SELF; }

  /// Identifies this process.
  /// @return Its rank, from 0 to size() - 1.
  int rank() const { return rank_; }

  /// Counts the processes.
  /// @return The number of ranks.
  int size() const { return size_; }

  /// Calls a function on each rank, and propagates an exception on any rank to all ranks. Collective.
  /// @tparam Function A callable type without parameters, which returns `void` or a movable type.
  /// @param function The rank-local work. It must not communicate.
  /// @return The result of `function` on this rank, by value.
  /// @throws Error on every rank if `function` throws a `std::exception` on any rank, with the message of the
  /// lowest such rank. With one rank the original exception propagates.
  template <std::invocable Function>
  std::remove_cvref_t<std::invoke_result_t<Function>> collectively(Function &&function) const {
    using Result = std::remove_cvref_t<std::invoke_result_t<Function>>;
    if constexpr (std::is_void_v<Result>) {
      propagate_exception(std::ref(function));
    } else {
      std::optional<Result> result;
      propagate_exception([&] { result.emplace(function()); });
      return std::move(result).value(); // NOLINT(bugprone-unchecked-optional-access): set unless it throws.
    }
  }

  /// Sums an integer over all ranks. Collective.
  /// @param value This rank's term.
  /// @return The sum, on every rank.
  std::int64_t sum(std::int64_t value) const;

  /// Sums an array over all ranks, entry by entry. Collective.
  /// @param[in,out] values This rank's terms, which the sums replace. Its size is equal on all ranks.
  void sum(std::span<double> values) const;

  /// Computes the maximum of an integer over all ranks. Collective.
  /// @param value This rank's value.
  /// @return The maximum, on every rank.
  std::int64_t max(std::int64_t value) const;

  /// Gathers one integer from each rank. Collective.
  /// @param value This rank's value.
  /// @return The values of all ranks, in rank order.
  std::vector<std::int64_t> all_gather(std::int64_t value) const;

  /// Sends one list to each rank. Collective.
  /// @tparam T A trivially copyable type.
  /// @param lists One list for each rank: `lists[r]` is sent to rank r.
  /// @return The received lists, indexed by the rank of the sender.
  /// @throws Error on every rank if `lists.size()` is not size() on some rank, or if a list for another rank
  /// has 2^31 or more entries.
  template <typename T>
  std::vector<std::vector<T>> all_to_all(const std::vector<std::vector<T>> &lists) const {
    std::vector<std::span<const std::byte>> messages;
    messages.reserve(lists.size());
    for (const auto &list : lists)
      messages.push_back(std::as_bytes(std::span(list)));
    std::vector<std::vector<T>> received(size_);
    exchange_messages(messages, sizeof(T), [&](int source_rank, std::size_t entry_count) {
      received[source_rank].resize(entry_count);
      return std::as_writable_bytes(std::span(received[source_rank]));
    });
    return received;
  }

private:
  /// Returns the buffer for the `entry_count` entries that `source_rank` sends.
  using AllocateBuffer = std::function<std::span<std::byte>(int source_rank, std::size_t entry_count)>;

  void propagate_exception(const std::function<void()> &function) const;
  void exchange_messages(std::span<const std::span<const std::byte>> messages, std::size_t entry_bytes,
                         const AllocateBuffer &allocate_buffer) const;

  std::shared_ptr<MPI_Comm> duplicate_;
  int rank_ = 0;
  int size_ = 1;
};

} // namespace quadrille
