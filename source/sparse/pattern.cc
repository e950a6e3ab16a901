#include <quadrille/sparse/pattern.h>

#include "off_rank_entries.h"

#include <quadrille/blas/entry.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

namespace quadrille {
using namespace detail::sparse;

namespace {

constexpr std::int64_t index_limit = std::numeric_limits<int>::max();

void check_shape(Format format, const MatrixShape &shape, int block_size) {
  const Layout &rows = *shape.rows, &columns = *shape.columns;
  require(format == Format::csr || rows.has_same_partition(columns), "the format ", name(format),
          " needs a square matrix whose row and column partitions match; this one is ", rows.size(), " x ",
          columns.size(), ". Use Csr.");
  require(rows.get_starts().size() == columns.get_starts().size(),
          "a matrix's rows and columns must be distributed over the same ranks.");
  require(block_size >= 1, "a block size cannot be ", block_size, ".");
  for (const GlobalIndex start : rows.get_starts())
    require(start % block_size == 0, "blocks of size ", block_size, " do not fit: a rank's rows end at ",
            start, ". Give each rank whole blocks.");
  rows.get_communicator().collectively([&] {
    require(std::max(rows.n_owned(), columns.n_owned()) < index_limit, "a rank has ", rows.n_owned(),
            " rows and ", columns.n_owned(), " columns; the limit is 2^31 - 2. Use more ranks.");
    detail::require_indexable(rows.n_owned() * block_size);
  });
}

// Compressed rows on the host, with sorted columns.
struct Graph {
  // `for_each(visit)` calls visit(row, column) for all entries, which may repeat.
  template <typename ForEach>
  Graph(int n_rows, const ForEach &for_each) : offsets(n_rows + 1) {
    std::vector<std::int64_t> ends(n_rows + 1);
    for_each([&](int row, int) { ++ends[row + 1]; });
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    columns.resize(ends.back());
    for_each([&](int row, int column) { columns[ends[row]++] = column; });
    auto output = columns.begin();
    for (int row = 0; row < n_rows; ++row) {
      const auto begin = columns.begin() + (row > 0 ? ends[row - 1] : 0), end = columns.begin() + ends[row];
      if (!std::is_sorted(begin, end))
        std::sort(begin, end);
      const auto last = std::unique(begin, end);
      output = output == begin ? last : std::copy(begin, last, output);
      detail::require_indexable(output - columns.begin());
      offsets[row + 1] = static_cast<int>(output - columns.begin());
    }
    columns.erase(output, columns.end());
  }

  std::vector<int> offsets, columns;
};

// Splits the entries of each row, after its first `skipped`, into segments.
std::vector<Pattern::Segment> split_into_segments(const std::vector<int> &offsets, int skipped) {
  constexpr std::int64_t length = 256;
  std::vector<Pattern::Segment> segments;
  for (int row = 0; row + 1 < static_cast<int>(offsets.size()); ++row)
    for (std::int64_t k = std::int64_t{offsets[row]} + skipped, end = offsets[row + 1]; k < end; k += length)
      segments.push_back({row, static_cast<int>(k), static_cast<int>(std::min(k + length, end))});
  return segments;
}

} // namespace

const char *name(Format format) {
  return std::array{"csr", "msr", "block_diagonal_msr", "block_msr", "edge", "symmetric_edge"}[int(format)];
}

void detail::require_indexable(std::int64_t n_values) {
  require(n_values <= index_limit, "a rank's part of the matrix has at least ", n_values,
          " values; the limit is 2^31 - 1. Use more ranks.");
}

MatrixShape MatrixShape::even(GlobalIndex m, GlobalIndex n, const Communicator &communicator,
                              int block_size) {
  const auto make_layout = [&](GlobalIndex size) {
    require(block_size >= 1 && size % block_size == 0, "blocks of size ", block_size, " do not fit a ", m,
            " x ", n, " matrix. Choose a size that divides both.");
    const GlobalIndex blocks = size / block_size;
    const GlobalIndex local_blocks =
        blocks / communicator.size() + (communicator.rank() < blocks % communicator.size());
    return std::make_shared<const Layout>(communicator, local_blocks * block_size);
  };
  return {make_layout(m), make_layout(n)};
}

Pattern::Pattern(Format format, const MatrixShape &shape, const Coordinates &coordinates, int block_size)
    : shape_(shape) {
  const int b = format == Format::block_msr || format == Format::block_diagonal_msr ? block_size : 1;
  check_shape(format, shape, b);
  const OffRankEntries off_rank(shape, coordinates);
  const OwnedRange rows(*shape.rows), columns(*shape.columns);
  view_.first_row = shape.rows->get_first_owned();
  view_.first_column = shape.columns->get_first_owned();
  const auto to_block_index = [b](GlobalIndex local) {
    return b == 1 ? static_cast<int>(local) : static_cast<int>(local) / b;
  };
  // Calls visit(local block row, global scalar column) for the entries with owned columns, or for the others.
  const auto for_each_entry = [&](bool owned, const auto &visit) {
    if (!owned && get_communicator().size() == 1)
      return;
    for (const Coordinates *list : {&coordinates, &off_rank.received})
      for (std::size_t k = 0; k < list->size(); ++k)
        if (rows.is_element(list->rows[k]) && columns.is_element(list->columns[k]) == owned)
          visit(to_block_index(list->rows[k] - view_.first_row), list->columns[k]);
  };

  std::vector<GlobalIndex> ghosts, scalar_ghosts;
  for_each_entry(false, [&](int, GlobalIndex column) { ghosts.push_back(column / b); });
  std::ranges::sort(ghosts);
  ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
  for (const GlobalIndex ghost : ghosts)
    for (int c = 0; c < b; ++c)
      scalar_ghosts.push_back(ghost * b + c);
  shape_.columns =
      std::make_shared<Layout>(get_communicator(), shape.columns->n_owned(), std::move(scalar_ghosts));

  view_.format = format;
  view_.block_size = b;
  view_.n_rows = to_block_index(shape.rows->n_owned());
  view_.n_owned_columns = to_block_index(shape.columns->n_owned());
  view_.n_ghost_columns = static_cast<int>(ghosts.size());

  std::vector<int> offsets;
  get_communicator().collectively([&] {
    Graph owned_graph(view_.n_rows, [&](const auto &visit) {
      for_each_entry(true, [&](int i, GlobalIndex column) {
        const int j = to_block_index(column - view_.first_column);
        if (view_.has_edges() && j < i)
          visit(j, i);
        else if (format == Format::csr || i != j)
          visit(i, j);
      });
    });
    Graph ghost_graph(ghosts.empty() ? 0 : view_.n_rows, [&](const auto &visit) {
      for_each_entry(false, [&](int i, GlobalIndex column) {
        visit(i, view_.n_owned_columns +
                     detail::find_sorted(ghosts.data(), 0, view_.n_ghost_columns, column / b));
      });
    });
    detail::require_indexable(
        static_cast<std::int64_t>(owned_graph.columns.size() + ghost_graph.columns.size()));
    view_.n_owned_entries = owned_graph.offsets.back();
    view_.n_entries = view_.n_owned_entries + ghost_graph.offsets.back();
    detail::require_indexable(view_.n_values());
    for (int &offset : ghost_graph.offsets)
      offset += view_.n_owned_entries;
    owned_graph.columns.insert(owned_graph.columns.end(), ghost_graph.columns.begin(),
                               ghost_graph.columns.end());

    std::vector<int> edge_rows;
    for (int i = 0; view_.has_edges() && i < view_.n_rows; ++i)
      edge_rows.resize(owned_graph.offsets[i + 1], i);
    view_.offsets = (offsets_ = {"row offsets", owned_graph.offsets}).data();
    view_.ghost_offsets = (ghost_offsets_ = {"row offsets of ghost columns", ghost_graph.offsets}).data();
    view_.columns = (columns_ = {"columns", owned_graph.columns}).data();
    view_.edge_rows = (edge_rows_ = {"rows of edges", edge_rows}).data();
    view_.ghosts = (ghosts_ = {"ghost columns", ghosts}).data();
    ghost_segments_ = {"segments with ghost columns", split_into_segments(ghost_graph.offsets, 0)};
    offsets = std::move(owned_graph.offsets);
  });

  mean_row_length_ = static_cast<double>(get_communicator().sum(view_.n_owned_entries)) /
                     static_cast<double>(std::max<GlobalIndex>(shape.rows->size() / b, 1));
  head_length_ = static_cast<int>(std::clamp<double>(8 * mean_row_length_, 64, max_head_length));
  tails_ = {"tails of long rows", split_into_segments(offsets, head_length_)};
}

std::size_t Pattern::device_bytes() const {
  return offsets_.get_bytes() + ghost_offsets_.get_bytes() + columns_.get_bytes() + edge_rows_.get_bytes() +
         ghosts_.get_bytes() + tails_.get_bytes() + ghost_segments_.get_bytes();
}

} // namespace quadrille
