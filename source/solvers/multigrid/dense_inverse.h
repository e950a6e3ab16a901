// The direct solver of the coarsest level.
#pragma once

#include <quadrille/solvers/coarse_solver.h>
#include <quadrille/sparse/triplets.h>

namespace quadrille::detail::multigrid {

/// Each rank inverts the whole of a small matrix on its device, so that a solve is one launch. If the
/// matrix is singular, one DoF for each dimension of its null space is fixed at zero.
class DenseInverse final : public CoarseSolver {
public:
  /// Collective. Takes the owned rows of a matrix. Rows without a diagonal entry are omitted, and their
  /// result is zero.
  /// `diagonal_scale` is the largest diagonal entry of a matrix from which this one was summed, and whose
  /// rounding errors it thus has; or 0.
  DenseInverse(std::shared_ptr<const Layout> layout, const Triplets<double> &matrix, double diagonal_scale);

  /// False if a pivot was negative. The inverse is then invalid.
  bool is_semidefinite() const { return is_semidefinite_; }

  void solve(Vector<double> &x, const Vector<double> &b) override;

private:
  std::shared_ptr<const Layout> layout_;
  DeviceArray<double> inverse_;
  /// For each of the inverse's columns its global index, and for each owned entry its row or -1.
  DeviceArray<int> columns_, rows_;
  DeviceArray<double> gathered_;
  bool is_semidefinite_ = true;
};

} // namespace quadrille::detail::multigrid
