// quadrille-bench-solvers: times CG iterations against libCEED, and complete solves with multigrid.
#include "../timing.h"
#include "iterations.h"
#include "program.h"
#include "systems.h"

#include <quadrille/dealii/multigrid.h>
#include <quadrille/solvers/conjugate_gradient.h>

#include <deal.II/base/mpi.h>

#include <iomanip>

using namespace quadrille;
using namespace quadrille::bench;
using Json = nlohmann::ordered_json;

namespace {

struct Settings {
  std::vector<std::string> solves;
  std::vector<int> degrees;
  double n_dofs = on_gpu ? 1e7 : 1e6, tolerance = 1e-8;
  std::vector<std::pair<int, double>> smoothers;
  std::string file;
  int repeats = 5;
  bool in_double = false, parallel_setup = false;
};

double measure_seconds(const std::function<void()> &work) { return measure_mean_seconds(work, 1); }

Json time_solve(const Settings &settings, const System &system, const MultigridOptions &options) {
  std::optional<Multigrid<double>> multigrid;
  const double setup_seconds = measure_seconds([&] { multigrid.emplace(system.A, options); });
  const double update_seconds = measure_seconds([&] { multigrid->update(); });
  const auto cycle = multigrid->as_inexact();
  Vector<double> x(system.A.layout());
  const double b_norm = system.b.l2_norm();
  unsigned iteration_count = 0;
  double residual = 0;
  ConjugateGradient<double> cg;
  std::vector<double> times(1 + settings.repeats);
  for (double &time : times)
    time = measure_seconds([&] {
      const SolverStatus outcome =
          cg.solve({make_apply_function<double>(system.A), 0.0, make_apply_function<double>(cycle)}, x = 0,
                   system.b, [&](unsigned step, double norm) {
                     iteration_count = step;
                     residual = norm / b_norm;
                     return residual <= settings.tolerance ? IterationState::success
                            : step < 1000                  ? IterationState::iterate
                                                           : IterationState::failure;
                   });
      require(outcome == SolverStatus::converged || outcome == SolverStatus::stalled,
              "CG did not converge: the relative residual is ", residual, " after ", iteration_count,
              " iterations. Raise --tolerance, or choose other --smoothers.");
    });
  std::sort(times.begin() + 1, times.end());
  const double seconds = times[times.size() / 2];
  return {{"levels", multigrid->levels().size()},
          {"steps", multigrid->levels()[0].smoothing_degree},
          {"float", multigrid->in_float()},
          {"iterations", iteration_count},
          {"residual", residual},
          {"rate", 1e-6 * static_cast<double>(system.A.m()) / seconds},
          {"solve", seconds},
          {"first_solve", times[0]},
          {"cycle", settings.repeats > 0
                        ? measure_mean_seconds([&] { cycle.vmult(x, system.b); }, settings.repeats)
                        : 0},
          {"hierarchy", setup_seconds},
          {"update", update_seconds}};
}

void print_table(std::ostream &text, const char *title, const Json &rows) {
  if (rows.empty())
    return;
  const auto set_column_width = [](const auto &column) {
    return std::setw(column.key() == "case" ? 16 : std::max<int>(10, column.key().size() + 2));
  };
  text << "\n" << title << "\n" << std::setprecision(3);
  for (const auto &column : rows[0].items())
    text << set_column_width(column) << column.key();
  for (const Json &row : rows) {
    text << "\n";
    for (const auto &column : row.items())
      if (const Json &value = column.value(); value.is_number_float())
        text << set_column_width(column) << value.get<double>();
      else
        text << set_column_width(column) << (value.is_string() ? value.get<std::string>() : value.dump());
  }
  text << "\n";
}

void run_benchmarks(const Program &program, const Settings &settings) {
  const bool is_single_rank = Communicator(MPI_COMM_WORLD).size() == 1;
  require(is_single_rank || (settings.degrees.empty() && !settings.parallel_setup),
          "--degrees and --parallel-setup need one rank. Omit them under mpirun.");
  const std::launch launch = settings.parallel_setup ? std::launch::async : std::launch::deferred;
  Json report = {
      {"device", runtime::get_device_name()}, {"iterations", Json::array()}, {"solves", Json::array()}};
  runtime::initialize();
  std::vector<std::future<std::unique_ptr<const Mesh>>> meshes;
  meshes.reserve(settings.solves.size());
  for (const std::string &name : settings.solves)
    meshes.push_back(std::async(launch, Mesh::create, name, settings.file));
  std::vector<std::future<decltype(prepare_iterations(1, 1, launch))>> prepared;
  prepared.reserve(settings.degrees.size());
  for (const int degree : settings.degrees)
    prepared.push_back(std::async(launch, prepare_iterations, degree, settings.n_dofs, launch));

  program.show_progress("Timing iterations");
  for (std::size_t k = 0; k < prepared.size() && settings.parallel_setup; ++k)
    prepared[k].wait();
  double sum_of_logs = 0;
  for (auto &measure : prepared)
    for (const Json &row : measure.get()()) {
      report["iterations"].push_back(row);
      sum_of_logs += std::log(row.value("ratio", 1.));
    }

  for (std::size_t k = 0; k < meshes.size(); ++k) {
    program.show_progress(settings.solves[k]);
    const std::unique_ptr<const Mesh> mesh = meshes[k].get();
    std::optional<System> system;
    const double space_seconds = measure_seconds([&] { system = mesh->make_system(); });
    for (std::size_t s = 0; s < std::max<std::size_t>(1, settings.smoothers.size()); ++s) {
      MultigridOptions options;
      options.allow_float = !settings.in_double;
      Json row = {{"case", settings.solves[k]}, {"unknowns", system.value().A.m()}};
      if (!settings.smoothers.empty()) {
        options.smoothing = ChebyshevOptions{settings.smoothers[s].first, settings.smoothers[s].second};
        row["smoother"] = settings.smoothers[s];
      }
      row.update(time_solve(settings, system.value(), options));
      row.update({{"space", space_seconds},
                  {"dealii_mesh", mesh->mesh_seconds},
                  {"dealii_dofs", mesh->dofs_seconds}});
      report["solves"].push_back(row);
    }
  }

  std::ostringstream text;
  text << "On " << runtime::get_device_name() << "\n";
  print_table(text, "A CG iteration, in billions of unknowns a second", report["iterations"]);
  if (sum_of_logs != 0) {
    report["mean_ratio"] = std::exp(sum_of_logs / static_cast<double>(report["iterations"].size()));
    text << "Geometric mean of the ratios: " << report["mean_ratio"].get<double>() << "\n";
  }
  print_table(text, "CG with multigrid: the rate in millions of unknowns a second, and times in seconds",
              report["solves"]);
  program.print_report(report, text.str());
}

} // namespace

int main(int argc, char **argv) {
  int library_argc = 1; // PETSc, which deal.II starts, would act on options such as -h.
  const dealii::Utilities::MPI::MPI_InitFinalize mpi(library_argc, argv, 1);
  Program program("quadrille-bench-solvers", "Times CG iterations, and complete solves with multigrid.");
  Settings settings;
  program.option_defaults()->always_capture_default()->delimiter(',');
  program.add_option("--degrees", settings.degrees, "Time a CG iteration of BP3 and BP5 at these degrees")
      ->check(CLI::Range(1, max_degree));
  program.add_option("--unknowns", settings.n_dofs, "Approximate number of DoFs for --degrees")
      ->check(CLI::Range(1., 2e9));
  program.add_option("--solves", settings.solves, "Problems to solve, each as KIND:SIZE:DEGREE");
  program.add_option("--mesh", settings.file, "A hexahedral mesh file, for the kinds file and flat")
      ->delimiter('\0');
  program.add_option("--tolerance", settings.tolerance, "Relative to the right-hand side")
      ->check(CLI::Range(1e-15, 1.));
  program.add_option("--smoothers", settings.smoothers,
                     "Pairs of a Chebyshev degree and a smoothing range, instead of the default");
  program.add_option("--repeats", settings.repeats, "Number of solves after the first")
      ->check(CLI::Range(0, 1000));
  program.add_flag("--double", settings.in_double, "Keep all levels in double");
  program.add_flag("--parallel-setup", settings.parallel_setup, "Create all meshes concurrently, in threads");
  return program.run(argc, argv, [&] {
    if (settings.solves.empty() && settings.degrees.empty())
      settings.solves = {"cube:24:4", "kershaw:12:7"};
    run_benchmarks(program, settings);
  });
}
