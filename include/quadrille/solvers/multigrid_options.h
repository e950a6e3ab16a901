/// @file
/// The options of Multigrid, and the summary of its levels.
#pragma once

#include <quadrille/matrix_free/operator.h>
#include <quadrille/solvers/coarse_solver.h>
#include <quadrille/solvers/smoother.h>

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <tuple>

namespace quadrille {

/// A function that creates the Smoother of a level from the level's Operator, in either precision.
/// @ingroup solvers
class SmootherFactory {
  template <typename Number>
  using Function = std::function<std::unique_ptr<Smoother<Number>>(const Operator<Number> &)>;

public:
  /// Constructs an empty factory, which selects the default smoother.
  SmootherFactory() = default;

  /// Stores a copy of `function` for each precision that it accepts.
  /// @tparam F A callable that takes `const Operator<Number> &` and returns a `std::unique_ptr` to a
  /// `Smoother<Number>`, for Number = double and optionally for float.
  /// @param function Typically a generic lambda. If it accepts only double, every cycle runs in double.
  template <typename F>
    requires std::invocable<F &, const Operator<double> &>
  SmootherFactory(F function) {
    std::get<Function<double>>(functions_) = function;
    if constexpr (std::invocable<F &, const Operator<float> &>)
      std::get<Function<float>>(functions_) = std::move(function);
  }

  /// Tests whether smoothers of a precision can be created.
  /// @tparam Number `float` or `double`.
  /// @return Whether a function is stored that accepts an `Operator<Number>`.
  template <typename Number>
  bool has_precision() const {
    return std::get<Function<Number>>(functions_) != nullptr;
  }

  /// Calls the stored function, which must have this precision. Collective.
  /// @tparam Number `float` or `double`.
  /// @param A The operator of the level.
  /// @return The smoother for `A`.
  template <typename Number>
  std::unique_ptr<Smoother<Number>> make_smoother(const Operator<Number> &A) const {
    return std::get<Function<Number>>(functions_)(A);
  }

private:
  std::tuple<Function<double>, Function<float>> functions_;
};

/// The options of Multigrid.
/// @ingroup solvers
struct MultigridOptions {
  /// The Chebyshev polynomial of pre- and post-smoothing on every level. By default it is chosen from the
  /// stretch of the cells.
  std::optional<ChebyshevOptions> smoothing;
  /// Whether the inexact cycle, which FusedCG uses, may run in float. It runs in double anyway where float
  /// would slow convergence.
  bool allow_float = true;
  /// Coarsening ends at a level with at most this many unconstrained DoFs, which is solved directly. From 1
  /// to 20000.
  int direct_size = on_gpu ? 1500 : 400;
  /// If set, creates the smoother of each matrix-free level above the coarsest, and `smoothing` must be
  /// empty. It is called on all ranks, for each precision in use, and again after each update. Its argument
  /// outlives its result.
  SmootherFactory make_smoother = {};
  /// If set, creates the solver of the coarsest matrix-free level, which replaces the direct solver and AMG.
  /// It is called on all ranks, and again at each update. Its argument outlives its result.
  std::function<std::unique_ptr<CoarseSolver>(const Operator<double> &)> make_coarse_solver = {};
};

/// The size and the smoothing of one multigrid level. Counts are sums over all ranks.
/// @ingroup solvers
struct LevelSummary {
  /// The polynomial degree, or 0 on an AMG level.
  int degree;
  /// The number of cells, or 0 on an AMG level.
  GlobalIndex cells;
  /// The number of unconstrained DoFs.
  GlobalIndex unknowns;
  /// The degree of the Chebyshev smoother. It is 0 with MultigridOptions::make_smoother, on the coarsest
  /// matrix-free level and on AMG levels.
  int smoothing_degree = 0;
  /// The number of DoFs of stretched cells that get additional smoothing.
  GlobalIndex stretched_unknowns = 0;
};

} // namespace quadrille
