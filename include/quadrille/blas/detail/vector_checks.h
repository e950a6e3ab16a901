// Argument checks of functions that read one vector and write another.
#pragma once

#include <quadrille/blas/detail/address_range.h>
#include <quadrille/blas/vector.h>

namespace quadrille::detail {

/// Throws if `a` and `b` are the same vector, or wrap overlapping memory.
template <typename T>
void require_no_overlap(const char *function_name, const Vector<T> &a, const Vector<T> &b) {
  require(&a != &b &&
              !AddressRange(a.data(), a.locally_owned_size()).overlaps({b.data(), b.locally_owned_size()}),
          function_name, ": the two vectors are the same memory, or overlap. Use a second vector.");
}

/// Throws unless `a` and `b` have the partition of `layout` and do not overlap.
template <typename T>
void require_distinct_vectors(const char *function_name, const Layout &layout, const Vector<T> &a,
                              const Vector<T> &b) {
  require(a.layout()->has_same_partition(layout) && b.layout()->has_same_partition(layout), function_name,
          ": the vectors have ", a.size(), " and ", b.size(),
          " entries, and must both have the partition of the ", layout.size(),
          " DoFs of the system. Create them with initialize_dof_vector().");
  require_no_overlap(function_name, a, b);
}

} // namespace quadrille::detail
