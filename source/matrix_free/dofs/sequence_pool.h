// Deduplicates the index lists and weights of constraints.
#pragma once

#include <quadrille/base/error.h>

#include <algorithm>
#include <limits>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace quadrille::detail {

/// A growing array of sequences. Both functions return the offset of the sequence in `items`.
template <typename T>
class SequencePool {
public:
  /// Appends the sequence unless an equal one has been inserted.
  int insert(std::span<const T> sequence) {
    const std::size_t hash = std::hash<std::string_view>()(
        {reinterpret_cast<const char *>(sequence.data()), sequence.size_bytes()});
    for (auto [match, end] = sequences_.equal_range(hash); match != end; ++match)
      if (const auto [offset, size] = match->second;
          std::ranges::equal(sequence, std::span(items).subspan(offset, size)))
        return offset;
    const int offset = append(sequence);
    sequences_.emplace(hash, std::pair(offset, sequence.size()));
    return offset;
  }

  int append(std::span<const T> sequence) {
    require(items.size() + sequence.size() <= std::numeric_limits<int>::max(),
            "the constraints of one rank have more than 2^31 entries. Use more ranks.");
    items.insert(items.end(), sequence.begin(), sequence.end());
    return static_cast<int>(items.size() - sequence.size());
  }

  std::vector<T> items;

private:
  std::unordered_multimap<std::size_t, std::pair<int, std::size_t>> sequences_;
};

} // namespace quadrille::detail
