/// @file
/// The quadrature rule and the summation order of a space.
#pragma once

#include <vector>

namespace quadrille {

/// @addtogroup operators
/// @{

/// The highest polynomial degree that can be compiled.
inline constexpr int max_degree = 12;

/// A tensor-product quadrature rule, by its points in each direction at degree p.
enum class Rule {
  gauss,          ///< p+1 Gauss points.
  gauss_plus_one, ///< p+2 Gauss points.
  lobatto         ///< p+1 Gauss-Lobatto points, which coincide with the nodes.
};

/// The name of a rule.
/// @param rule Any rule.
/// @return The enumerator's name, as `RULES` of `quadrille_add_physics()` takes it.
constexpr const char *get_name(Rule rule) {
  return rule == Rule::gauss ? "gauss" : rule == Rule::gauss_plus_one ? "gauss_plus_one" : "lobatto";
}

/// The size of a rule.
/// @param degree The polynomial degree of the element.
/// @param rule Any rule.
/// @return The number of quadrature points in each direction.
constexpr int n_points_1d(int degree, Rule rule) { return degree + (rule == Rule::gauss_plus_one ? 2 : 1); }

/// The options of a Space.
struct SpaceOptions {
  /// The quadrature rule, unless `points` is set.
  Rule rule = Rule::gauss;
  /// Gives bitwise equal results on every run with the same ranks, by summing in a fixed order where a GPU or
  /// threads would use atomics. It costs time, and 12 B for each node of each cell. On a GPU, assemble() and
  /// the coarsest matrix of Multigrid still use atomics.
  bool reproducible = false;
  /// If not empty, the points of a rule on [0, 1] that replaces `rule`. with_rule() takes one from deal.II.
  std::vector<double> points = {};
  /// The weights of `points`.
  std::vector<double> weights = {};

  /// @return Whether the quadrature points coincide with the nodes.
  bool is_collocated() const { return rule == Rule::lobatto && points.empty(); }
};

/// @}

} // namespace quadrille
