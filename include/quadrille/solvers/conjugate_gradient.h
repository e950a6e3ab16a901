/// @file
/// Conjugate gradients in few passes over the vectors, with the scalars on the device. FusedCG is its
/// interface to deal.II.
#pragma once

#include <quadrille/blas/apply_function.h>

#include <functional>
#include <memory>
#include <optional>

namespace quadrille {

/// @addtogroup solvers
/// @{

/// The decision of a Monitor, as in `dealii::SolverControl::State`.
enum class IterationState {
  iterate, ///< Continue.
  success, ///< Stop: the residual is small enough.
  failure  ///< Stop without convergence.
};

/// Decides from the step number and the Euclidean norm of the residual whether to continue. It may be called
/// twice for one step, and must return the same state on all ranks.
using Monitor = std::function<IterationState(unsigned step, double residual)>;

/// The reason why ConjugateGradient::solve() returned.
enum class SolverStatus {
  converged,     ///< The monitor accepted the recomputed residual b - A x.
  not_converged, ///< The monitor returned IterationState::failure.
  stalled,       ///< Rounding errors keep b - A x above the monitor's tolerance.
  inconsistent   ///< A is singular, and the monitor does not accept the null-space component of b.
};

/// The preconditioned conjugate gradient method. It keeps its four work vectors from one solve to the next.
/// @tparam Number `float` or `double`.
template <typename Number>
class ConjugateGradient {
public:
  /// The operator and its preconditioner. Set at most one of `preconditioner` and `inverse_diagonal`.
  struct System {
    /// The symmetric positive operator.
    ApplyFunction<Number> A;
    /// The ratio |A - Aᵀ| / |A|, which is 0 for a symmetric operator. If it is empty, two more applications
    /// of A measure it.
    std::optional<double> asymmetry;
    /// A general preconditioner, or empty.
    ApplyFunction<Number> preconditioner;
    /// A diagonal preconditioner, which is fused into the passes over the vectors, or null.
    const Vector<Number> *inverse_diagonal = nullptr;
  };

  /// Constructs a solver. The first solve allocates the work vectors.
  ConjugateGradient();
  /// Takes over the work vectors of another solver.
  /// @param other The solver to move from.
  ConjugateGradient(ConjugateGradient &&other) noexcept;
  /// Takes over the work vectors of another solver.
  /// @param other The solver to move from.
  /// @return This solver.
  ConjugateGradient &operator=(ConjugateGradient &&other) noexcept;
  ~ConjugateGradient();

  /// Solves A x = b. Collective.
  /// @param system The operator and its preconditioner.
  /// @param[in,out] x The initial guess, and the solution. After an exception, the last valid iterate.
  /// @param b The right-hand side.
  /// @param monitor The stopping criterion.
  /// @return The reason why the iteration ended.
  /// @throws Error if `x` and `b` differ in partition or share memory, or as soon as the iteration shows that
  /// the system is not finite, symmetric and positive.
  SolverStatus solve(const System &system, Vector<Number> &x, const Vector<Number> &b,
                     const Monitor &monitor);

  /// Describes the last solve, which must have returned SolverStatus::inconsistent.
  /// @return The norm of the component of b along the null vector that was found.
  double get_null_space_component() const;

private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

/// @}

} // namespace quadrille
