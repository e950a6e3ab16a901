// Converts one value per entry to the formats in which several entries share a value.
#pragma once

#include <quadrille/sparse/pattern.h>

namespace quadrille::detail::sparse {

/// Collective. Sets `values` from `entries`, which has the layout of get_expanded_view(). Throws before
/// writing if entries that share a value differ by more than rounding.
template <typename T>
void merge_shared_values(const Pattern &pattern, const T *entries, T *values,
                         DeviceArray<MissingEntry> &mismatch);

} // namespace quadrille::detail::sparse
