// A stable sort by small integer keys, in linear time.
#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

namespace quadrille::detail {

/// Sorts the indices in [0, count) by key. Indices with equal keys stay in ascending order.
struct CountingSort {
  /// `get_key(i)` is below `key_count`. An index with a negative key is omitted.
  template <typename GetKey>
  CountingSort(int count, std::size_t key_count, const GetKey &get_key) : starts(key_count + 2) {
    for (int i = 0; i < count; ++i)
      if (const auto key = get_key(i); key >= 0)
        ++starts[key + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    sorted.resize(starts.back());
    for (int i = 0; i < count; ++i)
      if (const auto key = get_key(i); key >= 0)
        sorted[starts[key + 1]++] = i;
    starts.pop_back();
  }

  std::vector<int> starts; ///< The offset of each key in `sorted`, followed by the size of `sorted`.
  std::vector<int> sorted; ///< The sorted indices.
};

} // namespace quadrille::detail
