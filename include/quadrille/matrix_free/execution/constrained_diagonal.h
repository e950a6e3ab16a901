// The exact diagonal of an operator with constraints.
#pragma once

#include <quadrille/matrix_free/execution/pipeline.h>

namespace quadrille::detail {

/// Maps the local DoF of a row to that of the column whose entry is requested, or to no_dof.
using ColumnFunction = std::function<int(int)>;

/// Analyses the constraints on the host. With a shift, as in DiagonalArguments, each row gets its entry in
/// the column get_column(row). The result is undefined in a row without such a column.
std::shared_ptr<const DiagonalTables> make_diagonal_tables(const CellSpace &space, int shift = 0,
                                                           const ColumnFunction &get_column = {});

/// The tables without a shift. They are computed once for each space.
std::shared_ptr<const DiagonalTables> get_diagonal_tables(const CellSpace &space);

/// Adds to the cell diagonals what master DoFs get through the constraints, and owns the workspace for that.
class ConstrainedDiagonal {
public:
  explicit ConstrainedDiagonal(std::shared_ptr<const DiagonalTables> tables);

  /// Collective. Constrained rows get zero.
  void compute(double *diagonal, Pipeline<double> &pipeline, LaunchArguments<double> arguments,
               const CellKernel<double> &apply_kernel, const CellKernel<double> &diagonal_kernel);

private:
  std::shared_ptr<const DiagonalTables> tables_;
  DeviceArray<double> inputs_, outputs_, results_;
};

} // namespace quadrille::detail
