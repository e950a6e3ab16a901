#include "off_rank_entries.h"

#include <quadrille/blas/entry.h>

#include <array>

namespace quadrille::detail::sparse {

OffRankEntries::OffRankEntries(const MatrixShape &shape, const Coordinates &coordinates) {
  const Communicator &communicator = shape.rows->get_communicator();
  const GlobalIndex m = shape.rows->size(), n = shape.columns->size();
  const OwnedRange owned(*shape.rows);
  sent_indices.resize(communicator.size());
  std::vector<std::vector<std::array<GlobalIndex, 2>>> outgoing(communicator.size());
  communicator.collectively([&] {
    require(coordinates.rows.size() == coordinates.columns.size(), "the coordinates have ",
            coordinates.rows.size(), " rows but ", coordinates.columns.size(), " columns.");
    for (std::size_t k = 0; k < coordinates.size(); ++k) {
      const GlobalIndex row = coordinates.rows[k], column = coordinates.columns[k];
      if (row < 0 || row >= m || column < 0 || column >= n)
        fail("entry (", row, ", ", column, ") is outside the ", m, " x ", n,
             " matrix. Indices count from 0.");
      if (!owned.is_element(row)) {
        const int owner = shape.rows->get_owner(row);
        sent_indices[owner].push_back(k);
        outgoing[owner].push_back({row, column});
      }
    }
  });
  for (const auto &list : communicator.all_to_all(outgoing)) {
    received_counts.push_back(list.size());
    for (const auto &[row, column] : list)
      received.push_back(row, column);
  }
}

} // namespace quadrille::detail::sparse
