#include "merge.h"

#include "kernel_number.h"

#include <quadrille/blas/detail/abs1.h>
#include <quadrille/sparse/detail/atomic_update.h>

#include <limits>

namespace quadrille::detail::sparse {
namespace {

// `tolerance` is relative to the largest magnitude in a block row.
template <typename N>
void find_mismatch(const PatternView &expanded, const N *entries, double tolerance, MissingEntry *mismatch) {
  for_each_index(
      "quadrille: check shared values", expanded.n_rows, KOKKOS_LAMBDA(std::int64_t i) {
        const int b = expanded.block_size;
        double max_magnitude = 0, max_difference = 0;
        int mismatch_column = 0;
        for (int k = 0; k < b * b; ++k)
          max_magnitude =
              fmax(max_magnitude, abs1<double>(entries[expanded.get_diagonal_offset() + i * b * b + k]));
        for (int part = 0; part < (expanded.has_edges() || expanded.n_ghost_columns == 0 ? 1 : 2); ++part) {
          const int *offsets = part == 0 ? expanded.offsets : expanded.ghost_offsets;
          for (int k = offsets[i] * b * b; k < offsets[i + 1] * b * b; ++k) {
            const int entry = k / (b * b);
            const N shared = expanded.has_edges()         ? entries[expanded.get_mirror_offset() + k]
                             : k % (b * b) % (b + 1) == 0 ? entries[entry * b * b]
                                                          : N(0);
            max_magnitude = fmax(max_magnitude, abs1<double>(entries[k]));
            if (const double difference = abs1<double>(entries[k] - shared);
                difference > max_difference || difference != difference) {
              max_difference = difference;
              mismatch_column = expanded.columns[entry];
            }
          }
        }
        if (!(max_difference <= tolerance * max_magnitude))
          record_missing_entry(mismatch, expanded.first_row + i * b,
                               mismatch_column < expanded.n_owned_columns
                                   ? expanded.first_column + mismatch_column * b
                                   : expanded.ghosts[mismatch_column - expanded.n_owned_columns] * b);
      });
}

template <typename N>
void copy_strided(N *to, const N *from, int stride, std::int64_t n) {
  for_each_index(
      "quadrille: merge shared values", n, KOKKOS_LAMBDA(std::int64_t k) { to[k] = from[k * stride]; });
}

} // namespace

template <typename T>
void merge_shared_values(const Pattern &pattern, const T *entries, T *values,
                         DeviceArray<MissingEntry> &mismatch) {
  const PatternView &view = pattern.view(), expanded = get_expanded_view(view);
  find_mismatch(expanded, cast_for_kernel(entries), 256 * std::numeric_limits<blas::Real<T>>::epsilon(),
                mismatch.data());
  pattern.get_communicator().collectively([&] {
    const MissingEntry first_mismatch = mismatch.to_host()[0];
    if (view.has_edges())
      require(first_mismatch.found == 0, "the matrix is not symmetric at (", first_mismatch.row, ", ",
              first_mismatch.column, "). Use EdgeMatrix.");
    require(first_mismatch.found == 0, "the block at (", first_mismatch.row, ", ", first_mismatch.column,
            ") is not a multiple of the identity. Use BlockMsr.");
  });
  copy_strided(cast_for_kernel(values), cast_for_kernel(entries), view.block_size * view.block_size,
               view.n_entries);
  copy_on_device(values + view.get_diagonal_offset(), entries + expanded.get_diagonal_offset(),
                 view.get_mirror_offset() - view.get_diagonal_offset());
}

#define QUADRILLE_INSTANTIATE(T)                                                                             \
  template void merge_shared_values(const Pattern &, const T *, T *, DeviceArray<MissingEntry> &);
QUADRILLE_FOR_EACH_NUMBER(QUADRILLE_INSTANTIATE)
#undef QUADRILLE_INSTANTIATE

} // namespace quadrille::detail::sparse
