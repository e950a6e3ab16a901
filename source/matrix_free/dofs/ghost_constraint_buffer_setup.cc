#include <quadrille/matrix_free/dofs/ghost_constraint_buffer.h>

#include "sequence_pool.h"

#include <numeric>

namespace quadrille::detail {
namespace {

/// Constraints with the same masters. Those of one hanging face form a few such blocks.
struct ConstraintBlock {
  int index_offset, n_masters;
  std::vector<int> entry_indices; ///< Of the constrained DoFs.
  std::vector<double> weights;    ///< Row by row.
};

std::vector<ConstraintBlock> group_by_masters(const ConstraintTable &constraints,
                                              const GhostConstraintBuffer &buffer,
                                              SequencePool<int> &indices) {
  std::vector<ConstraintBlock> blocks;
  std::unordered_map<int, std::size_t> block_indices;
  std::vector<int> master_entries;
  for (const ConstraintTable::Row &row : constraints.get_rows()) {
    if (row.n_masters == 0)
      continue;
    const auto [match, is_new] = block_indices.emplace(row.master_offset, blocks.size());
    if (is_new) {
      master_entries.clear();
      for (const int master : constraints.get_masters(row))
        master_entries.push_back(buffer.get_entry_index(master));
      blocks.push_back({indices.append(master_entries), row.n_masters, {}, {}});
    }
    ConstraintBlock &block = blocks[match->second];
    block.entry_indices.push_back(buffer.get_entry_index(row.dof));
    const std::span<const double> weights = constraints.get_weights(row);
    block.weights.insert(block.weights.end(), weights.begin(), weights.end());
  }
  return blocks;
}

} // namespace

GhostConstraintBuffer::GhostConstraintBuffer(const Layout &layout, const ConstraintTable &constraints,
                                             bool reproducible)
    : n_ghosts_(static_cast<int>(layout.n_ghosts())), entry_indices_(layout.n_owned() + n_ghosts_) {
  std::vector<double> constants;
  for (const ConstraintTable::Row &row : constraints.get_rows())
    if (row.constant != 0 || row.n_masters > 0) {
      row_dofs_.push_back(row.dof);
      constants.push_back(row.constant);
    }
  const int first_row_entry = zero_index - n_rows();
  std::iota(entry_indices_.begin(), entry_indices_.end() - n_ghosts_, 0);
  std::iota(entry_indices_.end() - n_ghosts_, entry_indices_.end(), -size());
  for (const ConstraintTable::Row &row : constraints.get_rows())
    entry_indices_[row.dof] = zero_index;
  // Entries ascend with the DoFs, so an edge or face that is constrained as a whole keeps its strides.
  for (int r = 0; r < n_rows(); ++r)
    entry_indices_[row_dofs_[r]] = first_row_entry + r;

  // Each block is stored in both orientations, so that neighboring threads read neighboring weights.
  SequencePool<int> indices;
  SequencePool<double> weights;
  std::vector<CompressedRow> rows(n_rows(), CompressedRow{});
  std::vector<std::pair<int, CompressedRow>> master_columns;
  std::vector<double> transposed;
  for (const ConstraintBlock &block : group_by_masters(constraints, *this, indices)) {
    const int height = static_cast<int>(block.entry_indices.size()), width = block.n_masters;
    n_weights_ += block.weights.size();
    transposed.resize(block.weights.size());
    for (std::size_t k = 0; k < transposed.size(); ++k)
      transposed[k % width * height + k / width] = block.weights[k];
    const int column_major = weights.insert(transposed), row_major = weights.insert(block.weights);
    const int entry_offset = indices.append(block.entry_indices);
    for (int r = 0; r < height; ++r)
      rows[block.entry_indices[r] - first_row_entry] = {block.index_offset, column_major + r, width, height};
    // Short sums that are added atomically give a GPU more parallelism than one long sum for each master.
    constexpr int max_length = 32;
    const int length = reproducible ? height : max_length;
    for (int r = 0; r < height; r += length)
      for (int c = 0; c < width; ++c)
        master_columns.emplace_back(
            indices.items[block.index_offset + c],
            CompressedRow{entry_offset + r, row_major + r * width + c, std::min(length, height - r), width});
  }
  if (reproducible)
    std::ranges::stable_sort(master_columns, {}, &std::pair<int, CompressedRow>::first);
  std::vector<int> masters, master_offsets;
  std::vector<CompressedRow> columns;
  for (const auto &[master, column] : master_columns) {
    if (!reproducible || masters.empty() || masters.back() != master) {
      masters.push_back(master);
      master_offsets.push_back(static_cast<int>(columns.size()));
    }
    columns.push_back(column);
  }
  master_offsets.push_back(static_cast<int>(columns.size()));

  std::vector<int> constrained_entries = constraints.get_owned_dofs();
  for (int &index : constrained_entries)
    index = entry_indices_[index];

  rows_ = {"constraint rows", rows};
  columns_ = {"constraint columns", columns};
  indices_ = {"constraint index lists", indices.items};
  masters_ = {"constraint masters", masters};
  master_offsets_ = {"constraint column offsets", master_offsets};
  constrained_dofs_ = {"constrained DoFs", constraints.get_owned_dofs()};
  constrained_entries_ = {"entries of constrained DoFs", constrained_entries};
  weights_ = MixedPrecisionArray("constraint weights", weights.items);
  constants_ = MixedPrecisionArray("constraint constants", constants);
}

int GhostConstraintBuffer::get_dof(int entry_index) const {
  if (entry_index >= zero_index)
    return entry_index == zero_index ? no_dof : entry_index;
  const int offset = entry_index + size();
  return offset < n_ghosts_ ? static_cast<int>(entry_indices_.size()) - n_ghosts_ + offset
                            : row_dofs_[offset - n_ghosts_];
}

std::size_t GhostConstraintBuffer::get_device_bytes() const {
  return rows_.get_bytes() + columns_.get_bytes() + indices_.get_bytes() + masters_.get_bytes() +
         master_offsets_.get_bytes() + constrained_dofs_.get_bytes() + constrained_entries_.get_bytes() +
         weights_.get_bytes() + constants_.get_bytes();
}

} // namespace quadrille::detail
