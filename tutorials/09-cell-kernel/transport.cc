// Stabilises transport towards a boundary layer with a cell kernel, ported from deal.II's MatrixFree.
#include "original.h"
#include "subgrid_viscosity.h"

#include <quadrille/quadrille.h>

#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/lac/solver_gmres.h>
#include <deal.II/numerics/data_out.h>

#include <iostream>

using namespace dealii;
using DeviceVector = quadrille::Vector<double>;

int main(int argc, char **argv) {
  const Utilities::MPI::MPI_InitFinalize mpi(argc, argv, 1);
  const int n = 16;
  const double epsilon = 1e-3, nu = 1. / (6 * n);

  Triangulation<2> mesh;
  GridGenerator::subdivided_hyper_cube(mesh, n, 0, 1, true);
  const MappingQ<2> mapping(1);
  DoFHandler<2> dofs(mesh);
  dofs.distribute_dofs(FE_Q<2>(2));
  AffineConstraints<double> constraints;
  for (const types::boundary_id left_or_right : {0, 1})
    DoFTools::make_zero_boundary_constraints(dofs, left_or_right, constraints);
  constraints.close();

  const OriginalOperator original(mapping, dofs, constraints, nu);
  const quadrille::Space space(mapping, dofs, constraints);
  const auto S = quadrille::make_operator(space, SubgridViscosity{}, nu);
  std::cout << "difference from MatrixFree " << quadrille::compare(S, original).relative_difference << '\n';

  const auto A = quadrille::make_operator(space, quadrille::AdvectionDiffusionReaction{}, epsilon,
                                          Tensor<1, 2>({1, 0}), 0.0);
  const DeviceVector b = A.right_hand_side(1.0);
  const DeviceVector ramp = space.interpolate(mapping, [](const Point<2> &x) { return x[0]; });
  const DeviceVector upstream = space.interpolate(mapping, [](const Point<2> &x) { return x[0] < 0.76; });

  DataOut<2> out;
  const auto solve = [&](const std::string &name, const auto &matrix, Vector<double> &solution) {
    DeviceVector u(A.layout());
    SolverControl control(2000, 1e-8 * b.l2_norm());
    SolverGMRES<DeviceVector>(control, SolverGMRES<DeviceVector>::AdditionalData(300))
        .solve(matrix, u, b, PreconditionIdentity());
    quadrille::copy(solution, u);
    out.add_data_vector(dofs, solution, name);

    u -= ramp;
    u.scale(upstream);
    std::cout << name << ": largest error upstream " << u.linfty_norm() << '\n';
  };
  Vector<double> galerkin(dofs.n_dofs()), stabilised(dofs.n_dofs());
  solve("galerkin", A, galerkin);
  solve("stabilised", linear_operator<DeviceVector>(A) + linear_operator<DeviceVector>(S), stabilised);

  out.build_patches(mapping, 2);
  quadrille::write_vtu("solution.vtu", out);
}
