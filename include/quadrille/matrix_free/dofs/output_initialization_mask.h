// Initializes the output of an operator application, before the cells add to it.
#pragma once

#include <quadrille/matrix_free/dofs/discretization.h>
#include <quadrille/matrix_free/dofs/ghost_constraint_buffer.h>

namespace quadrille::detail {

/// On a GPU one pass copies the constrained entries, and zeroes only those that cells add to. At high degrees
/// that skips most entries, since cells store their interior DoFs.
class OutputInitializationMask {
public:
  OutputInitializationMask(const Discretization &input, const ConstraintTable &constraints);

  /// Constrained entries become those of `src`, or zero if it is null.
  template <typename Number>
  void initialize(Number *dst, const Number *src, const GhostConstraintBuffer &buffer) const;

  std::size_t get_device_bytes() const { return words_.get_bytes(); }

private:
  std::int64_t size_;
  /// A word for 32 entries: its low half marks those to write, and its high half those of them to copy.
  DeviceArray<std::uint64_t> words_;
};

} // namespace quadrille::detail
