#pragma once

#include <vector>

namespace quadrille::bench {

/// FE_Q cells for a peer that does not use deal.II. The nodes of a cell are in lexicographic order, and the
/// components of a node are contiguous in a vector.
struct PlainMesh {
  int dim, degree, n_components, mapping_degree, n_cells, n_dofs;
  std::vector<int> nodes = {};          ///< For each cell and node, the index of its first DoF.
  std::vector<double> coordinates = {}; ///< For each cell and direction, at the mapping's nodes.
};

} // namespace quadrille::bench
