#include <quadrille/sparse/matrix.h>

#include "instantiate.h"
#include "merge.h"
#include "product.h"

#include <quadrille/blas/detail/vector_checks.h>
#include <quadrille/sparse/coo_assembly.h>

#include <algorithm>

namespace quadrille {
using namespace detail::sparse;

namespace {

std::vector<int> download_indices(const int *device, std::size_t n) {
  std::vector<int> host(n);
  download(host.data(), device, n);
  return host;
}

// Lists the scalar entries of the owned rows, and returns their value indices.
std::vector<int> list_entries(const Pattern &pattern, Coordinates &coordinates) {
  const PatternView &view = pattern.view();
  const int b = view.block_size;
  const auto offsets = download_indices(view.offsets, view.n_rows + 1),
             columns = download_indices(view.columns, view.n_entries);
  const auto ghost_offsets =
      download_indices(view.ghost_offsets, view.n_ghost_columns > 0 ? view.n_rows + 1 : 0);
  const std::vector<GlobalIndex> &ghosts = pattern.shape().columns->get_ghosts();
  std::vector<int> value_indices;
  value_indices.reserve(view.n_values());
  coordinates.reserve(view.n_values());
  // A block that is not dense is one value times the identity.
  const auto list_block = [&](int i, int j, std::int64_t value_index, bool dense) {
    const GlobalIndex column =
        j < view.n_owned_columns ? view.first_column + j * b : ghosts[(j - view.n_owned_columns) * b];
    for (int r = 0; r < b; ++r)
      for (int c = dense ? 0 : r; c < (dense ? b : r + 1); ++c) {
        coordinates.push_back(view.first_row + i * b + r, column + c);
        value_indices.push_back(static_cast<int>(dense ? value_index + r * b + c : value_index));
      }
  };
  for (int i = 0, w = view.get_entry_width(); i < view.n_rows; ++i) {
    if (view.format != Format::csr)
      list_block(i, i, view.get_diagonal_offset() + i * b * b, true);
    for (int k = offsets[i]; k < offsets[i + 1]; ++k) {
      list_block(i, columns[k], k * w * w, w == b);
      if (view.has_edges())
        list_block(columns[k], i, (view.format == Format::edge ? view.get_mirror_offset() : 0) + k, true);
    }
    if (!ghost_offsets.empty())
      for (int k = ghost_offsets[i]; k < ghost_offsets[i + 1]; ++k)
        list_block(i, columns[k], k * w * w, w == b);
  }
  return value_indices;
}

void check_vector(const char *name, const Layout &vector, const Layout &expected) {
  constexpr const char *remedy = " Create it with initialize_dof_vector() or initialize_range_vector().";
  require(vector.size() == expected.size(), "apply: ", name, " has ", vector.size(),
          " entries, the matrix expects ", expected.size(), ".", remedy);
  require(vector.has_same_partition(expected), "apply: ", name, " does not have the partition of the matrix.",
          remedy);
}

} // namespace

template <typename T>
SparseMatrix<T>::SparseMatrix(std::shared_ptr<const Pattern> pattern) : pattern_(std::move(pattern)) {
  pattern_->get_communicator().collectively([&] {
    values_ = DeviceArray<T>("matrix values", pattern_->view().n_values());
    values_.set_zero();
    missing_ = DeviceArray<detail::MissingEntry>("missing entry", 1);
    product_ = std::make_unique<SparseProduct<T>>(*pattern_, values_.data());
  });
}

template <typename T>
SparseMatrix<T>::SparseMatrix(Format format, const MatrixShape &shape, const Triplets<T> &triplets,
                              int block_size)
    : SparseMatrix(std::make_shared<Pattern>(format, shape, triplets.coordinates, block_size)) {
  CooAssembly<T>(pattern_, triplets.coordinates).set_values(*this, {"values of triplets", triplets.values});
}

template <typename T>
SparseMatrix<T>::SparseMatrix(SparseMatrix &&) noexcept = default;
template <typename T>
SparseMatrix<T> &SparseMatrix<T>::operator=(SparseMatrix &&) noexcept = default;
template <typename T>
SparseMatrix<T>::~SparseMatrix() = default;

template <typename T>
std::size_t SparseMatrix<T>::device_bytes() const {
  return pattern_->device_bytes() + values_.get_bytes() + product_->device_bytes();
}

template <typename T>
Triplets<T> SparseMatrix<T>::to_host() const {
  Triplets<T> triplets{shape().rows->size(), shape().columns->size(), {}, {}};
  const std::vector<int> value_indices = list_entries(*pattern_, triplets.coordinates);
  const std::vector<T> values = values_.to_host();
  triplets.values.resize(value_indices.size());
  std::transform(value_indices.begin(), value_indices.end(), triplets.values.begin(),
                 [&](int value_index) { return values[value_index]; });
  return triplets;
}

template <typename T>
void SparseMatrix<T>::apply(T alpha, const Vector<T> &x, T beta, Vector<T> &y, Multiply options) const {
  const bool transpose = has_option(options, Multiply::transpose);
  check_vector("x", *x.layout(), transpose ? *shape().rows : *shape().columns);
  check_vector("y", *y.layout(), transpose ? *shape().columns : *shape().rows);
  detail::require_no_overlap("apply", x, y);
  for (const T *entries : {x.data(), std::as_const(y).data()})
    require(reinterpret_cast<std::uintptr_t>(entries) % sizeof(T) == 0,
            "apply: a vector wraps memory that does not start at a multiple of ", sizeof(T),
            " bytes. Copy it first.");
  require(!has_option(options, Multiply::exclude_diagonal) || pattern_->is_square(),
          "apply: exclude_diagonal needs a square matrix whose row and column partitions match.");
  require(!has_option(options, Multiply::ghosts_are_current) || transpose || x.layout() == shape().columns,
          "apply: with ghosts_are_current, x must come from this matrix's initialize_dof_vector().");
  product_->apply(alpha, x.data(), beta, y.data(), options);
}

template <typename T>
void SparseMatrix<T>::call_with_view(const PatternView &view, T *values, const ViewFunction &function) {
  ++version_.count;
  missing_.set_zero();
  pattern_->get_communicator().collectively([&] {
    try {
      function({view, values, missing_.data()});
    } catch (...) {
      product_->refresh();
      throw;
    }
    if (values == values_.data())
      product_->refresh();
    const detail::MissingEntry missing = missing_.to_host()[0];
    require(missing.found == 0, "entry (", missing.row, ", ", missing.column,
            ") was added outside this rank's pattern. List it when creating the matrix; for other ranks' "
            "rows use CooAssembly.");
  });
}

template <typename T>
void SparseMatrix<T>::borrow(const ViewFunction &function) {
  call_with_view(pattern_->view(), values_.data(), function);
}

template <typename T>
void SparseMatrix<T>::assemble(const ViewFunction &function) {
  const PatternView expanded = detail::get_expanded_view(pattern_->view());
  if (expanded.format == pattern_->view().format) {
    values_.set_zero();
    return borrow(function);
  }
  DeviceArray<T> entries;
  pattern_->get_communicator().collectively([&] {
    detail::require_indexable(expanded.n_values());
    entries = DeviceArray<T>("entries before they are merged", expanded.n_values());
  });
  entries.set_zero();
  call_with_view(expanded, entries.data(), function);
  merge_shared_values(*pattern_, entries.data(), values_.data(), missing_);
  product_->refresh();
}

#define QUADRILLE_INSTANTIATE(T) template class SparseMatrix<T>;
QUADRILLE_FOR_EACH_NUMBER(QUADRILLE_INSTANTIATE)
#undef QUADRILLE_INSTANTIATE

} // namespace quadrille
