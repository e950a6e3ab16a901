// Checks the sizes, partitions and overlaps of operands. For device sources.
#pragma once

#include <quadrille/blas/detail/address_range.h>
#include <quadrille/blas/operands.h>

#include <array>

namespace quadrille::detail::vector_kernels {

/// The local size and the layout that all arrays of one call share.
struct Extent {
  std::size_t size = 0;
  const Layout *distributed_layout = nullptr;
  bool is_set = false;

  void merge(const char *label, std::size_t other_size, const Layout *other_layout) {
    if (!is_set)
      *this = {other_size, other_layout, true};
    else if (size != other_size || distributed_layout != other_layout)
      require_compatible(label, other_size, other_layout);
  }

private:
  /// Layouts are compared globally, so either all ranks throw or none does.
  void require_compatible(const char *label, std::size_t other_size, const Layout *other_layout) const;
};

template <typename Operand>
void merge_extent(const char *, Extent &, const Operand &) {}
template <typename T, Access access>
void merge_extent(const char *label, Extent &extent, const ArrayOperand<T, access> &x) {
  extent.merge(label, x.size, x.distributed_layout);
}

template <typename Operand>
AddressRange get_address_range(const Operand &) {
  return AddressRange();
}
template <typename T, Access access>
AddressRange get_address_range(const ArrayOperand<T, access> &x) {
  return {x.parts, x.size * n_parts<T>};
}

template <typename Operand>
void require_no_partial_overlap(const char *label, AddressRange output, const Operand &other) {
  const AddressRange range = get_address_range(other);
  if (!(output == range) && output.overlaps(range))
    fail(label, ": an output partly overlaps another operand. Copy one of them first.");
}
template <typename T>
void require_no_partial_overlap(const char *label, AddressRange output, const blas::Uniform<T> &a) {
  for (const auto &number : std::array{a.numerator, a.denominator})
    if (number.parts != nullptr && output.overlaps(AddressRange(number.parts, number.complex ? 2 : 1)))
      fail(label, ": a scalar on the device overlaps an output. Copy the scalar first.");
}

template <typename Operand, typename... All>
void check_output(const char *, const Operand &, const All &...) {}
template <typename T, Access access, typename... All>
void check_output([[maybe_unused]] const char *label, const ArrayOperand<T, access> &x, const All &...all) {
  if constexpr (access != Access::read)
    (require_no_partial_overlap(label, get_address_range(x), all), ...);
}

template <typename... Operands>
Extent check_operands(const char *label, const Operands &...operands) {
  Extent extent;
  (merge_extent(label, extent, operands), ...);
  require(extent.is_set, label, ": no operand is an array. Pass one with reads(), writes() or updates().");
  (check_output(label, operands, operands...), ...);
  return extent;
}

} // namespace quadrille::detail::vector_kernels
