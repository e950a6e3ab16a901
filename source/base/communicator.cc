#include <quadrille/base/communicator.h>

#include <cstring>
#include <limits>

namespace quadrille {

Communicator::Communicator(MPI_Comm communicator) {
  int is_initialized = 0;
  MPI_Initialized(&is_initialized);
  if (is_initialized == 0)
    return;
  MPI_Comm_rank(communicator, &rank_);
  MPI_Comm_size(communicator, &size_);
  if (size_ == 1)
    return;
  duplicate_.reset(new MPI_Comm, [](MPI_Comm *duplicate) {
    int is_finalized = 0;
    MPI_Finalized(&is_finalized);
    if (is_finalized == 0)
      MPI_Comm_free(duplicate);
    delete duplicate;
  });
  MPI_Comm_dup(communicator, duplicate_.get());
}

void Communicator::propagate_exception(const std::function<void()> &function) const {
  if (size_ == 1)
    return function();
  std::string message;
  int failed_rank = size_;
  try {
    function();
  } catch (const std::exception &error) {
    message = error.what();
    failed_rank = rank_;
  }
  MPI_Allreduce(MPI_IN_PLACE, &failed_rank, 1, MPI_INT, MPI_MIN, handle());
  if (failed_rank == size_)
    return;
  int length = static_cast<int>(message.size());
  MPI_Bcast(&length, 1, MPI_INT, failed_rank, handle());
  message.resize(length);
  MPI_Bcast(message.data(), length, MPI_CHAR, failed_rank, handle());
  fail(message, " (rank ", failed_rank, ")");
}

std::int64_t Communicator::sum(std::int64_t value) const {
  if (size_ > 1)
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_SUM, handle());
  return value;
}

void Communicator::sum(std::span<double> values) const {
  if (size_ > 1)
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                  handle());
}

std::int64_t Communicator::max(std::int64_t value) const {
  if (size_ > 1)
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MAX, handle());
  return value;
}

std::vector<std::int64_t> Communicator::all_gather(std::int64_t value) const {
  std::vector<std::int64_t> values(size_, value);
  if (size_ > 1)
    MPI_Allgather(&value, 1, MPI_INT64_T, values.data(), 1, MPI_INT64_T, handle());
  return values;
}

void Communicator::exchange_messages(std::span<const std::span<const std::byte>> messages,
                                     std::size_t entry_bytes, const AllocateBuffer &allocate_buffer) const {
  std::vector<int> send_counts(size_);
  collectively([&] {
    require(messages.size() == send_counts.size(), "all_to_all: ", messages.size(), " lists for ", size_,
            " ranks.");
    for (int r = 0; r < size_; ++r) {
      const std::size_t entry_count = r == rank_ ? 0 : messages[r].size() / entry_bytes;
      require(entry_count <= std::numeric_limits<int>::max(), "a message of ", entry_count,
              " entries is too long for MPI. Use more ranks.");
      send_counts[r] = static_cast<int>(entry_count);
    }
  });
  if (const auto local = messages[rank_]; !local.empty())
    std::memcpy(allocate_buffer(rank_, local.size() / entry_bytes).data(), local.data(), local.size());
  if (size_ == 1)
    return;

  std::vector<int> receive_counts(size_);
  MPI_Alltoall(send_counts.data(), 1, MPI_INT, receive_counts.data(), 1, MPI_INT, handle());
  MPI_Datatype entry_type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(entry_bytes), MPI_BYTE, &entry_type);
  MPI_Type_commit(&entry_type);
  std::vector<MPI_Request> requests;
  constexpr int tag = 1;
  for (int r = 0; r < size_; ++r) {
    if (receive_counts[r] > 0)
      MPI_Irecv(allocate_buffer(r, receive_counts[r]).data(), receive_counts[r], entry_type, r, tag, handle(),
                &requests.emplace_back());
    if (send_counts[r] > 0)
      MPI_Isend(messages[r].data(), send_counts[r], entry_type, r, tag, handle(), &requests.emplace_back());
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  MPI_Type_free(&entry_type);
}

} // namespace quadrille
