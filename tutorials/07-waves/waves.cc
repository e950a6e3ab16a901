// A vibrating drum, by the leap-frog scheme. With the argument "restart" it continues from its checkpoint.
#include "checkpoint.h"

#include <quadrille/dealii/version.h>
#include <quadrille/quadrille.h>

#include <deal.II/distributed/solution_transfer.h>
#include <deal.II/distributed/tria.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/numerics/data_out.h>
#include <deal.II/numerics/solution_transfer.h>

#include <iostream>

using namespace dealii;
using HostVector = LinearAlgebra::distributed::Vector<double>;
#if DEAL_II_VERSION_GTE(9, 7, 0)
using Transfer = SolutionTransfer<2, HostVector>;
#else
using Transfer = parallel::distributed::SolutionTransfer<2, HostVector>;
#endif

void simulate_drum(bool restart) {
  const bool is_first_rank = Utilities::MPI::this_mpi_process(MPI_COMM_WORLD) == 0;
  const FE_Q<2> element(4);
  const std::size_t bytes_per_cell = 2 * sizeof(double) * element.n_dofs_per_cell();
  const int checkpoint_step = 1000;

  parallel::distributed::Triangulation<2> mesh(MPI_COMM_WORLD);
  GridGenerator::hyper_ball_balanced(mesh);
  int step = 0;
  if (restart) {
    step = load_checkpoint(mesh, "checkpoint", bytes_per_cell);
    quadrille::require(step == checkpoint_step, "checkpoint.step has the step ", step, ", expected ",
                       checkpoint_step, ". Run from the first step.");
  } else {
    mesh.refine_global(3);
  }

  const MappingQ<2> mapping(4);
  DoFHandler<2> dofs(mesh);
  dofs.distribute_dofs(element);
  const IndexSet locally_relevant_dofs = DoFTools::extract_locally_relevant_dofs(dofs);
  AffineConstraints<double> constraints;
  quadrille::reinit_constraints(constraints, dofs.locally_owned_dofs(), locally_relevant_dofs);
  DoFTools::make_zero_boundary_constraints(dofs, constraints);
  constraints.close();

  const quadrille::Space space(mapping, dofs, constraints, {quadrille::Rule::lobatto});
  const auto K = quadrille::make_operator(space, quadrille::Laplace{}, 1.0);
  const quadrille::Vector<double> inverse_mass = quadrille::inverse_mass(space);

  const double dt = 1e-3, omega = 8.417244140399864; // The second zero of J₂.
  const auto interpolate_exact = [&](int step_index) {
    return space.interpolate(mapping, [&](const Point<2> &x) {
      return std::cyl_bessel_j(2, omega * x.norm()) * std::cos(2 * std::atan2(x[1], x[0])) *
             std::cos(omega * step_index * dt);
    });
  };

  quadrille::Vector<double> u = interpolate_exact(0), old_u = interpolate_exact(-1), acceleration(K.layout());
  HostVector host_u(dofs.locally_owned_dofs(), locally_relevant_dofs, MPI_COMM_WORLD), host_old_u = host_u;
  if (restart) {
    std::vector<HostVector *> vectors = {&host_u, &host_old_u};
    Transfer(dofs).deserialize(vectors);
    quadrille::copy(u, host_u);
    quadrille::copy(old_u, host_old_u);
  }

  while (step < 1500) {
    K.vmult(acceleration, u);
    acceleration.scale(inverse_mass);
    old_u.sadd(-1, 2, u);
    old_u.add(-dt * dt, acceleration);
    u.swap(old_u);
    ++step;

    if (step % 250 == 0) {
      const double error = (interpolate_exact(step) -= u).linfty_norm();
      if (is_first_rank)
        std::cout << "t = " << step * dt << ", largest error at a node " << error << '\n';
    }
    if (step == checkpoint_step) {
      quadrille::copy(host_u, u);
      quadrille::copy(host_old_u, old_u);
      Transfer transfer(dofs);
      transfer.prepare_for_serialization(std::vector<const HostVector *>{&host_u, &host_old_u});
      save_checkpoint(mesh, "checkpoint", bytes_per_cell, step);
    }
  }

  quadrille::copy(host_u, u);
  DataOut<2> out;
  out.add_data_vector(dofs, host_u, "u");
  out.build_patches(mapping, 3);
  quadrille::write_vtu("solution.vtu", out, MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
  const Utilities::MPI::MPI_InitFinalize mpi(argc, argv, 1);
  try {
    simulate_drum(argc > 1 && std::string(argv[1]) == "restart");
  } catch (const quadrille::Error &error) {
    // Every rank throws it.
    if (Utilities::MPI::this_mpi_process(MPI_COMM_WORLD) == 0)
      std::cerr << error.what() << '\n';
    return 1;
  }
}
