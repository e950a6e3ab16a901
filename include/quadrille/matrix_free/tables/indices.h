// The table of DoF indices of each cell.
#pragma once

#include <quadrille/base/tensor.h>
#include <quadrille/matrix_free/tables/block_gather.h>

#include <cstdint>
#include <type_traits>

namespace quadrille::detail {

/// A nonnegative index addresses the vector. A negative one counts back from the end of the
/// GhostConstraintBuffer, which holds ghost and constrained DoFs. Its last entry, at this index, represents
/// every DoF that is constrained to zero.
inline constexpr int zero_index = -1;

/// A vector and its GhostConstraintBuffer, addressed by such indices.
template <typename Number>
struct GhostedVectorView {
  Number *vector = nullptr, *buffer_end = nullptr;
  QUADRILLE_FUNCTION Number &operator[](int index) const { return (index < 0 ? buffer_end : vector)[index]; }
};

/// From degree 4, a cell stores two integers per vertex, edge, face and interior instead of one per node: the
/// first index, and four bytes. Three bytes are the strides in x, y and z. If the fourth is set, the entity's
/// DoF indices are not strided, and the computed index is an offset into the `irregular` list.
constexpr bool uses_entity_indices(int nodes_1d) { return nodes_1d >= 5; }
constexpr int n_indices_per_component(int dim, int nodes_1d) {
  return uses_entity_indices(nodes_1d) ? 2 * power(3, dim) : power(nodes_1d, dim);
}
static_assert((max_degree - 1) * (max_degree - 1) < 128, "the strides of an entity must fit a byte");
inline constexpr int irregular_flag = 1 << 24;
template <typename Integers>
QUADRILLE_FUNCTION Integers get_entity_stride(const Integers &bytes, int direction) {
  if constexpr (std::is_same_v<Integers, int>)
    return static_cast<std::int8_t>(bytes >> (8 * direction));
  else
    return bytes << (24 - 8 * direction) >> 24;
}

struct IndexTable {
  /// Ordered by cell, component, and node or entity, with x running fastest.
  const int *cells = nullptr;
  const int *irregular = nullptr;
  BlockGatherView block_gather;
};

} // namespace quadrille::detail
