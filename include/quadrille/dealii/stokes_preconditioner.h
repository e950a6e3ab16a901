/// @file
/// A block-triangular preconditioner for Stokes' equations.
#pragma once

#include <quadrille/dealii/multigrid.h>
#include <quadrille/matrix_free/block_operator.h>
#include <quadrille/solvers/chebyshev.h>

namespace quadrille {

/// A block-triangular preconditioner for Stokes' equations, for use with GMRES.
///
/// A Chebyshev iteration on the pressure mass matrix approximates the inverse Schur complement, and a
/// multigrid V-cycle the inverse of the velocity block.
/// @tparam Number `float` or `double`.
/// @ingroup solvers
template <typename Number = double>
class StokesPreconditioner {
public:
  /// Sets up both block preconditioners. Collective.
  ///
  /// `velocity` and `pressure` are each on a space of their own, with the constraints and the DoF order of
  /// their block. deal.II's default numbering gives that order.
  /// @param system The Stokes operator, with the velocity in block 0 and the pressure in block 1. It must
  /// outlive this object.
  /// @param velocity The viscous term.
  /// @param pressure The mass operator with the density 1 / ν.
  /// @throws Error if `system` does not have two blocks with the sizes of `velocity` and `pressure`, or if
  /// the constructor of Multigrid or Chebyshev throws.
  StokesPreconditioner(const BlockOperator<Number> &system, const Operator<Number> &velocity,
                       const Operator<Number> &pressure)
      : gradient_(system.block(0, 1)),
        velocity_(require_block_size(system, 0, velocity), make_double_options()),
        schur_(require_block_size(system, 1, pressure)) {
    velocity.initialize_dof_vector(velocity_rhs_);
  }

  /// Applies the preconditioner. Collective.
  /// @param[out] dst The result.
  /// @param src The input.
  /// @throws Error if the blocks of a vector do not match those of the system.
  void vmult(BlockVector<Number> &dst, const BlockVector<Number> &src) const {
    schur_.vmult(dst.block(1), src.block(1));
    // The mass matrix bounds the Schur complement from above. The factor brings the pressure's eigenvalues
    // around the velocity's, which are near 1.
    dst.block(1) *= -2.5;
    gradient_.vmult(velocity_rhs_, dst.block(1));
    velocity_rhs_.sadd(-1, src.block(0));
    velocity_.vmult(dst.block(0), velocity_rhs_);
  }

private:
  /// GMRES needs a linear cycle, so levels in float would be unused.
  static MultigridOptions make_double_options() {
    MultigridOptions options;
    options.allow_float = false;
    return options;
  }

  static const Operator<Number> &require_block_size(const BlockOperator<Number> &system, int block,
                                                    const Operator<Number> &A) {
    require(system.n_blocks() == 2 && A.m() == system.block(block, block).m(), "StokesPreconditioner: the ",
            block == 0 ? "velocity" : "pressure", " operator has ", A.m(),
            " rows, which does not match block ", block,
            " of a system of two blocks. Create its space from that block's element on the same mesh.");
    return A;
  }

  typename BlockOperator<Number>::Block gradient_;
  Multigrid<Number> velocity_;
  Chebyshev<Number> schur_;
  mutable Vector<Number> velocity_rhs_;
};

} // namespace quadrille
