#include <quadrille/matrix_free/dofs/constraint_table.h>

#include "sequence_pool.h"

#include <tuple>

namespace quadrille::detail {

ConstraintTable::ConstraintTable(const Layout &layout, const ConstraintList &list)
    : row_indices_(layout.n_owned() + layout.n_ghosts(), -1) {
  const std::int64_t n_owned = layout.n_owned();
  SequencePool<int> master_pool;
  SequencePool<double> weight_pool;
  std::vector<std::tuple<bool, int, double>> terms;
  std::vector<int> masters;
  std::vector<double> weights;
  rows_.reserve(list.dofs.size());
  for (std::size_t r = 0; r < list.dofs.size(); ++r) {
    terms.clear();
    for (std::int64_t k = list.offsets[r]; k < list.offsets[r + 1]; ++k)
      terms.emplace_back(list.masters[k] < n_owned, list.masters[k], list.weights[k]);
    std::ranges::sort(terms);
    masters.clear();
    weights.clear();
    for (const auto &[is_owned, master, weight] : terms) {
      masters.push_back(master);
      weights.push_back(weight);
    }
    const int dof = list.dofs[r];
    row_indices_[dof] = static_cast<int>(r);
    rows_.push_back({dof, static_cast<int>(terms.size()), terms.empty() ? 0 : master_pool.insert(masters),
                     terms.empty() ? 0 : weight_pool.insert(weights), list.constants[r]});
    is_inhomogeneous_ |= list.constants[r] != 0;
    if (dof < n_owned)
      owned_dofs_.push_back(dof);
  }
  masters_ = std::move(master_pool.items);
  weights_ = std::move(weight_pool.items);
}

} // namespace quadrille::detail
