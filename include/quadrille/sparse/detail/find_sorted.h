// Binary search in a kernel.
#pragma once

#include <quadrille/base/macros.h>

namespace quadrille::detail {

/// Returns the index of `value` in the ascending range sorted[begin, end), or -1.
template <typename Index>
QUADRILLE_FUNCTION int find_sorted(const Index *sorted, int begin, int end, Index value) {
  while (begin < end) {
    const int middle = begin + (end - begin) / 2;
    if (sorted[middle] == value)
      return middle;
    if (sorted[middle] < value)
      begin = middle + 1;
    else
      end = middle;
  }
  return -1;
}

} // namespace quadrille::detail
