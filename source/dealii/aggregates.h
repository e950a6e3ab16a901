// Smoothed aggregation by the AMG package of deal.II's Trilinos. It only creates the levels, because its
// cycle would run on the host.
#pragma once

#include <quadrille/solvers/multigrid/hierarchy.h>

namespace quadrille::detail {

/// Implements HierarchyCallbacks::make_algebraic_levels. MPI must be initialized.
std::vector<AlgebraicLevel> make_aggregation_levels(const Layout &layout, const Triplets<double> &entries,
                                                    std::span<const int> components, int n_components,
                                                    int coarse_size);

/// Aggregation ignores an entry below this fraction of its two diagonal entries.
inline constexpr double aggregation_threshold = 1e-4;

/// The number of entries in each owned row. One extra element makes data() non-null on a rank without rows.
template <typename Count>
std::vector<Count> compute_row_lengths(const Layout &layout, const Triplets<double> &entries) {
  std::vector<Count> lengths(layout.n_owned() + 1);
  for (const GlobalIndex row : entries.coordinates.rows)
    ++lengths[row - layout.get_first_owned()];
  return lengths;
}

/// The indicator vectors of the components, one after the other, and one extra element for a rank without
/// rows.
inline std::vector<double> make_constant_modes(std::span<const int> components, int n_components) {
  std::vector<double> modes(n_components * components.size() + 1);
  for (std::size_t row = 0; row < components.size(); ++row)
    modes[components[row] * components.size() + row] = 1;
  return modes;
}

} // namespace quadrille::detail
