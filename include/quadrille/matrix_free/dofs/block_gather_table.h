// The table with which a GPU gathers and scatters the DoFs of a block of cells together.
#pragma once

#include <quadrille/base/device_array.h>
#include <quadrille/matrix_free/tables.h>

#include <span>

namespace quadrille::detail {

class BlockGatherTable {
public:
  BlockGatherTable() = default;
  /// `indices` is an index table with an entry for each node, in blocks of 32 cells.
  BlockGatherTable(int dim, int nodes_1d, std::span<const int> indices);

  BlockGatherView get_table() const { return {sizes_.data(), lists_.data(), offsets_.data()}; }
  std::size_t get_device_bytes() const {
    return sizes_.get_bytes() + lists_.get_bytes() + offsets_.get_bytes();
  }

private:
  DeviceArray<int> sizes_, lists_;
  DeviceArray<unsigned> offsets_;
};

} // namespace quadrille::detail
