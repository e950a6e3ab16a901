#include <quadrille/sparse/coo_assembly.h>

#include "kernel_number.h"
#include "off_rank_entries.h"

#include <quadrille/sparse/add.h>

namespace quadrille {
using namespace detail::sparse;

namespace {

// Returns the value index of each coordinate, or -1 for a row of another rank.
DeviceArray<int> find_value_indices(const PatternView &view, const Coordinates &coordinates) {
  const DeviceArray<GlobalIndex> rows("coordinate rows", coordinates.rows),
      columns("coordinate columns", coordinates.columns);
  DeviceArray<int> value_indices("value indices", coordinates.size());
  DeviceArray<detail::MissingEntry> missing("missing entry", std::vector<detail::MissingEntry>(1));
  const GlobalIndex *row = rows.data(), *column = columns.data();
  int *value_index = value_indices.data();
  detail::MissingEntry *first_missing = missing.data();
  for_each_index(
      "quadrille: find value indices", value_indices.size(), KOKKOS_LAMBDA(std::int64_t k) {
        value_index[k] = view.find_value_index(row[k], column[k]);
        if (value_index[k] < 0 && row[k] >= view.first_row &&
            row[k] < view.first_row + view.n_rows * view.block_size)
          detail::record_missing_entry(first_missing, row[k], column[k]);
      });
  const detail::MissingEntry found = missing.to_host()[0];
  require(found.found == 0, "entry (", found.row, ", ", found.column,
          ") is outside the pattern. List it when creating the matrix.");
  return value_indices;
}

// Returns a layout of the matrix values whose ghosts are those that this rank adds to on other ranks, and
// sets the value indices of the off-rank coordinates to those ghosts.
std::shared_ptr<const Layout> make_exchange_layout(const Pattern &pattern, const OffRankEntries &off_rank,
                                                   DeviceArray<int> &value_indices) {
  const Communicator &communicator = pattern.get_communicator();
  const PatternView view = detail::get_expanded_view(pattern.view());
  const GlobalIndex first_value = Layout(communicator, view.n_values()).get_first_owned();
  std::vector<int> found;
  communicator.collectively([&] { found = find_value_indices(view, off_rank.received).to_host(); });
  std::vector<std::vector<GlobalIndex>> responses;
  auto next = found.begin();
  for (const std::size_t count : off_rank.received_counts)
    for (auto &response = responses.emplace_back(); response.size() < count;)
      response.push_back(first_value + *next++);
  responses = communicator.all_to_all(responses);

  std::vector<GlobalIndex> ghosts;
  for (const auto &response : responses)
    ghosts.insert(ghosts.end(), response.begin(), response.end());
  auto layout = std::make_shared<const Layout>(communicator, view.n_values(), std::move(ghosts));
  std::vector<int> host_indices = value_indices.to_host();
  for (std::size_t rank = 0; rank < responses.size(); ++rank)
    for (std::size_t k = 0; k < responses[rank].size(); ++k)
      host_indices[off_rank.sent_indices[rank][k]] =
          static_cast<int>(layout->n_owned() - 1 - layout->get_local_index(responses[rank][k]));
  upload(value_indices.data(), host_indices.data(), host_indices.size());
  return layout;
}

template <typename T>
void scatter_add_values(T *owned_values, T *off_rank_values, const int *value_indices, const T *values,
                        std::int64_t n) {
  for_each_index(
      "quadrille: add COO values", n, KOKKOS_LAMBDA(std::int64_t k) {
        detail::add_atomically(value_indices[k] >= 0 ? owned_values + value_indices[k]
                                                     : off_rank_values + (-1 - value_indices[k]),
                               values[k]);
      });
}

} // namespace

template <typename T>
CooAssembly<T>::CooAssembly(std::shared_ptr<const Pattern> pattern, const Coordinates &coordinates)
    : pattern_(std::move(pattern)) {
  const OffRankEntries off_rank(pattern_->shape(), coordinates);
  pattern_->get_communicator().collectively([&] {
    const PatternView view = detail::get_expanded_view(pattern_->view());
    detail::require_indexable(view.n_values());
    value_indices_ = find_value_indices(view, coordinates);
  });
  if (pattern_->get_communicator().size() == 1)
    return;
  const auto layout = make_exchange_layout(*pattern_, off_rank, value_indices_);
  off_rank_values_ = DeviceArray<T>("values for other ranks", layout->n_ghosts());
  exchange_.emplace(layout);
}

template <typename T>
void CooAssembly<T>::set_values(SparseMatrix<T> &matrix, const DeviceArray<T> &values) {
  pattern_->get_communicator().collectively([&] {
    require(matrix.pattern() == pattern_,
            "set_values: the matrix has another pattern. Create one CooAssembly per pattern.");
    require(values.size() == value_indices_.size(), "set_values: ", values.size(), " values for ",
            value_indices_.size(), " coordinates. Pass one for each, in the order of the list.");
  });
  matrix.assemble([&](const MatrixView<T> &view) { add_values(view, values.data()); });
}

template <typename T>
void CooAssembly<T>::add_values(const MatrixView<T> &matrix, const T *values) {
  require(
      matrix.offsets == pattern_->view().offsets &&
          matrix.format == detail::get_expanded_view(pattern_->view()).format,
      "add_values: the view has a different value layout. Call it inside assemble() of a matrix with this "
      "CooAssembly's pattern.");
  off_rank_values_.set_zero();
  scatter_add_values(cast_for_kernel(matrix.values), cast_for_kernel(off_rank_values_.data()),
                     value_indices_.data(), cast_for_kernel(values), value_indices_.size());
  if (exchange_) {
    exchange_->start_sum(off_rank_values_.data());
    exchange_->finish_sum(matrix.values);
  }
}

#define QUADRILLE_INSTANTIATE(T) template class CooAssembly<T>;
QUADRILLE_FOR_EACH_NUMBER(QUADRILLE_INSTANTIATE)
#undef QUADRILLE_INSTANTIATE

} // namespace quadrille
