#include <quadrille/dealii/multigrid.h>

#include "aggregates.h"

#include <deal.II/base/quadrature_lib.h>

#include <cstdlib>

namespace quadrille::detail {
namespace {

void set_gauss_rule(Basis &basis) {
  const dealii::QGauss<1> rule(basis.nodes.size());
  basis.weights = rule.get_weights();
  basis.points.clear();
  for (const auto &point : rule.get_points())
    basis.points.push_back(point[0]);
}

#ifdef QUADRILLE_HAS_AGGREGATES
/// Trilinos calls MPI even on one rank, and a serial program need not have initialized it.
void initialize_mpi() {
  int is_initialized = 0, is_finalized = 0;
  MPI_Initialized(&is_initialized);
  MPI_Finalized(&is_finalized);
  require(is_finalized == 0, "Multigrid: a large coarse mesh needs MPI, which has been finalized. Construct "
                             "Multigrid before MPI_Finalize().");
  if (is_initialized == 0) {
    MPI_Init(nullptr, nullptr);
    std::atexit([] { MPI_Finalize(); });
  }
}

std::vector<AlgebraicLevel> make_algebraic_levels(const Layout &layout, const Triplets<double> &entries,
                                                  std::span<const int> components, int n_components,
                                                  int coarse_size) {
  require(layout.size() < std::numeric_limits<int>::max(), "Multigrid: the coarsest mesh has ", layout.size(),
          " DoFs, and the limit of Trilinos is 2^31. Start from a coarser mesh, and refine it.");
  initialize_mpi();
  return make_aggregation_levels(layout, entries, components, n_components, coarse_size);
}
#else
std::vector<AlgebraicLevel> make_algebraic_levels(const Layout &, const Triplets<double> &,
                                                  std::span<const int>, int, int) {
  return {};
}
#endif

} // namespace

HierarchyCallbacks make_dealii_callbacks() { return {set_gauss_rule, make_algebraic_levels}; }

} // namespace quadrille::detail
