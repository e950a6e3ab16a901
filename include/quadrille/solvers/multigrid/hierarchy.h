// Builds a multigrid cycle from an operator alone.
#pragma once

#include <quadrille/matrix_free/execution/operator_tracker.h>
#include <quadrille/solvers/multigrid_options.h>
#include <quadrille/sparse/triplets.h>

#include <span>

namespace quadrille::detail {

/// A level of algebraic multigrid. Both matrices have the locally owned rows.
struct AlgebraicLevel {
  GlobalIndex n_owned;
  Triplets<double> prolongation, matrix;
};

/// The functions that this layer takes from libraries that it does not include.
struct HierarchyCallbacks {
  /// Sets the points and weights to the Gauss rule with as many points as the basis has nodes.
  std::function<void(Basis &)> set_gauss_rule;
  /// Collective. The AMG levels below `matrix`, down to `coarse_size` rows. `components` has the component of
  /// each locally owned row; the indicator vectors of the components span the near-null space.
  std::function<std::vector<AlgebraicLevel>(const Layout &, const Triplets<double> &matrix,
                                            std::span<const int> components, int n_components,
                                            int coarse_size)>
      make_algebraic_levels;
};

namespace multigrid {
struct LevelSetup;
}

/// The levels and the V-cycle of an operator. All but the getters are collective.
template <typename Number>
class Hierarchy {
public:
  Hierarchy(const Operator<Number> &A, const MultigridOptions &options, HierarchyCallbacks callbacks);

  /// Recomputes the levels from the operator's coefficients, and after a change of geometry also coarsens
  /// again. If it throws, nothing has changed.
  void update() { refresh(true); }

  /// One V-cycle from a zero guess, which leaves zero in the constrained rows. It first calls update() if the
  /// levels are stale. With `is_inexact` it may run in float, and is then linear only to that precision.
  void apply(Vector<Number> &dst, const Vector<Number> &src, bool is_inexact);

  const CellSpace &get_space() const { return *tracker_.get_descriptor().space; }
  /// From fine to coarse.
  const std::vector<LevelSummary> &get_levels() const { return summaries_; }
  bool is_in_float() const { return is_in_float_; }

private:
  void refresh(bool force);
  void build(const OperatorDescriptor &finest);

  MultigridOptions options_;
  HierarchyCallbacks callbacks_;
  OperatorTracker tracker_;
  std::shared_ptr<const std::vector<multigrid::LevelSetup>> setups_;
  std::uint64_t geometry_version_ = 0; ///< For which `setups_` was computed.
  ApplyFunction<Number> inexact_cycle_;
  /// If it differs from the inexact cycle, it is created at its first use, so that FusedCG does not allocate
  /// its vectors.
  ApplyFunction<Number> linear_cycle_;
  std::function<ApplyFunction<Number>()> make_linear_cycle_;
  std::vector<LevelSummary> summaries_;
  bool is_in_float_ = false;
};

} // namespace quadrille::detail
