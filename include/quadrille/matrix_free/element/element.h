// A finite element with its quadrature rule.
#pragma once

#include <quadrille/base/tensor.h>
#include <quadrille/matrix_free/element/basis.h>
#include <quadrille/matrix_free/element/element_key.h>

#include <bitset>

namespace quadrille::detail {

/// A tensor-product element. Every component has a slot for each node of the highest degree; a component of
/// lower degree uses those that get_cell_slot() gives.
struct Element : ElementKey {
  static constexpr int max_components = 256;

  int n_components = 1;
  Basis basis = {}; ///< Of the highest degree.
  /// One for each component if their nodes differ, and otherwise empty.
  std::vector<Basis> component_bases = {};
  /// A bit for each component whose DoFs belong to one cell each.
  std::bitset<max_components> discontinuous = {};

  bool has_mixed_degrees() const { return !component_bases.empty(); }
  const Basis &get_basis(int component) const {
    return has_mixed_degrees() ? component_bases[component] : basis;
  }
  int n_discontinuous_components() const { return static_cast<int>(discontinuous.count()); }
  bool is_discontinuous() const { return n_discontinuous_components() == n_components; }

  int n_slots_per_component() const { return power(degree + 1, get_dim()); }
  int n_slots() const { return n_components * n_slots_per_component(); }
  int n_points_1d() const { return static_cast<int>(basis.points.size()); }
  int n_points() const { return power(n_points_1d(), get_dim()); }
};

} // namespace quadrille::detail
