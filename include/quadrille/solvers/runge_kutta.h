/// @file
/// Explicit time steps for M u' + A(u, t) = 0 on a discontinuous space.
#pragma once

#include <quadrille/matrix_free/inverse_cell_mass.h>
#include <quadrille/matrix_free/operator.h>

namespace quadrille {

/// The coefficients of a low-storage Runge-Kutta method with two registers.
/// @ingroup solvers
struct TwoRegisterScheme {
  /// The subdiagonal of the Butcher tableau: stage i + 1 is evaluated at the weighted sum of the stages
  /// before i, plus a[i] times stage i.
  std::vector<double> a;
  /// The weights of the stages. It has one entry more than `a`.
  std::vector<double> b;

  /// Returns the method of Kennedy, Carpenter and Lewis (2000).
  /// @return A scheme with five stages and order 4.
  static TwoRegisterScheme make_fourth_order() {
    return {{970286171893. / 4311952581923, 6584761158862. / 12103376702013, 2251764453980. / 15575788980749,
             26877169314380. / 34165994151039},
            {1153189308089. / 22510343858157, 1772645290293. / 4653164025191, -1672844663538. / 4480602732383,
             2114624349019. / 3568978502595, 5198255086312. / 14908931495163}};
  }
};

/// An explicit Runge-Kutta method for M u' + A(u, t) = 0 that keeps two work vectors.
///
/// Each stage is one residual evaluation, and one pass that applies M⁻¹ and updates both registers.
/// @ingroup solvers
class LowStorageRungeKutta {
public:
  /// Allocates the work vectors. Collective.
  /// @param mass The inverse of M.
  /// @param scheme The coefficients of the method.
  /// @throws Error if `scheme.b` does not have one entry more than `scheme.a`.
  explicit LowStorageRungeKutta(InverseCellMass mass,
                                TwoRegisterScheme scheme = TwoRegisterScheme::make_fourth_order())
      : mass_(std::move(mass)), scheme_(std::move(scheme)) {
    require(scheme_.b.size() == scheme_.a.size() + 1, "LowStorageRungeKutta: scheme.a has ", scheme_.a.size(),
            " entries and scheme.b has ", scheme_.b.size(), ". b needs one entry more than a.");
    mass_.layout()->get_communicator().collectively([&] {
      residual_.reinit(mass_.layout());
      state_.reinit(mass_.layout());
    });
  }

  /// Advances u by one time step. Collective.
  /// @param A The operator, whose residual() is A(u, t). It may be nonlinear.
  /// @param[in,out] u The solution at `time`, and on return at `time + time_step`.
  /// @param time The time at the start of the step.
  /// @param time_step The length of the step.
  /// @param stage_time If given, it is assigned the time of each stage, so that `A` can take it as a
  /// coefficient.
  /// @throws Error if `u` does not have the partition of `A`, or the space has been reinitialized.
  void step(const Operator<double> &A, Vector<double> &u, double time, double time_step,
            Coefficient stage_time = {}) {
    const auto &[a, b] = scheme_;
    double weight_sum = 0;
    for (std::size_t i = 0; i < b.size(); ++i) {
      stage_time.assign(time + time_step * (i == 0 ? 0 : weight_sum - b[i - 1] + a[i - 1]));
      A.residual(residual_, i == 0 ? u : state_);
      const bool is_last = i == a.size();
      mass_.apply_stage(u, is_last ? nullptr : &state_, is_last ? 0 : -time_step * a[i], -time_step * b[i],
                        residual_);
      weight_sum += b[i];
    }
  }

private:
  InverseCellMass mass_;
  TwoRegisterScheme scheme_;
  Vector<double> residual_, state_;
};

} // namespace quadrille
