// The address range of an array, for overlap checks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace quadrille::detail {

/// The addresses [begin, end).
struct AddressRange {
  std::uintptr_t begin = 0, end = 0;

  AddressRange() = default;
  template <typename T>
  AddressRange(const T *data, std::size_t size)
      : begin(reinterpret_cast<std::uintptr_t>(data)), end(begin + size * sizeof(T)) {}
  bool overlaps(const AddressRange &other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
  bool operator==(const AddressRange &other) const = default;
};

} // namespace quadrille::detail
