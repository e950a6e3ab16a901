// Solves -Δu + a u = 1 in the unit cube, with u = 0 on the boundary.
#include "physics.h"

#include <quadrille/quadrille.h>

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/lac/precondition.h>
#include <deal.II/lac/solver_cg.h>
#include <deal.II/numerics/data_out.h>
#include <deal.II/numerics/vector_tools_integrate_difference.h>

#include <iostream>

using namespace dealii;

int main() {
  Triangulation<3> mesh;
  GridGenerator::hyper_cube(mesh);
  const MappingQ<3> mapping(1);
  DoFHandler<3> dofs(mesh);
  Vector<double> solution;

  for (int cycle = 0; cycle < 4; ++cycle) {
    mesh.refine_global();
    dofs.distribute_dofs(FE_Q<3>(3));
    AffineConstraints<double> constraints;
    DoFTools::make_zero_boundary_constraints(dofs, constraints);
    constraints.close();

    const quadrille::Space space(mapping, dofs, constraints);
    const auto a = space.tabulate([](const Point<3> &x) { return 10 / (0.05 + 2 * x.square()); });
    const auto A = quadrille::make_operator(space, MyHelmholtz{}, a);

    quadrille::Vector<double> u, b = A.right_hand_side(1.0);
    A.initialize_dof_vector(u);
    SolverControl control(1000, 1e-12 * b.l2_norm());
    SolverCG<quadrille::Vector<double>>(control).solve(A, u, b, PreconditionIdentity());
    space.distribute(u);

    solution.reinit(dofs.n_dofs());
    quadrille::copy(solution, u);
    Vector<double> cell_norms;
    VectorTools::integrate_difference(mapping, dofs, solution, Functions::ZeroFunction<3>(), cell_norms,
                                      QGauss<3>(5), VectorTools::L2_norm);
    std::cout << dofs.n_dofs() << " DoFs, " << control.last_step() << " iterations, norm "
              << cell_norms.l2_norm() << '\n';
  }

  DataOut<3> out;
  out.add_data_vector(dofs, solution, "u");
  out.build_patches(mapping, 2);
  quadrille::write_vtu("solution.vtu", out);
}
