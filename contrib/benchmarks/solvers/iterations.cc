#include "iterations.h"

#include "../timing.h"

#include <quadrille/solvers/conjugate_gradient.h>

#include <algorithm>

namespace quadrille::bench {
namespace {

/// Returns the time of an iteration as the median of five differences between a long and a short solve, which
/// excludes the fixed cost of a solve.
double measure_seconds_per_step(const FixedStepSolver &solve, Vector<double> &x, const Vector<double> &b) {
  constexpr unsigned short_step_count = 4, long_step_count = 24;
  const auto measure_solve = [&](unsigned step_count) {
    return measure_mean_seconds([&] { solve(x = 0, b, step_count); }, 1);
  };
  measure_solve(short_step_count);
  std::array<double, 5> times{};
  std::ranges::generate(times, [&] {
    return (measure_solve(long_step_count) - measure_solve(short_step_count)) /
           (long_step_count - short_step_count);
  });
  std::ranges::sort(times);
  return times[2];
}

nlohmann::ordered_json measure_iteration(const char *name, const Operator<double> &A,
                                         const std::vector<double> &load,
                                         const std::vector<FixedStepSolver> &peers) {
  Vector<double> x(A.layout()), b(x);
  b.from_host(load);
  ConjugateGradient<double> cg;
  const FixedStepSolver quadrille_solver = [&](Vector<double> &solution, const Vector<double> &rhs,
                                               unsigned step_count) {
    cg.solve({make_apply_function<double>(A), 0.0, {}}, solution, rhs, [&](unsigned step, double) {
      return step < step_count ? IterationState::iterate : IterationState::success;
    });
  };
  const double seconds = measure_seconds_per_step(quadrille_solver, x, b),
               n_dofs = static_cast<double>(A.m());
  nlohmann::ordered_json row = {
      {"case", name},
      {"degree", A.get_space()->get_element().degree},
      {"unknowns", A.m()},
      {"rate", 1e-9 * n_dofs / seconds},
      {"operator_share", measure_mean_seconds([&] { A.vmult(x, b); }, 10) / seconds}};
  double peer_seconds = HUGE_VAL;
  for (const FixedStepSolver &peer : peers)
    peer_seconds = std::min(peer_seconds, measure_seconds_per_step(peer, x, b));
  if (!peers.empty())
    row.update({{"libceed_rate", 1e-9 * n_dofs / peer_seconds}, {"ratio", peer_seconds / seconds}});
  return row;
}

} // namespace

std::function<std::vector<nlohmann::ordered_json>()> prepare_iterations(int degree, double n_dofs,
                                                                        std::launch launch) {
  const std::shared_ptr<const Problem> problem = Problem::create({cases.at("bk3"), degree, n_dofs}, "");
  const auto prepare_case = [&](const char *name, const Case &config) {
    std::vector<FixedStepSolver> peers;
#ifdef QUADRILLE_CEED_HEADERS
    peers = make_ceed_solvers(*problem, config.rule, launch);
#endif
    const auto A =
        std::make_shared<Operator<double>>(problem->make_operators(config, false, false).in_double);
    return [name, A, load = problem->input, peers] { return measure_iteration(name, *A, load, peers); };
  };
  auto bp5 = std::async(launch, prepare_case, "BP5", cases.at("bk5"));
  const auto bp3 = prepare_case("BP3", cases.at("bk3"));
  return [bp3, bp5 = bp5.get()] { return std::vector{bp3(), bp5()}; };
}

} // namespace quadrille::bench
