#include <quadrille/base/write_file.h>

#include "output_file.h"

#include <algorithm>

namespace quadrille {

void write_file(const std::filesystem::path &path, const std::function<void(std::ostream &)> &write) {
  detail::OutputFile file(path);
  std::ostream stream(&file);
  stream.imbue(std::locale::classic());
  try {
    write(stream);
  } catch (...) {
    file.require_no_error(); // It names the cause, which deal.II's ExcIO does not.
    throw;
  }
  file.require_no_error();
  require(!stream.fail(), "writing ", path.string(),
          " failed: an output operation set the stream's failbit.");
  file.commit();
}

// MPI-IO is no alternative: Open MPI reports success for writes to a full device.
void write_file(const std::filesystem::path &path, std::string_view local_part,
                const Communicator &communicator) {
  constexpr std::int64_t max_chunk_size = 1 << 22;
  constexpr int tag = 2;
  const std::vector<std::int64_t> sizes = communicator.all_gather(std::ssize(local_part));
  const auto for_each_chunk = [&](int rank, const auto &transfer) {
    for (std::int64_t offset = 0; offset < sizes[rank]; offset += max_chunk_size)
      transfer(offset, static_cast<int>(std::min(max_chunk_size, sizes[rank] - offset)));
  };
  int next_rank = 1;
  std::vector<char> chunk(communicator.rank() == 0 && communicator.size() > 1 ? max_chunk_size : 0);
  const auto receive_parts = [&](std::ostream &stream) {
    for (; next_rank < communicator.size(); ++next_rank)
      for_each_chunk(next_rank, [&](std::int64_t /*offset*/, int size) {
        MPI_Recv(chunk.data(), size, MPI_CHAR, next_rank, tag, communicator.handle(), MPI_STATUS_IGNORE);
        stream.write(chunk.data(), size);
      });
  };

  if (communicator.rank() != 0)
    for_each_chunk(communicator.rank(), [&](std::int64_t offset, int size) {
      MPI_Send(local_part.data() + offset, size, MPI_CHAR, 0, tag, communicator.handle());
    });
  communicator.collectively([&] {
    if (communicator.rank() != 0)
      return;
    try {
      write_file(path, [&](std::ostream &stream) { receive_parts(stream << local_part); });
    } catch (...) {
      // The other ranks block until their parts are received.
      std::ostream discarded(nullptr);
      receive_parts(discarded);
      throw;
    }
  });
}

void require_writable(const std::filesystem::path &path, const Communicator &communicator) {
  communicator.collectively([&] {
    if (communicator.rank() == 0) [[maybe_unused]]
      const detail::OutputTarget target(path);
  });
}

} // namespace quadrille
