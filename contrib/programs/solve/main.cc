// quadrille-solve: its command line.
#include "program.h"
#include "report.h"

#include <quadrille/dealii/mesh.h>
#include <quadrille/matrix_free/space_options.h>

#include <deal.II/base/mpi.h>

namespace {
using namespace solve;
using quadrille::CoincidentFaces;

const std::map<std::string, CoincidentFaces> coincident_faces_names = {
    {"error", CoincidentFaces::error}, {"merge", CoincidentFaces::merge}, {"keep", CoincidentFaces::keep}};

template <typename Choice>
void add_choice(CLI::App &app, const std::string &option, Choice &choice,
                const std::map<std::string, Choice> &names, const std::string &help) {
  const auto choose = [&choice, &names](const std::string &name) { choice = names.at(name); };
  app.add_option_function<std::string>(option, choose, help)
      ->default_str(get_name(choice, names))
      ->check(CLI::IsMember(names));
}

void add_options(CLI::App &app, Options &options) {
  app.option_defaults()->always_capture_default();
  app.add_option("--mesh", options.mesh, "A .msh, .vtk or .inp file, square, cube, ball or kershaw:EPS");
  add_choice(app, "--coincident-faces", options.coincident_faces, coincident_faces_names,
             "Treatment of boundary faces of a mesh file with equal coordinates and different nodes");
  add_choice(app, "--problem", options.problem, problem_names, "The equation; u = 0 on the boundary");
  app.add_option("--degree", options.degree, "Polynomial degree")
      ->check(CLI::Range(1, quadrille::max_degree));
  app.add_option_function<unsigned>(
         "--refine", [&](unsigned n) { options.refine = n; },
         "Uniform refinements (default: 4 for square and cube, 2 for ball, else 0)")
      ->check(CLI::Range(0, 30));
  app.add_option("--adapt", options.adapt, "Adaptive refinements, by Kelly's estimator")
      ->check(CLI::Range(0, 100));
  add_choice(app, "--preconditioner", options.preconditioner, preconditioner_names,
             "Preconditioner of conjugate gradients");
  app.add_option("--tolerance", options.tolerance, "Residual tolerance, relative to the right-hand side");
  app.add_option("--max-iterations", options.max_iterations, "Fail if CG needs more iterations")
      ->check(CLI::Range(1, 1000000000));
  app.add_flag("--verify", options.verify,
               "Compare the operator with deal.II's assembly, on a random vector");
  app.add_option("--output", options.output, "Write the solution to this .vtu file");
  app.callback([&] {
    if (!(options.tolerance > 0 && options.tolerance < 1))
      throw CLI::ValidationError("--tolerance", "must lie between 0 and 1");
  });
}

} // namespace

int main(int argc, char **argv) {
  int library_argc = 1; // PETSc, which deal.II starts, would act on options such as -h.
  const dealii::Utilities::MPI::MPI_InitFinalize mpi(library_argc, argv);
  quadrille::Program program("quadrille-solve", "Solves an elliptic problem on a mesh, without a matrix.");
  Options options;
  options.show_progress = [&](const std::string &message) { program.show_progress(message); };
  add_options(program, options);
  return program.run(argc, argv, [&] {
    const Result result = run_simulation(options);
    program.print_report(make_json_report(result), make_text_report(options, result));
  });
}
