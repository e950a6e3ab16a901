/// @file
/// A multigrid preconditioner that is built from the operator alone.
#pragma once

#include <quadrille/solvers/multigrid/hierarchy.h>
#include <quadrille/solvers/multigrid_options.h>

namespace quadrille {
namespace detail {

/// deal.II's Gauss quadrature, and aggregation by Trilinos' ML or MueLu if deal.II has one of them.
HierarchyCallbacks make_dealii_callbacks();

} // namespace detail

/// One V-cycle with p-coarsening, then h-coarsening, and then AMG or a direct solver.
///
/// The operator must be symmetric, and positive definite or, as with Neumann and periodic boundaries,
/// semidefinite. The first use after a change of its coefficients or geometry calls update(). `vmult` and
/// `Tvmult` also take deal.II's vectors. MultigridOptions can replace the Smoother and the CoarseSolver.
/// @tparam Number `float` or `double`.
/// @ingroup solvers
template <typename Number = double>
class Multigrid : public ForeignVectorSupport<Multigrid<Number>, Number> {
  using Base = ForeignVectorSupport<Multigrid, Number>;

public:
  using Base::Tvmult, Base::vmult;

  /// The cycle in float, if Multigrid::in_float() is true. It is faster, but linear only to about 1e-7.
  class Inexact : public ForeignVectorSupport<Inexact, Number> {
  public:
    using ForeignVectorSupport<Inexact, Number>::Tvmult, ForeignVectorSupport<Inexact, Number>::vmult;

    /// Constructs a view of a preconditioner.
    /// @param multigrid The preconditioner. It must outlive this object.
    explicit Inexact(const Multigrid &multigrid) : multigrid_(&multigrid) {}

    /// Applies one inexact V-cycle from a zero guess. Collective.
    /// @param[out] dst The result.
    /// @param src The right-hand side.
    /// @throws Error in the same cases as Multigrid::vmult().
    void vmult(Vector<Number> &dst, const Vector<Number> &src) const { multigrid_->apply(dst, src, true); }
    /// @copydoc vmult
    void Tvmult(Vector<Number> &dst, const Vector<Number> &src) const { vmult(dst, src); }

    /// Returns the partition of the vectors.
    /// @return The layout of the operator.
    const std::shared_ptr<const Layout> &layout() const { return multigrid_->layout(); }

  private:
    const Multigrid *multigrid_;
  };

  /// Builds the levels, their smoothers and the coarse solver. Collective.
  /// @param A The operator. This object may outlive it.
  /// @param options The smoother, the coarse solver, and the precision of the inexact cycle.
  /// @throws Error if `options` is invalid; if the components of the space differ in degree; if the space is
  /// discontinuous and `A` has no term on interior faces; if the physics is not compiled for a coarser
  /// degree; if the constraints of a coarse level are cyclic; if a diagonal entry has no inverse; or if the
  /// set-up shows that `A` is not linear, finite, symmetric and positive.
  explicit Multigrid(const Operator<Number> &A, const MultigridOptions &options = {})
      : hierarchy_(A, options, detail::make_dealii_callbacks()) {}

  /// Recomputes the levels from the operator's present coefficients and geometry. Collective.
  /// @throws Error if the space has been reinitialized, or in the same cases as the constructor. The levels
  /// are then unchanged.
  void update() { hierarchy_.update(); }

  /// Applies one V-cycle from a zero guess. It is linear to the precision of Number, as `SolverGMRES` and
  /// `SolverMinRes` assume. Collective.
  /// @param[out] dst The result.
  /// @param src The right-hand side.
  /// @throws Error if a vector does not have the partition of layout(), the vectors share memory, the space
  /// has been reinitialized, or the levels are stale and update() throws.
  void vmult(Vector<Number> &dst, const Vector<Number> &src) const { apply(dst, src, false); }
  /// @copydoc vmult
  void Tvmult(Vector<Number> &dst, const Vector<Number> &src) const { vmult(dst, src); }

  /// Returns a preconditioner for solvers that tolerate an inexact one: `SolverCG` and `SolverFGMRES`.
  /// FusedCG calls this itself.
  /// @return A view that refers to this object.
  Inexact as_inexact() const { return Inexact(*this); }

  /// Returns the partition of the vectors.
  /// @return The layout of the operator.
  const std::shared_ptr<const Layout> &layout() const { return hierarchy_.get_space().layout(); }
  /// Describes the levels, as of the last update.
  /// @return One summary for each level, from fine to coarse.
  const std::vector<LevelSummary> &levels() const { return hierarchy_.get_levels(); }
  /// Returns the precision of the inexact cycle, as of the last update.
  /// @return Whether it runs in float.
  bool in_float() const { return hierarchy_.is_in_float(); }

private:
  void apply(Vector<Number> &dst, const Vector<Number> &src, bool is_inexact) const {
    const detail::CellSpace &space = hierarchy_.get_space();
    space.require_layout("Multigrid", "src", *src.layout());
    detail::require_distinct_vectors("Multigrid", *layout(), dst, src);
    hierarchy_.apply(dst, src, is_inexact);
    space.get_buffer().add_constrained(dst.data(), src.data());
  }

  mutable detail::Hierarchy<Number> hierarchy_;
};

} // namespace quadrille
