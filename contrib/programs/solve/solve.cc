// The adaptive loop: build the operator, solve, refine.
#include "discretization.h"

#include <quadrille/quadrille.h>

namespace solve {
namespace {

using Operator = quadrille::Operator<double>;
using DeviceVector = quadrille::Vector<double>;

/// Shows the progress of a long solve.
class ProgressControl : public dealii::SolverControl {
public:
  ProgressControl(const Options &options, double b_norm)
      : SolverControl(options.max_iterations, options.tolerance * b_norm), options_(&options),
        b_norm_(b_norm) {}

  State check(unsigned iteration, double residual) override {
    if (MPI_Wtime() > last_update_time_ + 0.2 && iteration > 0) {
      last_update_time_ = MPI_Wtime();
      std::ostringstream message;
      message << "Solving: iteration " << iteration << ", residual " << residual / b_norm_;
      options_->show_progress(message.str());
    }
    return SolverControl::check(iteration, residual);
  }

private:
  const Options *options_;
  double b_norm_, last_update_time_ = MPI_Wtime();
};

class Stopwatch {
public:
  /// Waits for all ranks and their devices, and returns the seconds since the previous call.
  double measure_lap() {
    quadrille::runtime::synchronize();
    MPI_Barrier(MPI_COMM_WORLD);
    const double previous_start = std::exchange(start_, MPI_Wtime());
    return start_ - previous_start;
  }

private:
  double start_ = MPI_Wtime();
};

template <int dim>
Operator make_operator(const quadrille::Space<dim> &space, Problem problem) {
  if (problem == Problem::laplace)
    return quadrille::make_operator(space, quadrille::Laplace{}, 1.0);
  if (problem == Problem::helmholtz)
    return quadrille::make_operator(space, quadrille::Helmholtz{},
                                    space.tabulate(evaluate_helmholtz_coefficient<dim>));
  return quadrille::make_operator(space, quadrille::Elasticity{}, lame_lambda, lame_mu);
}

/// Laplace's equation has the solution sin πx sin πy sin πz for this load.
template <int dim>
double evaluate_kershaw_load(const dealii::Point<dim> &x) {
  double load = dim * M_PI * M_PI;
  for (int d = 0; d < dim; ++d)
    load *= std::sin(M_PI * x[d]);
  return load;
}

/// Solves A u = b, and stores the iteration count, the residual and the times in `cycle`.
void solve_system(const Options &options, const Operator &A, DeviceVector &u, const DeviceVector &b,
                  Stopwatch &stopwatch, Cycle &cycle) {
  const double b_norm = b.l2_norm();
  ProgressControl control(options, b_norm);
  quadrille::FusedCG cg(control);
  const auto solve_with = [&](const auto &preconditioner) {
    cycle.setup_seconds = stopwatch.measure_lap();
    try {
      cg.solve(A, u, b, preconditioner);
    } catch (const quadrille::Stalled &stall) {
      quadrille::require(stall.last_residual <= 100 * control.tolerance(),
                         "CG did not converge: rounding errors limit the relative residual to ",
                         stall.last_residual / b_norm, ". Raise --tolerance.");
      cycle.is_converged = false;
    } catch (const dealii::SolverControl::NoConvergence &failure) {
      quadrille::fail("CG did not converge: the relative residual is ", failure.last_residual / b_norm,
                      " after ", failure.last_step, " iterations. Raise --max-iterations or --tolerance.");
    }
    cycle.solve_seconds = stopwatch.measure_lap();
  };
  if (options.preconditioner == Preconditioner::none)
    solve_with(dealii::PreconditionIdentity());
  else if (options.preconditioner == Preconditioner::jacobi)
    solve_with(quadrille::Jacobi(A));
  else if (options.preconditioner == Preconditioner::chebyshev)
    solve_with(quadrille::Chebyshev(A, {5, 30}));
  else
    solve_with(quadrille::Multigrid(A));
  cycle.iteration_count = control.last_step();
  cycle.residual = b_norm > 0 ? control.last_value() / b_norm : 0;
}

template <int dim>
Verification verify_operator(const Discretization<dim> &discretization, Problem problem, const Operator &A) {
  const Verification result = compare_with_reference(
      discretization, problem, [&](HostVector &dst, const HostVector &src) { A.vmult(dst, src); });
  quadrille::require(result.relative_difference < 1e-9,
                     "verification failed: the relative difference from deal.II's assembly is ",
                     result.relative_difference, ".");
  return result;
}

template <int dim>
Result run_cycles(const Options &options) {
  Stopwatch stopwatch;
  options.show_progress("Creating the mesh");
  Discretization<dim> discretization(options);
  Result result;
  result.dimension = dim;
  result.rank_count = static_cast<int>(dealii::Utilities::MPI::n_mpi_processes(MPI_COMM_WORLD));
  result.material_groups = discretization.groups.materials.ids;
  result.boundary_groups = discretization.groups.boundaries.ids;
  for (unsigned remaining = options.adapt;; --remaining) {
    Cycle &cycle = result.cycles.emplace_back();
    cycle.cell_count = discretization.mesh.n_global_active_cells();
    cycle.dof_count = discretization.dofs.n_dofs();
    options.show_progress("Setting up " + std::to_string(cycle.dof_count) + " DoFs");
    const quadrille::Space<dim> space(discretization.mapping, discretization.dofs,
                                      discretization.constraints);
    const Operator A = make_operator(space, options.problem);
    const DeviceVector b = is_kershaw(options.mesh)
                               ? A.right_hand_side(space.tabulate(evaluate_kershaw_load<dim>))
                               : A.right_hand_side(1.0);
    DeviceVector u;
    A.initialize_dof_vector(u);
    solve_system(options, A, u, b, stopwatch, cycle);

    options.show_progress("Computing the norm");
    space.distribute(u);
    HostVector solution = discretization.make_vector();
    quadrille::copy(solution, u);
    cycle.l2_norm = compute_l2_norm(discretization, solution);
    if (remaining > 0) {
      options.show_progress("Refining");
      stopwatch.measure_lap();
      discretization.adapt(solution);
      continue;
    }
    if (options.verify) {
      options.show_progress("Verifying");
      result.verification = verify_operator(discretization, options.problem, A);
    }
    if (!options.output.empty()) {
      options.show_progress("Writing the solution");
      write_solution(discretization, solution, options.output);
    }
    return result;
  }
}

} // namespace

Result run_simulation(const Options &options) {
  if (!options.output.empty())
    check_output_path(options.output);
  const int dimension = get_dimension(options.mesh);
  quadrille::runtime::initialize();
  return dimension == 2 ? run_cycles<2>(options) : run_cycles<3>(options);
}

} // namespace solve
