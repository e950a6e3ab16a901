#include <quadrille/base/layout.h>

#include "cuda_aware_mpi.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace quadrille {

Layout::Layout(GlobalIndex size) : starts_{0, size} { require(size >= 0, "a size cannot be ", size, "."); }

Layout::Layout(Communicator communicator, GlobalIndex n_owned, std::vector<GlobalIndex> ghosts)
    : communicator_(std::move(communicator)), starts_(communicator_.all_gather(n_owned)),
      ghosts_(std::move(ghosts)) {
  starts_.insert(starts_.begin(), 0);
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::ranges::sort(ghosts_);
  ghosts_.erase(std::unique(ghosts_.begin(), ghosts_.end()), ghosts_.end());

  std::vector<std::vector<int>> sent_requests(communicator_.size());
  communicator_.collectively([&] {
    // GhostExchange reads this variable without communication, so an invalid value on only some ranks would
    // leave the others waiting for messages.
    detail::read_cuda_aware_override(detail::get_environment_variable);
    require(n_owned >= 0, "a rank cannot own ", n_owned, " entries.");
    require(communicator_.size() == 1 || n_owned + n_ghosts() <= std::numeric_limits<int>::max(),
            "a rank has ", n_owned + n_ghosts(), " entries; the limit is 2^31 - 1. Use more ranks.");
    for (const GlobalIndex ghost : ghosts_) {
      require(ghost >= 0 && ghost < size(), "ghost ", ghost, " is outside the ", size(), " entries.");
      const int rank = get_owner(ghost);
      require(rank != communicator_.rank(), "entry ", ghost,
              " is both owned and a ghost. List only entries that other ranks own.");
      sent_requests[rank].push_back(static_cast<int>(ghost - starts_[rank]));
    }
  });

  const auto received_requests = communicator_.all_to_all(sent_requests);
  for (int rank = 0, ghost_offset = 0; rank < communicator_.size(); ++rank) {
    if (const int count = static_cast<int>(sent_requests[rank].size())) {
      sources_.push_back({rank, ghost_offset, count});
      ghost_offset += count;
    }
    if (const int count = static_cast<int>(received_requests[rank].size()))
      targets_.push_back({rank, static_cast<int>(export_indices_.size()), count});
    export_indices_.insert(export_indices_.end(), received_requests[rank].begin(),
                           received_requests[rank].end());
  }
}

int Layout::get_owner(GlobalIndex index) const {
  return static_cast<int>(std::ranges::upper_bound(starts_, index) - starts_.begin()) - 1;
}

std::int64_t Layout::get_local_index(GlobalIndex index) const {
  if (index >= get_first_owned() && index < get_first_owned() + n_owned())
    return index - get_first_owned();
  const auto ghost = std::ranges::lower_bound(ghosts_, index);
  return ghost != ghosts_.end() && *ghost == index ? n_owned() + (ghost - ghosts_.begin()) : -1;
}

} // namespace quadrille
