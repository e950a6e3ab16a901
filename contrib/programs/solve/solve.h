// The options and the results of quadrille-solve.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace quadrille {
enum class CoincidentFaces; // Its header would include deal.II.
}

namespace solve {

enum class Problem { laplace, helmholtz, elasticity };
enum class Preconditioner { none, jacobi, chebyshev, multigrid };

inline const std::map<std::string, Problem> problem_names = {
    {"laplace", Problem::laplace}, {"helmholtz", Problem::helmholtz}, {"elasticity", Problem::elasticity}};
inline const std::map<std::string, Preconditioner> preconditioner_names = {
    {"none", Preconditioner::none},
    {"jacobi", Preconditioner::jacobi},
    {"chebyshev", Preconditioner::chebyshev},
    {"multigrid", Preconditioner::multigrid}};

template <typename Choice>
std::string get_name(Choice choice, const std::map<std::string, Choice> &names) {
  return std::ranges::find_if(names, [&](const auto &entry) { return entry.second == choice; })->first;
}

struct Options {
  std::string mesh = "cube";
  quadrille::CoincidentFaces coincident_faces{}; ///< CoincidentFaces::error.
  Problem problem = Problem::helmholtz;
  unsigned degree = 3;
  std::optional<unsigned> refine;
  unsigned adapt = 0;
  Preconditioner preconditioner = Preconditioner::multigrid;
  double tolerance = 1e-8;
  unsigned max_iterations = 100000;
  bool verify = false;
  std::string output;
  std::function<void(const std::string &)> show_progress;
};

/// The results of the solve on one mesh.
struct Cycle {
  std::uint64_t cell_count = 0, dof_count = 0;
  unsigned iteration_count = 0;
  bool is_converged = true; ///< False if CG stagnated above the tolerance.
  double residual = 0, l2_norm = 0, setup_seconds = 0, solve_seconds = 0;
};

struct Verification {
  double relative_difference = 0;
  bool is_assembled = false;
};

/// The ids of each named group of the mesh file.
using GroupIds = std::map<std::string, std::set<unsigned>>;

struct Result {
  int dimension = 0, rank_count = 0;
  GroupIds material_groups, boundary_groups;
  std::vector<Cycle> cycles;
  std::optional<Verification> verification;
};

/// Collective over MPI_COMM_WORLD.
Result run_simulation(const Options &options);

} // namespace solve
