// The shape functions of a cell's master DoFs, and the cheapest method for the diagonal entry of each.
#pragma once

#include <quadrille/matrix_free/execution/constrained_diagonal.h>

#include <map>

namespace quadrille::detail {

/// A weight at a node of a cell. Nodes are numbered through all components.
struct NodeWeight {
  int node;
  double weight;
};

/// A range of MasterShapes::weights.
struct WeightRange {
  int first = 0, count = 0;
};

/// Where a cell's DoFs are sums of others, its masters, a master's shape function on the cell is a
/// combination c of the cell's own, and its diagonal entry gets cᵀAc. Most such c are products of three
/// one-dimensional functions, as on a hanging face. One run of the diagonal kernel, a layer, serves all whose
/// factors fit into its tables. Any other takes an application of the cell kernel to c.
class MasterShapes {
public:
  /// A master's contribution: the weighted sum over the result of a layer or an application.
  struct Product {
    int master, run;
    WeightRange weights;
  };
  /// Cells whose constraints have the same structure and weights share one.
  struct Pattern {
    std::vector<std::array<int, 3>> layers; ///< The table for each direction.
    std::vector<WeightRange> applications;  ///< Their inputs.
    std::vector<Product> layer_products, application_products;
  };

  /// The last two arguments are those of make_diagonal_tables().
  MasterShapes(const CellSpace &space, int shift, ColumnFunction get_column);

  /// Takes the DoFs of a cell, and sets `masters` to the DoFs that are masters on it.
  const Pattern &analyze(std::span<const int> dofs, std::vector<int> &masters);

  std::vector<NodeWeight> weights;
  /// The index of each table, by the functions that Basis::compute_squares() takes. Table 0 is the nodal
  /// basis.
  std::map<std::vector<double>, int> tables;

private:
  using Combination = std::vector<NodeWeight>;

  Pattern make_pattern(const std::vector<Combination> &shapes, const std::vector<int> &own_nodes,
                       const std::vector<int> &columns);
  WeightRange store(const Combination &combination);
  int insert_table(std::vector<double> functions);
  int get_master_index(int dof) const { return dof == no_dof ? -1 : master_indices_[dof]; }

  const Element *element_;
  const ConstraintTable *constraints_;
  int shift_;
  ColumnFunction get_column_;
  std::vector<int> master_indices_; ///< Of each DoF among the current cell's masters, or -1.
  std::vector<int> key_, master_offsets_;
  std::map<std::vector<int>, Pattern> patterns_;
};

} // namespace quadrille::detail
