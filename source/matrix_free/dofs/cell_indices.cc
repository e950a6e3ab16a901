#include <quadrille/matrix_free/dofs/cell_indices.h>

#include <algorithm>
#include <array>

namespace quadrille::detail {
namespace {

/// A vertex, edge, face or interior of the reference cell.
struct CellEntity {
  struct Node {
    int slot;
    std::array<int, 3> coordinates; ///< Within the entity.
  };
  std::array<int, 3> extents{1, 1, 1};
  std::vector<Node> nodes;
};

std::vector<CellEntity> make_entities(int dim, int nodes_1d) {
  std::vector<CellEntity> entities(power(3, dim));
  for (int slot = 0; slot < power(nodes_1d, dim); ++slot) {
    int entity = 0;
    std::array<int, 3> coordinates{}, extents{1, 1, 1};
    for (int d = 0; d < dim; ++d) {
      const int t = slot / power(nodes_1d, d) % nodes_1d, side = t == 0 ? 0 : t == nodes_1d - 1 ? 2 : 1;
      entity += side * power(3, d);
      coordinates[d] = side == 1 ? t - 1 : 0;
      extents[d] = side == 1 ? nodes_1d - 2 : 1;
    }
    entities[entity].extents = extents;
    entities[entity].nodes.push_back({slot, coordinates});
  }
  return entities;
}

int pack_strides(const std::array<int, 3> &strides) {
  return (strides[0] & 0xff) | (strides[1] & 0xff) << 8 | (strides[2] & 0xff) << 16;
}

std::int64_t compute_offset(int packed_strides, const std::array<int, 3> &coordinates) {
  return get_entity_stride(packed_strides, 0) * coordinates[0] +
         get_entity_stride(packed_strides, 1) * coordinates[1] +
         get_entity_stride(packed_strides, 2) * coordinates[2];
}

/// Returns the first index and the packed strides of an entity. `indices` are those of one component of a
/// cell. If they have no constant strides, they are appended to `irregular`.
std::pair<int, int> compress_entity(const CellEntity &entity, std::span<const int> indices,
                                    std::vector<int> &irregular) {
  const int first = indices[entity.nodes[0].slot];
  std::array<int, 3> strides{}, node_strides{1, entity.extents[0], entity.extents[0] * entity.extents[1]};
  for (int d = 0; d < 3; ++d)
    if (entity.extents[d] > 1)
      strides[d] = static_cast<int>(std::int64_t{indices[entity.nodes[node_strides[d]].slot]} - first);
    else
      node_strides[d] = 0;
  const int packed_strides = pack_strides(strides);
  bool is_regular = true;
  for (const CellEntity::Node &node : entity.nodes)
    is_regular &= indices[node.slot] == first + compute_offset(packed_strides, node.coordinates);
  if (is_regular)
    return {first, packed_strides};

  require(irregular.size() + entity.nodes.size() <= std::numeric_limits<int>::max(),
          "this numbering needs more than 2^31 indices on a rank. Call quadrille::renumber(), or use more "
          "ranks.");
  const int offset = static_cast<int>(irregular.size());
  for (const CellEntity::Node &node : entity.nodes)
    irregular.push_back(indices[node.slot]);
  return {offset, pack_strides(node_strides) | irregular_flag};
}

/// Calls f(table index, entry indices) for each table index. Padding has zero_index in all slots.
template <typename F>
void for_each_table_row(const CellOrder &order, int n_slots, const EntryIndexFunction &get_entry_indices,
                        const F &f) {
  std::vector<int> indices(n_slots);
  for (int table_index = 0; table_index < order.size(); ++table_index) {
    if (order.cells[table_index] >= 0)
      get_entry_indices(order.cells[table_index], indices);
    else
      std::ranges::fill(indices, zero_index);
    f(table_index, std::span<const int>(indices));
  }
}

} // namespace

EntryIndexFunction make_entry_index_function(const DofMap &dofs, const GhostConstraintBuffer &buffer) {
  return [&dofs, &buffer](int cell, std::span<int> entry_indices) {
    std::ranges::transform(dofs.get_dofs(cell), entry_indices.begin(),
                           [&](int dof) { return buffer.get_entry_index(dof); });
  };
}

std::vector<int> interleave_entry_indices(const CellOrder &order, int n_slots,
                                          const EntryIndexFunction &get_entry_indices) {
  std::vector<int> table(order.cells.size() * n_slots);
  for_each_table_row(order, n_slots, get_entry_indices, [&](int table_index, std::span<const int> indices) {
    int *row = &table[get_cell_offset(table_index, n_slots, order.block)];
    for (int slot = 0; slot < n_slots; ++slot)
      row[slot * order.block] = indices[slot];
  });
  return table;
}

CellIndices::CellIndices(const ElementKey &element, int n_components, const CellOrder &order,
                         const EntryIndexFunction &get_entry_indices) {
  const int dim = element.get_dim(), nodes_1d = element.degree + 1, per_component = power(nodes_1d, dim);
  std::vector<int> table, irregular;
  if (uses_entity_indices(nodes_1d)) {
    const std::vector<CellEntity> entities = make_entities(dim, nodes_1d);
    const int length = n_components * n_indices_per_component(dim, nodes_1d), block = order.block;
    table.resize(order.cells.size() * length);
    for_each_table_row(order, n_components * per_component, get_entry_indices,
                       [&](int table_index, std::span<const int> indices) {
                         std::int64_t offset = get_cell_offset(table_index, length, block);
                         for (int c = 0; c < n_components; ++c)
                           for (const CellEntity &entity : entities) {
                             std::tie(table[offset], table[offset + block]) =
                                 compress_entity(entity, indices.subspan(c * per_component), irregular);
                             offset += 2 * block;
                           }
                       });
  } else {
    table = interleave_entry_indices(order, n_components * per_component, get_entry_indices);
  }
  cells_ = {"cell indices", table};
  irregular_ = {"irregular cell indices", irregular};
  if (has_block_gather(dim, nodes_1d, n_components))
    block_gather_ = BlockGatherTable(dim, nodes_1d, table);
}

} // namespace quadrille::detail
