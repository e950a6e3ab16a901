/// @file
/// The distribution of the entries of a vector over the MPI ranks.
#pragma once

#include <quadrille/base/communicator.h>

#include <cstdint>
#include <vector>

namespace quadrille {

/// The index of a vector entry in the numbering of all ranks.
/// @ingroup base
using GlobalIndex = std::int64_t;

/// The partition of a vector, with the communication pattern of its ghost exchange. It corresponds to
/// deal.II's `Utilities::MPI::Partitioner`.
///
/// Each rank owns a contiguous range of entries, in rank order, and may store copies of other entries: its
/// ghosts. Local storage contains the owned entries, then the ghosts by ascending global index.
/// @ingroup base
class Layout {
public:
  /// A rank that exchanges ghost values with this one, and its range in a list of ghosts or exported entries.
  struct Neighbor {
    int rank;  ///< The rank of the neighbor.
    int begin; ///< The offset of its first entry in the list.
    int count; ///< The number of its entries.
  };

  /// Constructs a serial layout, in which this process owns all entries.
  /// @param size The number of entries.
  /// @throws Error if `size` is negative.
  explicit Layout(GlobalIndex size = 0);

  /// Constructs a distributed layout. Collective.
  /// @param communicator The ranks.
  /// @param n_owned The number of entries that this rank owns.
  /// @param ghosts The global indices of this rank's ghosts, in any order. Duplicates are ignored.
  /// @throws Error on every rank if on any rank `n_owned` is negative, a ghost is out of range or locally
  /// owned, or the environment variable `QUADRILLE_CUDA_AWARE_MPI` is invalid; or if one of several ranks
  /// stores 2^31 or more entries.
  Layout(Communicator communicator, GlobalIndex n_owned, std::vector<GlobalIndex> ghosts = {});

  /// Gives access to the ranks.
  /// @return The communicator over which the entries are distributed.
  const Communicator &get_communicator() const { return communicator_; }

  /// Counts the entries of all ranks.
  /// @return The global size, without ghosts.
  GlobalIndex size() const { return starts_.back(); }

  /// Locates the locally owned range.
  /// @return The global index of its first entry.
  GlobalIndex get_first_owned() const { return starts_[communicator_.rank()]; }

  /// Counts the locally owned entries.
  /// @return Their number.
  std::int64_t n_owned() const { return starts_[communicator_.rank() + 1] - get_first_owned(); }

  /// Counts the ghosts of this rank.
  /// @return Their number.
  std::int64_t n_ghosts() const { return static_cast<std::int64_t>(ghosts_.size()); }

  /// Lists the ghosts of this rank.
  /// @return Their global indices, in ascending order.
  const std::vector<GlobalIndex> &get_ghosts() const { return ghosts_; }

  /// Lists the owned ranges of all ranks.
  /// @return The first global index of each rank, followed by size().
  const std::vector<GlobalIndex> &get_starts() const { return starts_; }

  /// Finds the owner of an entry.
  /// @param index A global index in [0, size()).
  /// @return The rank that owns it.
  int get_owner(GlobalIndex index) const;

  /// Converts a global index to a local one.
  /// @param index A global index.
  /// @return Its index in local storage, or -1 if it is neither locally owned nor a ghost.
  std::int64_t get_local_index(GlobalIndex index) const;

  /// Compares the owned ranges of two layouts, and ignores their ghosts. It does not communicate, and its
  /// result is equal on all ranks.
  /// @param other The second layout.
  /// @return Whether every rank owns the same range in both.
  bool has_same_partition(const Layout &other) const { return this == &other || starts_ == other.starts_; }

  /// Lists the owners of this rank's ghosts.
  /// @return Each owner with its range in get_ghosts(), in rank order.
  const std::vector<Neighbor> &get_sources() const { return sources_; }

  /// Lists the ranks that have locally owned entries as ghosts.
  /// @return Each such rank with its range in get_export_indices(), in rank order.
  const std::vector<Neighbor> &get_targets() const { return targets_; }

  /// Lists the locally owned entries that are ghosts of other ranks.
  /// @return Their local indices, grouped by the ranks of get_targets().
  const std::vector<int> &get_export_indices() const { return export_indices_; }

private:
  Communicator communicator_;
  std::vector<GlobalIndex> starts_, ghosts_;
  std::vector<Neighbor> sources_, targets_;
  std::vector<int> export_indices_;
};

} // namespace quadrille
