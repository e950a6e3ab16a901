// A program that never initializes MPI solves on a mesh without parent cells, where multigrid needs AMG.
#include <quadrille/dealii/multigrid.h>
#include <quadrille/dealii/solvers.h>
#include <quadrille/dealii/space.h>
#include <quadrille/physics/helmholtz.h>

#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>

int main() {
  dealii::Triangulation<2> mesh;
  dealii::GridGenerator::subdivided_hyper_cube(mesh, 60);
  dealii::DoFHandler<2> dofs(mesh);
  dofs.distribute_dofs(dealii::FE_Q<2>(2));
  const auto A = make_operator(quadrille::Space(dealii::MappingQ<2>(1), dofs), quadrille::Helmholtz{}, 4);
  quadrille::Vector<double> u(A.layout());
  dealii::SolverControl control(20, 1e-10);
  quadrille::FusedCG(control).solve(A, u, A.right_hand_side(1), quadrille::Multigrid(A));
  u.add(-0.25);
  return u.linfty_norm() < 1e-7 ? 0 : 1;
}
