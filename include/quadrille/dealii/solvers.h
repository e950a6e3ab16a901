/// @file
/// Quadrille's iterative solvers, controlled by deal.II's SolverControl.
#pragma once

#include <quadrille/dealii/vector.h>
#include <quadrille/solvers/chebyshev.h>
#include <quadrille/solvers/conjugate_gradient.h>

#include <deal.II/lac/solver_control.h>

DEAL_II_NAMESPACE_OPEN
class PreconditionIdentity;
template <typename VectorType>
class DiagonalMatrix;
DEAL_II_NAMESPACE_CLOSE

namespace quadrille {

/// Thrown by FusedCG if rounding errors keep the true residual above the tolerance. Further iterations would
/// not improve the solution.
/// @ingroup solvers
class Stalled : public dealii::SolverControl::NoConvergence {
public:
  using NoConvergence::NoConvergence;

  /// Prints the cause and the remedy.
  /// @param out The stream to print to.
  void print_info(std::ostream &out) const override {
    out << "quadrille: rounding errors keep the residual at " << last_residual << " after " << last_step
        << " steps. Raise the tolerance.\n";
  }
};

/// Thrown by FusedCG if the operator is singular and the right-hand side is not in its range, so that no
/// solution exists. The iterate has diverged in the null space.
/// @ingroup solvers
class InconsistentSystem : public dealii::SolverControl::NoConvergence {
public:
  /// Records the state of the failed solve.
  /// @param step The last iteration.
  /// @param residual The last residual norm.
  /// @param component_norm The norm of the right-hand side's component along a null vector.
  InconsistentSystem(unsigned step, double residual, double component_norm)
      : NoConvergence(step, residual), null_space_component(component_norm) {}

  /// Prints the cause and the remedy.
  /// @param out The stream to print to.
  void print_info(std::ostream &out) const override {
    out << "quadrille: CG: the operator is singular, and the right-hand side has a component of norm "
        << null_space_component
        << " in its null space, so no residual is smaller. Make the load's mean zero (in elasticity, "
           "its force and moment), or constrain the solution.\n";
  }

  /// The norm of the right-hand side's component along a null vector: a lower bound of the residual norm.
  double null_space_component;
};

/// Conjugate gradients with fused vector operations, used as `dealii::SolverCG` is.
///
/// It reports success only for a recomputed residual b - A x. It keeps four work vectors between solves.
/// @tparam Number `float` or `double`.
/// @ingroup solvers
template <typename Number = double>
class FusedCG {
public:
  /// Constructs a solver.
  /// @param control The stopping criterion. It must outlive the solver.
  explicit FusedCG(dealii::SolverControl &control) : control_(&control) {}

  /// Solves A x = b with a preconditioner. Collective.
  /// @tparam Matrix A type with `vmult` for quadrille::Vector.
  /// @tparam V quadrille::Vector or, if `A` is an Operator, a deal.II vector, which is copied to the device
  /// once for the whole solve.
  /// @tparam Preconditioner A type with `vmult` for quadrille::Vector. Its `as_inexact()` is used if it has
  /// one.
  /// @param A The symmetric positive operator or matrix.
  /// @param[in,out] x The initial guess, and the solution.
  /// @param b The right-hand side.
  /// @param preconditioner A symmetric positive definite preconditioner.
  /// @throws Error if the vectors do not match `A` or share memory, or the system is not linear, finite,
  /// symmetric and positive.
  /// @throws Stalled if rounding errors keep the residual above the tolerance.
  /// @throws InconsistentSystem if `A` is singular and `b` is not in its range.
  /// @throws dealii::SolverControl::NoConvergence if the control reports failure.
  template <typename Matrix, typename V, typename Preconditioner>
  void solve(const Matrix &A, V &x, const V &b, const Preconditioner &preconditioner) {
    System system;
    if constexpr (requires { preconditioner.as_inexact(); })
      system.preconditioner =
          [inexact = std::make_shared<decltype(preconditioner.as_inexact())>(preconditioner.as_inexact())](
              auto &dst, const auto &src) { inexact->vmult(dst, src); };
    else if constexpr (std::is_same_v<Preconditioner, Jacobi<Number>>)
      system.inverse_diagonal = &preconditioner.get_inverse_diagonal();
    else if constexpr (std::is_same_v<Preconditioner, dealii::DiagonalMatrix<Vector<Number>>>)
      system.inverse_diagonal = &preconditioner.get_vector();
    else if constexpr (!std::is_same_v<Preconditioner, dealii::PreconditionIdentity>)
      system.preconditioner = make_apply_function<Number>(preconditioner);
    solve_system(system, A, x, b);
  }

  /// Solves A x = b without a preconditioner, and throws as the overload with one does. Collective.
  /// @tparam Matrix A type with `vmult` for quadrille::Vector.
  /// @tparam V quadrille::Vector or, if `A` is an Operator, a deal.II vector.
  /// @param A The symmetric positive operator or matrix.
  /// @param[in,out] x The initial guess, and the solution.
  /// @param b The right-hand side.
  template <typename Matrix, typename V>
  void solve(const Matrix &A, V &x, const V &b) {
    solve_system({}, A, x, b);
  }

private:
  using System = typename ConjugateGradient<Number>::System;

  template <typename Matrix, typename V>
  void solve_system(System system, const Matrix &A, V &x, const V &b) {
    system.A = make_apply_function<Number>(A);
    if constexpr (std::is_base_of_v<Operator<Number>, Matrix>) {
      A.require_linear("CG");
      system.asymmetry = A.measure_asymmetry();
    }
    const Monitor monitor = [&](unsigned step, double residual) {
      const dealii::SolverControl::State state = control_->check(step, residual);
      return state == dealii::SolverControl::iterate   ? IterationState::iterate
             : state == dealii::SolverControl::success ? IterationState::success
                                                       : IterationState::failure;
    };
    SolverStatus status = SolverStatus::converged;
    const auto run_cg = [&](Vector<Number> &solution, const Vector<Number> &rhs) {
      if (status == SolverStatus::converged)
        status = cg_.solve(system, solution, rhs, monitor);
    };
    if constexpr (std::is_same_v<V, Vector<Number>>)
      run_cg(x, b);
    else
      A.call_with_adapted_vectors("CG", x, b, true, run_cg);
    if (status == SolverStatus::inconsistent)
      throw InconsistentSystem(control_->last_step(), control_->last_value(), cg_.get_null_space_component());
    if (status == SolverStatus::stalled)
      throw Stalled(control_->last_step(), control_->last_value());
    AssertThrow(status == SolverStatus::converged,
                dealii::SolverControl::NoConvergence(control_->last_step(), control_->last_value()));
  }

  dealii::SolverControl *control_;
  ConjugateGradient<Number> cg_;
};

/// Repeats Chebyshev::step(), and checks the true residual after each step. A step needs no inner product.
/// @ingroup solvers
class FusedChebyshev {
public:
  /// Constructs a solver.
  /// @param control The stopping criterion. It must outlive the solver.
  explicit FusedChebyshev(dealii::SolverControl &control) : control_(&control) {}

  /// Solves A x = b. Collective.
  /// @tparam Matrix A type with `vmult` for quadrille::Vector.
  /// @tparam Number `float` or `double`.
  /// @param A The symmetric positive operator or matrix.
  /// @param[in,out] x The initial guess, and the solution.
  /// @param b The right-hand side.
  /// @param chebyshev The iteration, constructed from `A`.
  /// @throws Error if the vectors do not match `chebyshev` or share memory, or the residual is not finite.
  /// @throws dealii::SolverControl::NoConvergence if the control reports failure.
  template <typename Matrix, typename Number>
  void solve(const Matrix &A, Vector<Number> &x, const Vector<Number> &b,
             const Chebyshev<Number> &chebyshev) {
    detail::require_distinct_vectors("Chebyshev", *chebyshev.layout(), x, b);
    Vector<Number> residual(b.layout());
    if (b.all_zero())
      x = 0;
    for (unsigned step = 0;; ++step) {
      A.vmult(residual, x);
      const double norm = (residual -= b).l2_norm();
      require(std::isfinite(norm), "Chebyshev: the residual holds NaN or infinity after ", step,
              " steps. Check the right-hand side, and that the operator is positive.");
      const dealii::SolverControl::State state = control_->check(step, norm);
      AssertThrow(state != dealii::SolverControl::failure, dealii::SolverControl::NoConvergence(step, norm));
      if (state == dealii::SolverControl::success)
        return;
      chebyshev.step(x, b);
    }
  }

private:
  dealii::SolverControl *control_;
};

} // namespace quadrille
