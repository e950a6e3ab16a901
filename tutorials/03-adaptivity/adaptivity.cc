// Solves Δu = 0 in an L-shaped domain, on meshes that adapt to the singularity in its corner.
#include <quadrille/dealii/version.h>
#include <quadrille/quadrille.h>

#include <deal.II/base/conditional_ostream.h>
#include <deal.II/base/function_lib.h>
#include <deal.II/base/quadrature_lib.h>
#include <deal.II/distributed/grid_refinement.h>
#include <deal.II/distributed/tria.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/numerics/data_out.h>
#include <deal.II/numerics/error_estimator.h>
#include <deal.II/numerics/vector_tools_boundary.h>
#include <deal.II/numerics/vector_tools_integrate_difference.h>

#include <iostream>

using namespace dealii;

int main(int argc, char **argv) {
  const Utilities::MPI::MPI_InitFinalize mpi(argc, argv, 1);
  const ConditionalOStream pcout(std::cout, Utilities::MPI::this_mpi_process(MPI_COMM_WORLD) == 0);

  parallel::distributed::Triangulation<2> mesh(MPI_COMM_WORLD);
  GridGenerator::hyper_L(mesh);
  mesh.refine_global(2);
  const MappingQ<2> mapping(1);
  const Functions::LSingularityFunction exact;
  DoFHandler<2> dofs(mesh);
  LinearAlgebra::distributed::Vector<double> solution;

  for (int cycle = 0; cycle < 10; ++cycle) {
    if (cycle > 0) {
      Vector<float> estimates(mesh.n_active_cells());
      KellyErrorEstimator<2>::estimate(mapping, dofs, QGauss<1>(3), {}, solution, estimates);
      parallel::distributed::GridRefinement::refine_and_coarsen_fixed_number(mesh, estimates, 0.18, 0);
      mesh.execute_coarsening_and_refinement();
    }
    dofs.distribute_dofs(FE_Q<2>(2));
    quadrille::renumber(dofs);
    const IndexSet locally_relevant_dofs = DoFTools::extract_locally_relevant_dofs(dofs);
    AffineConstraints<double> constraints;
    quadrille::reinit_constraints(constraints, dofs.locally_owned_dofs(), locally_relevant_dofs);
    DoFTools::make_hanging_node_constraints(dofs, constraints);
    VectorTools::interpolate_boundary_values(mapping, dofs, 0, exact, constraints);
    constraints.close();

    const quadrille::Space space(mapping, dofs, constraints);
    const auto A = quadrille::make_operator(space, quadrille::Laplace{}, 1.0);
    quadrille::Vector<double> u, b = A.right_hand_side(0.0);
    A.initialize_dof_vector(u);

    SolverControl control(100, 1e-8 * b.l2_norm());
    quadrille::FusedCG(control).solve(A, u, b, quadrille::Multigrid(A));
    space.distribute(u);

    solution.reinit(dofs.locally_owned_dofs(), locally_relevant_dofs, MPI_COMM_WORLD);
    quadrille::copy(solution, u);
    Vector<double> errors;
    VectorTools::integrate_difference(mapping, dofs, solution, exact, errors, QGauss<2>(4),
                                      VectorTools::H1_seminorm);
    const double error = VectorTools::compute_global_error(mesh, errors, VectorTools::H1_seminorm);
    pcout << dofs.n_dofs() << " DoFs, " << control.last_step() << " iterations, error " << error << " = "
          << error * dofs.n_dofs() << " / DoFs\n";
  }

  DataOut<2> out;
  out.add_data_vector(dofs, solution, "u");
  out.build_patches(mapping);
  quadrille::write_vtu("solution.vtu", out, MPI_COMM_WORLD);
}
