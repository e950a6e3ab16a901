#include "default_coarse_solver.h"

#include "cycle.h"
#include "dense_inverse.h"
#include "level.h"

#include <quadrille/blas/detail/random_probes.h>
#include <quadrille/matrix_free/assemble.h>
#include <quadrille/solvers/detail/chebyshev_smoother.h>

namespace quadrille::detail::multigrid {
namespace {

class SparseTransfer : public Transfer<double> {
public:
  SparseTransfer(const MatrixShape &shape, Triplets<double> prolongation)
      : prolongation_(shape, prolongation),
        restriction_({shape.columns, shape.rows}, transpose_in_place(prolongation)) {}

  void prolongate_add(Vector<double> &fine, const Vector<double> &coarse) override {
    prolongation_.vmult_add(fine, coarse);
  }
  void restrict_residual(Vector<double> &coarse, const Vector<double> &b, Vector<double> &product) override {
    product.sadd(-1, b);
    restriction_.vmult(coarse, product);
    product = 0;
  }

private:
  static Triplets<double> &transpose_in_place(Triplets<double> &matrix) {
    std::swap(matrix.m, matrix.n);
    matrix.coordinates.rows.swap(matrix.coordinates.columns);
    return matrix;
  }

  Csr<double> prolongation_, restriction_;
};

/// A coarse solver that calls a function.
class FunctionSolver final : public CoarseSolver {
public:
  explicit FunctionSolver(ApplyFunction<double> function) : function_(std::move(function)) {}
  void solve(Vector<double> &x, const Vector<double> &b) override { function_(x, b); }

private:
  ApplyFunction<double> function_;
};

/// A DoF that is the only node of a periodic or floating part of the domain has a constant shape function.
/// Its row then holds only rounding errors, of either sign, which no scaling by the row itself can detect.
void zero_null_rows(Triplets<double> &matrix, const Layout &layout, int n_components, double diagonal_scale) {
  std::vector<int> entry_counts(layout.n_owned());
  std::vector<double> largest_entries(layout.n_owned());
  const auto get_row = [&](std::size_t k) { return matrix.coordinates.rows[k] - layout.get_first_owned(); };
  for (std::size_t k = 0; k < matrix.size(); ++k) {
    ++entry_counts[get_row(k)];
    largest_entries[get_row(k)] = std::max(largest_entries[get_row(k)], std::abs(matrix.values[k]));
  }
  for (std::size_t k = 0; k < matrix.size(); ++k)
    if (entry_counts[get_row(k)] <= n_components && largest_entries[get_row(k)] <= 1e-13 * diagonal_scale)
      matrix.values[k] = 0;
}

/// The inverse of `matrix`, which is that of A or of a level below it. See DenseInverse for `diagonal_scale`.
std::shared_ptr<CoarseSolver> make_direct_solver(const Operator<double> &A,
                                                 const std::shared_ptr<const Layout> &layout,
                                                 const Triplets<double> &matrix, double diagonal_scale) {
  auto inverse = std::make_shared<DenseInverse>(layout, matrix, diagonal_scale);
  if (!inverse->is_semidefinite())
    fail_not_positive<double>([&](auto &dst, const auto &src) { A.vmult_into_zeros(dst = 0, src); },
                              A.layout(), "the coarsest level of multigrid has a negative pivot");
  return inverse;
}

/// Aggregation may leave a coarse row empty. Its inverse diagonal is then zero.
ChebyshevSmoother<double> make_sparse_smoother(const std::shared_ptr<const Layout> &layout,
                                               const Triplets<double> &entries,
                                               const ChebyshevOptions &options) {
  const auto matrix = std::make_shared<Csr<double>>(MatrixShape{layout, layout}, entries);
  Vector<double> inverse = extract_diagonal(*matrix);
  std::vector<double> values = inverse.to_host();
  for (double &value : values)
    value = value != 0 ? 1 / value : 0;
  inverse.from_host(values);
  return {[matrix](auto &dst, const auto &src) { matrix->vmult(dst, src); }, std::move(inverse), options};
}

/// The near-null vector of each owned DoF: its component if the physics couples the components. Otherwise one
/// vector suffices, because no aggregate then mixes components. Constrained rows are decoupled, and get 0.
std::vector<int> find_near_null_components(const Operator<double> &A) {
  const CellSpace &space = *A.get_space();
  std::vector<int> components(space.layout()->n_owned());
  for (int dof = 0; dof < std::ssize(components); ++dof)
    if (space.get_constraints().is_unconstrained(dof))
      components[dof] = space.get_component(dof) % A.get_physics().n_components;
  return components;
}

/// An AMG cycle is much weaker than a geometric one, increasingly so with more levels. A Chebyshev iteration
/// with it as preconditioner, of a degree chosen from the spectrum, keeps the outer iteration count bounded.
ApplyFunction<double> accelerate_with_chebyshev(const Operator<double> &A,
                                                const ApplyFunction<double> &cycle) {
  struct State {
    Operator<double> A;
    Vector<double> residual, correction, step;
  };
  const auto state = std::make_shared<State>(State{A.copy(), {}, {}, {}});
  A.layout()->get_communicator().collectively([&] {
    for (Vector<double> *v : {&state->residual, &state->correction, &state->step})
      A.initialize_dof_vector(*v);
  });
  // A residual in the range of A has no null-space component.
  fill_with_random_values(state->step, 1);
  A.vmult_into_zeros(state->residual, state->step);
  const Interval ritz = estimate_spectrum(make_apply_function<double>(A), cycle, state->residual, 30);
  const Interval interval{std::max(0.9 * ritz.lower, 1e-4 * ritz.upper), 1.05 * ritz.upper};
  constexpr double reduction = 0.05;
  const int degree =
      static_cast<int>(std::ceil(std::acosh(1 / reduction) / std::acosh((interval.upper + interval.lower) /
                                                                        (interval.upper - interval.lower))));

  return [state, cycle, steps = compute_chebyshev_steps(interval, degree)](Vector<double> &x,
                                                                           const Vector<double> &b) {
    cycle(state->step, b);
    x = state->step *= steps[0].length;
    for (std::size_t k = 1; k < steps.size(); ++k) {
      state->A.vmult(state->residual, x);
      state->residual.sadd(-1, b);
      cycle(state->correction, state->residual);
      state->step.sadd(steps[k].momentum, steps[k].length, state->correction);
      x += state->step;
    }
  };
}

} // namespace

Interval compute_unconstrained_range(const CellSpace &space, Vector<double> diagonal) {
  space.set_zero(diagonal);
  return compute_nonzero_range(diagonal);
}

std::shared_ptr<CoarseSolver> make_default_coarse_solver(const Operator<double> &A, double diagonal_scale,
                                                         int direct_size, const HierarchyCallbacks &callbacks,
                                                         std::vector<LevelSummary> &summaries) {
  std::shared_ptr<const Layout> layout = A.layout();
  Triplets<double> matrix = assemble<Csr>(A).to_host();
  const int n_components = A.get_space()->n_components();
  if (count_free_dofs(*A.get_space()) <= std::max(direct_size, n_components)) {
    const ConstraintTable &constraints = A.get_space()->get_constraints();
    for (std::size_t k = 0; k < matrix.size(); ++k)
      if (!constraints.is_unconstrained(
              static_cast<int>(matrix.coordinates.rows[k] - layout->get_first_owned())))
        matrix.values[k] = 0;
    zero_null_rows(matrix, *layout, n_components, diagonal_scale);
    return make_direct_solver(A, layout, matrix, 0);
  }

  const ChebyshevOptions smoothing{3, 10};
  Vector<double> diagonal = A.diagonal();
  diagonal_scale = compute_unconstrained_range(*A.get_space(), diagonal).upper;
  auto smoother = std::make_shared<ChebyshevSmoother<double>>(A, std::move(diagonal), smoothing);
  Cycle<double> cycle;
  for (AlgebraicLevel &next : callbacks.make_algebraic_levels(*layout, matrix, find_near_null_components(A),
                                                              A.get_physics().n_components, direct_size)) {
    const auto coarse = std::make_shared<const Layout>(layout->get_communicator(), next.n_owned);
    cycle.add_level(
        std::move(smoother),
        std::make_unique<SparseTransfer>(MatrixShape{layout, coarse}, std::move(next.prolongation)), coarse);
    layout = coarse;
    matrix = std::move(next.matrix);
    zero_null_rows(matrix, *layout, n_components, diagonal_scale);
    smoother = std::make_shared<ChebyshevSmoother<double>>(make_sparse_smoother(layout, matrix, smoothing));
    summaries.push_back({0, 0, layout->size()});
  }
  // The last level may still be large: each rank keeps at least one aggregate, and there may be no AMG
  // library.
  const std::shared_ptr<CoarseSolver> last_solver =
      layout != A.layout() && layout->size() <= 4 * direct_size
          ? make_direct_solver(A, layout, matrix, diagonal_scale)
          : std::make_shared<FunctionSolver>(
                [smoother](auto &x, const auto &b) { smoother->apply_with_zero_guess(x, b); });
  return std::make_shared<FunctionSolver>(
      accelerate_with_chebyshev(A, std::move(cycle).make_action<double>(last_solver, A.layout())));
}

} // namespace quadrille::detail::multigrid
