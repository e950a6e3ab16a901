// Quadrille with a GPU build of deal.II, on the problem of deal.II's step-64.
#include "support.h"

#include <quadrille/dealii/device_vector.h>
#include <quadrille/dealii/space.h>
#include <quadrille/physics/helmholtz.h>
#include <quadrille/physics/mass.h>

#include <deal.II/distributed/tria.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/lac/precondition.h>
#include <deal.II/lac/solver_cg.h>

namespace {

using namespace dealii;
using DeviceVector = LinearAlgebra::distributed::Vector<double, MemorySpace::Default>;

struct Step64 {
  explicit Step64(int cycle) {
    sc_set_log_defaults(nullptr, nullptr, SC_LP_ERROR);
    GridGenerator::hyper_cube(mesh);
    mesh.refine_global(cycle + 1);
    dofs.distribute_dofs(FESystem<3>(FE_Q<3>(3), 1));
    const IndexSet relevant = DoFTools::extract_locally_relevant_dofs(dofs);
    AffineConstraints<double> constraints;
    DoFTools::make_zero_boundary_constraints(dofs, constraints);
    constraints.close();
    // deal.II is the first to use the device, so it initializes Kokkos.
    ghosted.reinit(dofs.locally_owned_dofs(), relevant, MPI_COMM_WORLD);

    const quadrille::Space space(MappingQ<3>(1), dofs, constraints);
    const auto a = space.tabulate([](const Point<3> &x) { return 10 / (0.05 + 2 * x.square()); });
    A.emplace(quadrille::make_operator(space, quadrille::Helmholtz{}, a));
    mass.emplace(quadrille::make_operator(space, quadrille::Mass{}, 1));
    load = A->right_hand_side(1.0);
    A->initialize_dof_vector(b);
    quadrille::copy(b, load);
  }

  parallel::distributed::Triangulation<3> mesh{MPI_COMM_WORLD};
  DoFHandler<3> dofs{mesh};
  std::optional<quadrille::Operator<double>> A, mass;
  quadrille::Vector<double> load;
  DeviceVector ghosted, b;
};

TEST(DeviceVector, SolverCGGivesTheResultsOfStep64) {
  const int expected_iterations[] = {27, 60, 114};
  const double expected_norms[] = {0.02054393316, 0.02052685136, 0.02052610101};
  for (int cycle = 0; cycle < 3; ++cycle) {
    Step64 problem(cycle);
    DeviceVector &u = problem.ghosted, mass_times_u;
    SolverControl control(1000, 1e-12 * problem.b.l2_norm());
    SolverCG<DeviceVector>(control).solve(*problem.A, u, problem.b, PreconditionIdentity());
    EXPECT_NEAR(control.last_step(), expected_iterations[cycle], 1);

    mass_times_u.reinit(u);
    problem.mass->vmult(mass_times_u, u);
    EXPECT_NEAR(std::sqrt(mass_times_u * u), expected_norms[cycle], 1e-11);

    quadrille::copy(problem.load, u);
    EXPECT_NEAR(problem.load.l2_norm(), u.l2_norm(), 1e-13);
  }
}

TEST(DeviceVector, IsNotCopied) {
  Step64 problem(0);
  int call_count = 0;
  problem.A->call_with_adapted_vectors("test", problem.ghosted, problem.b, false,
                                       [&](auto &dst, const auto &src) {
                                         EXPECT_EQ(dst.data(), problem.ghosted.get_values());
                                         EXPECT_EQ(src.data(), problem.b.get_values());
                                         ++call_count;
                                       });
  EXPECT_EQ(call_count, 1);
}

TEST(DeviceVector, OfTheWrongSizeIsRejected) {
  Step64 coarse(0), fine(1);
  EXPECT_ERROR(coarse.A->vmult(coarse.ghosted, fine.b), "initialize_dof_vector");
}

#if QUADRILLE_DEAL_II_HAS_DEVICE_BLOCK_VECTOR
TEST(DeviceVector, TheOperatorIsAppliedToEachBlock) {
  Step64 problem(1);
  LinearAlgebra::distributed::BlockVector<double, MemorySpace::Default> src(2), dst(2);
  problem.A->initialize_dof_vector(src);
  problem.A->initialize_dof_vector(dst);
  src.block(0).equ(2, problem.b);
  src.block(1).equ(-3, problem.b);
  problem.A->vmult(dst, src);

  quadrille::Vector<double> product = problem.load;
  problem.A->vmult(product, problem.load);
  const double energy = product * problem.load;
  ASSERT_GT(energy, 0);
  EXPECT_NEAR(dst.block(0) * problem.b, 2 * energy, 1e-12 * energy);
  EXPECT_NEAR(dst.block(1) * problem.b, -3 * energy, 1e-12 * energy);
}
#endif

} // namespace
