// The V-cycle, composed of smoothers, transfers and a coarse solver.
#pragma once

#include "../vector_range.h"
#include "transfer.h"

#include <quadrille/solvers/coarse_solver.h>
#include <quadrille/solvers/multigrid/level_smoother.h>

namespace quadrille::detail::multigrid {

/// Collective. Wraps an action so that it takes vectors in the precision To.
template <typename To, typename From>
ApplyFunction<To> convert_action(ApplyFunction<From> action, const std::shared_ptr<const Layout> &layout) {
  if constexpr (std::is_same_v<To, From>) {
    return action;
  } else {
    std::shared_ptr<Vector<From>> x, b;
    layout->get_communicator().collectively([&] {
      x = std::make_shared<Vector<From>>(layout);
      b = std::make_shared<Vector<From>>(layout);
    });
    return [action = std::move(action), x, b](Vector<To> &dst, const Vector<To> &src) {
      action(*x, *b = src);
      dst = *x;
    };
  }
}

/// On one rank, an application neither allocates nor waits for the device unless one of its parts does.
template <typename Number>
class Cycle {
public:
  /// Collective. Appends a level, in the order from fine to coarse. `to_coarser` leads to `coarser_layout`.
  void add_level(std::shared_ptr<LevelSmoother<Number>> smoother,
                 std::unique_ptr<Transfer<Number>> to_coarser,
                 const std::shared_ptr<const Layout> &coarser_layout) {
    coarser_layout->get_communicator().collectively([&] {
      stages_.push_back({std::move(smoother), std::move(to_coarser), Vector<Number>(coarser_layout),
                         Vector<Number>(coarser_layout)});
    });
  }

  /// Collective. Gives the last level a subdomain that is smoothed again, before and after the coarse
  /// correction.
  void add_subdomain(std::shared_ptr<LevelSmoother<Number>> smoother,
                     std::unique_ptr<Transfer<Number>> to_subdomain,
                     const std::shared_ptr<const Layout> &layout) {
    layout->get_communicator().collectively([&] {
      stages_.back().subdomain.reset(new Stage{std::move(smoother), std::move(to_subdomain),
                                               Vector<Number>(layout), Vector<Number>(layout)});
    });
  }

  /// Collective. Puts `coarse_solver` below the last level, and returns the cycle for vectors in Outer.
  template <typename Outer>
  ApplyFunction<Outer> make_action(std::shared_ptr<CoarseSolver> coarse_solver,
                                   const std::shared_ptr<const Layout> &finest_layout) && {
    solve_coarsest_ = convert_action<Number, double>(
        [solver = std::move(coarse_solver)](auto &x, const auto &b) { solver->solve(x, b); },
        stages_.empty() ? finest_layout : stages_.back().correction.layout());
    const auto cycle = std::make_shared<Cycle>(std::move(*this));
    if constexpr (sizeof(Outer) > sizeof(Number)) {
      finest_layout->get_communicator().collectively(
          [&] { cycle->conversion_ = std::make_unique<ConversionBuffers>(finest_layout); });
      return [cycle](Vector<Outer> &dst, const Vector<Outer> &src) { cycle->apply_to_double(dst, src); };
    } else {
      return convert_action<Outer, Number>([cycle](auto &dst, const auto &src) { cycle->apply(0, dst, src); },
                                           finest_layout);
    }
  }

private:
  struct Stage {
    std::shared_ptr<LevelSmoother<Number>> smoother;
    std::unique_ptr<Transfer<Number>> transfer;
    /// On the coarse side of `transfer`.
    Vector<Number> correction, residual;
    /// Its smoother and vectors are those of the subdomain.
    std::unique_ptr<Stage> subdomain = {};
  };
  struct ConversionBuffers {
    explicit ConversionBuffers(const std::shared_ptr<const Layout> &layout) : x(layout), b(layout) {}
    Vector<Number> x, b;
    DeviceArray<double> scale{"multigrid scale", 1};
    blas::Workspace workspace;
  };

  void apply(std::size_t level, Vector<Number> &x, const Vector<Number> &b) {
    if (level == stages_.size())
      return solve_coarsest_(x, b);
    stages_[level].smoother->apply_with_zero_guess(x, b);
    add_corrections(level, x, b);
    stages_[level].smoother->apply_with_initial_guess(x, b);
  }

  /// The finest smoother converts the vectors, and scales the input into the range of float.
  void apply_to_double(Vector<double> &dst, const Vector<double> &src) {
    auto &[x, b, scale, workspace] = *conversion_;
    compute_scale(src, workspace, scale);
    stages_[0].smoother->convert_and_presmooth(x, b, src, scale.data());
    add_corrections(0, x, b);
    stages_[0].smoother->postsmooth_and_convert(x, b, dst, scale.data());
  }

  void add_corrections(std::size_t level, Vector<Number> &x, const Vector<Number> &b) {
    Stage &stage = stages_[level];
    const auto add_correction = [&](Stage &target, const auto &solve) {
      target.transfer->restrict_residual(target.residual, b, stage.smoother->compute_product(x));
      solve(target.correction, target.residual);
      target.transfer->prolongate_add(x, target.correction);
    };
    const auto smooth_subdomain = [&] {
      if (stage.subdomain)
        add_correction(*stage.subdomain, [&](auto &correction, const auto &residual) {
          stage.subdomain->smoother->apply_with_zero_guess(correction, residual);
        });
    };
    smooth_subdomain();
    add_correction(stage,
                   [&](auto &correction, const auto &residual) { apply(level + 1, correction, residual); });
    smooth_subdomain();
  }

  std::vector<Stage> stages_;
  ApplyFunction<Number> solve_coarsest_;
  std::unique_ptr<ConversionBuffers> conversion_;
};

} // namespace quadrille::detail::multigrid
