// The constraints of a rank, as plain host arrays.
#pragma once

#include <quadrille/base/layout.h>
#include <quadrille/matrix_free/dofs/dof_map.h>

#include <cstdint>

namespace quadrille::detail {

/// DoF dofs[r] equals constants[r] plus a weighted sum of unconstrained DoFs, its masters. The sums are in
/// CSR form, and DoF indices are local to a Layout.
struct ConstraintList {
  std::vector<int> dofs; ///< Ascending.
  std::vector<double> constants;
  std::vector<std::int64_t> offsets = {0};
  std::vector<int> masters;
  std::vector<double> weights;
};

/// A ConstraintList with lookup by DoF. The masters of a row are ghosts and then owned DoFs, each ascending.
class ConstraintTable {
public:
  /// Rows with equal masters have the same `master_offset`, and rows with equal weights the same
  /// `weight_offset`.
  struct Row {
    int dof;
    int n_masters, master_offset, weight_offset;
    double constant;
  };

  ConstraintTable(const Layout &layout, const ConstraintList &list);

  /// By ascending DoF, so the owned DoFs come first.
  std::span<const Row> get_rows() const { return rows_; }
  /// Null for an unconstrained DoF and for no_dof.
  const Row *find_row(int dof) const {
    return dof == no_dof || row_indices_[dof] < 0 ? nullptr : &rows_[row_indices_[dof]];
  }
  bool is_unconstrained(int dof) const { return dof != no_dof && row_indices_[dof] < 0; }
  std::span<const int> get_masters(const Row &row) const {
    return std::span(masters_).subspan(row.master_offset, row.n_masters);
  }
  std::span<const double> get_weights(const Row &row) const {
    return std::span(weights_).subspan(row.weight_offset, row.n_masters);
  }

  /// Calls f(master, weight) for the unconstrained DoFs that `dof` is a sum of: for itself with weight 1 if
  /// it is unconstrained, and for none if it is no_dof or has a fixed value.
  template <typename F>
  void for_each_master(int dof, const F &f) const {
    if (const Row *row = find_row(dof))
      for (int k = 0; k < row->n_masters; ++k)
        f(masters_[row->master_offset + k], weights_[row->weight_offset + k]);
    else if (dof != no_dof)
      f(dof, 1.);
  }

  /// The locally owned DoFs that are constrained, ascending.
  const std::vector<int> &get_owned_dofs() const { return owned_dofs_; }
  bool is_inhomogeneous() const { return is_inhomogeneous_; }

private:
  std::vector<Row> rows_;
  std::vector<int> row_indices_, masters_, owned_dofs_;
  std::vector<double> weights_;
  bool is_inhomogeneous_ = false;
};

} // namespace quadrille::detail
