// The compressed index table that cell kernels read.
#pragma once

#include <quadrille/matrix_free/dofs/block_gather_table.h>
#include <quadrille/matrix_free/dofs/cell_order.h>

namespace quadrille::detail {

/// Writes the entry index of each slot of a cell.
using EntryIndexFunction = std::function<void(int cell, std::span<int> entry_indices)>;

/// The result refers to both arguments.
EntryIndexFunction make_entry_index_function(const DofMap &dofs, const GhostConstraintBuffer &buffer);

/// The uncompressed entry indices of all cells, in the layout of VectorAccess::cell_wise.
std::vector<int> interleave_entry_indices(const CellOrder &order, int n_slots,
                                          const EntryIndexFunction &get_entry_indices);

class CellIndices {
public:
  CellIndices(const ElementKey &element, int n_components, const CellOrder &order,
              const EntryIndexFunction &get_entry_indices);

  IndexTable get_table() const { return {cells_.data(), irregular_.data(), block_gather_.get_table()}; }
  std::size_t get_device_bytes() const {
    return cells_.get_bytes() + irregular_.get_bytes() + block_gather_.get_device_bytes();
  }

private:
  DeviceArray<int> cells_, irregular_;
  BlockGatherTable block_gather_;
};

} // namespace quadrille::detail
