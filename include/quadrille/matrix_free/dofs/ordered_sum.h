// Sums values into the entries of a vector in a fixed order, without atomics.
#pragma once

#include <quadrille/base/device_array.h>
#include <quadrille/matrix_free/tables.h>

#include <span>

namespace quadrille::detail {

/// The transpose of an index list: each entry has a list of its terms, and adds them in ascending order.
class OrderedSum {
public:
  /// Term i belongs to entry entry_indices[i] of a vector and its GhostConstraintBuffer.
  OrderedSum(std::span<const int> entry_indices, int vector_size, int buffer_size);

  /// Without `add`, overwrites every entry.
  template <typename Number>
  void sum(GhostedVectorView<Number> dst, const Number *terms, bool add) const;

  std::size_t get_device_bytes() const { return offsets_.get_bytes() + term_indices_.get_bytes(); }

private:
  int buffer_size_;
  DeviceArray<int> offsets_, term_indices_;
};

} // namespace quadrille::detail
