// Ghost and constrained DoFs on the device. The index tables redirect both to a small buffer, which is filled
// before the cell kernels run and summed into the vector after them, so that the kernels know neither.
#pragma once

#include <quadrille/base/detail/mixed_precision_array.h>
#include <quadrille/matrix_free/dofs/constraint_table.h>
#include <quadrille/matrix_free/tables.h>

namespace quadrille::detail {

/// The sum over k < length of weights[weight_offset + k stride] times entry indices[index_offset + k].
struct CompressedRow {
  int index_offset, weight_offset, length, stride;
};

/// The constraints as a kernel reads them.
template <typename Number>
struct ConstraintView {
  int n_rows;
  const CompressedRow *rows;
  const int *indices;
  const Number *weights;

  /// ConstraintTable::for_each_master() on entry indices other than zero_index.
  template <typename F>
  QUADRILLE_FUNCTION void for_each_master(int index, const F &f) const {
    const int row_index = index + n_rows + 1;
    if (index >= 0 || row_index < 0)
      return f(index, Number(1));
    const CompressedRow row = rows[row_index];
    for (int k = 0; k < row.length; ++k)
      f(indices[row.index_offset + k], weights[row.weight_offset + k * row.stride]);
  }
};

/// The buffer has the ghosts, then an entry for each constraint other than u = 0, and last a zero. An *entry
/// index* is what GhostedVectorView takes: the index of an owned unconstrained DoF, or an offset from the
/// buffer's end.
class GhostConstraintBuffer {
public:
  GhostConstraintBuffer(const Layout &layout, const ConstraintTable &constraints, bool reproducible);

  int size() const { return n_ghosts_ + n_rows() + 1; }
  /// The number of constraints that have an entry.
  int n_rows() const { return static_cast<int>(row_dofs_.size()); }
  /// zero_index for no_dof, and for a DoF that is constrained to zero.
  int get_entry_index(int dof) const { return dof == no_dof ? zero_index : entry_indices_[dof]; }
  /// The inverse of get_entry_index(). It gives no_dof for zero_index.
  int get_dof(int entry_index) const;

  /// Computes the constrained entries from `src`, and adds `inhomogeneity_factor` times their constants.
  template <typename Number>
  void apply_constraints(GhostedVectorView<const Number> src, Number *buffer_end,
                         Number inhomogeneity_factor) const;
  /// Adds the constrained entries to their masters.
  template <typename Number>
  void apply_constraints_transpose(GhostedVectorView<Number> entries) const;

  /// Adds the owned constrained entries of `src` to those of `dst`.
  template <typename Number>
  void add_constrained(Number *dst, const Number *src) const;
  /// Sets the owned constrained entries of `dst` to `value`.
  template <typename Number>
  void set_constrained(Number *dst, Number value) const;
  /// Sets the owned constrained entries of `dst` from the buffer.
  template <typename Number>
  void copy_constrained(Number *dst, const Number *buffer_end) const;

  template <typename Number>
  ConstraintView<Number> get_view() const {
    return {n_rows(), rows_.data(), indices_.data(), weights_.data<Number>()};
  }
  /// ConstraintTable::get_owned_dofs() on the device.
  const DeviceArray<int> &get_constrained_dofs() const { return constrained_dofs_; }
  /// Converts the weights and constants to Number now, so that no kernel launch has to allocate.
  template <typename Number>
  void prepare_precision() const {
    weights_.data<Number>();
    constants_.data<Number>();
  }

  std::size_t get_device_bytes() const;

private:
  int n_ghosts_;
  std::vector<int> entry_indices_, row_dofs_;
  std::size_t n_weights_ = 0; ///< Before equal blocks are merged.
  DeviceArray<CompressedRow> rows_, columns_;
  DeviceArray<int> indices_, masters_, master_offsets_, constrained_dofs_, constrained_entries_;
  MixedPrecisionArray weights_{"constraint weights"}, constants_{"constraint constants"};
};

} // namespace quadrille::detail
