// The kernel tables of an operator between two spaces.
#pragma once

#include <quadrille/matrix_free/execution/pipeline.h>

namespace quadrille::detail {

/// The space of the higher degree, or `trial` if the degrees are equal. The kernel runs on its cell order,
/// quadrature points and geometry.
const CellSpace &get_integration_space(const CellSpace &test, const CellSpace &trial);

/// Whether the nodes of both spaces are the quadrature points.
bool are_collocated(const CellSpace &test, const CellSpace &trial);

/// The index table has 2n components, where n is the larger number of components of the two spaces: n of the
/// trial space, and then n of the test space. A kernel gathers from one half and scatters to the other.
class RectangularTables {
public:
  RectangularTables(const CellSpace &test, const CellSpace &trial);

  /// Replaces the index table and the basis matrices in arguments of the integration space.
  template <typename Number>
  void set_arguments(LaunchArguments<Number> &arguments, bool transposed) const;

  /// The number of cell-wise results that launch() needs as workspace.
  std::size_t n_cell_results() const { return n_cell_results_; }

  /// Runs the kernel on all cells, and adds its results to `dst`.
  template <typename Number>
  void launch(GroupLaunch<Number> &launch, bool transposed, GhostedVectorView<Number> dst,
              Number *cell_results) const;

private:
  /// What depends on the space that the kernel scatters to.
  struct Output {
    CellColors colors;
    std::optional<OrderedSum> ordered_sum;
  };

  Output make_output(const CellSpace &space, int half) const;

  const CellGroup *group_; ///< Of the integration space.
  int n_components_;
  std::size_t n_cell_results_;
  CellIndices indices_;
  PackedMatrices matrices_;
  Output test_output_, trial_output_;
};

} // namespace quadrille::detail
