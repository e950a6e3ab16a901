// Sends coordinates to the ranks that own their rows.
#pragma once

#include <quadrille/sparse/pattern.h>

namespace quadrille::detail::sparse {

/// The result of sending each coordinate in another rank's row to that rank.
struct OffRankEntries {
  /// Collective. Throws if a coordinate is outside `shape`.
  OffRankEntries(const MatrixShape &shape, const Coordinates &coordinates);

  /// For each rank, the indices into `coordinates` of the entries sent to it.
  std::vector<std::vector<std::size_t>> sent_indices;
  /// The received coordinates, ordered by source rank, and their number for each rank.
  Coordinates received;
  std::vector<std::size_t> received_counts;
};

} // namespace quadrille::detail::sparse
