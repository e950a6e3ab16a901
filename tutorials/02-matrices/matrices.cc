// A round membrane under a uniform load: its operator against assembled matrices, and springs added to those.
#include "springs.h"

#include <quadrille/quadrille.h>

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/grid_tools.h>
#include <deal.II/lac/solver_cg.h>
#include <deal.II/numerics/data_out.h>
#include <deal.II/numerics/matrix_tools.h>

#include <iostream>

using namespace dealii;

int main() {
  Triangulation<2> mesh;
  GridGenerator::hyper_ball_balanced(mesh);
  mesh.refine_global(3);
  for (const auto &cell : mesh.active_cell_iterators())
    if (cell->center()[0] > 0)
      cell->set_refine_flag();
  mesh.execute_coarsening_and_refinement();

  const MappingQ<2> mapping(2);
  DoFHandler<2> dofs(mesh);
  dofs.distribute_dofs(FE_Q<2>(2));
  AffineConstraints<double> constraints;
  DoFTools::make_hanging_node_constraints(dofs, constraints);
  DoFTools::make_zero_boundary_constraints(dofs, constraints);
  constraints.close();

  DynamicSparsityPattern dynamic_pattern(dofs.n_dofs());
  DoFTools::make_sparsity_pattern(dofs, dynamic_pattern, constraints);
  SparsityPattern pattern;
  pattern.copy_from(dynamic_pattern);
  SparseMatrix<double> reference(pattern);
  const Function<2> *no_coefficient = nullptr;
  MatrixCreator::create_laplace_matrix(mapping, dofs, QGauss<2>(3), reference, no_coefficient, constraints);

  const quadrille::Space space(mapping, dofs, constraints);
  const auto A = quadrille::make_operator(space, quadrille::Laplace{}, 1.0);
  std::cout << "The operator against deal.II's matrix\n" << quadrille::compare(A, reference);

  const auto perturbed_tension = space.tabulate_cells(
      [](const auto &cell) { return cell->point_inside(Point<2>(0.3, 0.2)) ? 1.01 : 1.0; });
  std::cout << "\nWith a fault in one cell\n"
            << quadrille::compare(quadrille::make_operator(space, quadrille::Laplace{}, perturbed_tension),
                                  reference);

  std::cout << "\nFormats\n";
  const auto print_format = [&](const quadrille::SparseMatrix<double> &matrix) {
    std::cout << name(matrix.pattern()->view().format) << ": " << matrix.device_bytes() / 1000
              << " kB, difference " << quadrille::compare(matrix, A).relative_difference << '\n';
  };
  print_format(quadrille::assemble<quadrille::Csr>(A));
  print_format(quadrille::assemble<quadrille::Msr>(A));
  print_format(quadrille::assemble<quadrille::SymmetricEdgeMatrix>(A));

  auto M = quadrille::assemble<quadrille::Csr>(A);
  const quadrille::Timing fastest = M.tune().front();
  std::cout << "The fastest product is " << fastest.variant.name() << ", in " << fastest.seconds << " s\n\n";

  quadrille::Vector<double> u, b = A.right_hand_side(1.0);
  M.initialize_dof_vector(u);
  const auto solve = [&](const char *title) {
    SolverControl control(1000, 1e-10 * b.l2_norm());
    SolverCG<quadrille::Vector<double>>(control).solve(M, u, b, quadrille::BlockJacobi(M));
    std::cout << title << ": volume " << b * u << '\n';
  };
  solve("Tension 1");

  quadrille::Assembler assembler(A, M);
  assembler.assemble(quadrille::make_operator(space, quadrille::Laplace{}, 2.0), M);
  solve("Tension 2");

  const double stiffness = 10;
  reference *= 2;
  quadrille::Coordinates springs;
  for (const Point<2> &x : {Point<2>(0, 0), Point<2>(0.5, 0), Point<2>(-0.3, 0.5), Point<2>(-0.3, -0.5)}) {
    const auto cell = GridTools::find_active_cell_around_point(dofs, x);
    const types::global_dof_index i = cell->vertex_dof_index(0, 0);
    springs.push_back(i, i);
    reference.add(i, i, stiffness);
  }
  const quadrille::DeviceArray<quadrille::GlobalIndex> rows("springs", springs.rows);
  M.borrow([&](const quadrille::MatrixView<double> &view) { add_springs(view, rows, stiffness); });
  solve("On springs");
  for (const auto &line : constraints.get_lines())
    reference.set(line.index, line.index, 1);
  std::cout << "Difference from deal.II's matrix " << quadrille::compare(M, reference).relative_difference
            << '\n';

  const quadrille::DeviceArray<double> values("stiffness", std::vector(springs.size(), stiffness));
  quadrille::Csr<double> S(M.shape(), springs);
  quadrille::CooAssembly<double> coo(S.pattern(), springs);
  coo.set_values(S, values);
  quadrille::Vector<double> forces(u.layout());
  S.vmult(forces, u);
  std::cout << "The springs carry " << forces.l1_norm() << " of the load\n";

  space.distribute(u);
  Vector<double> solution(dofs.n_dofs());
  quadrille::copy(solution, u);
  DataOut<2> out;
  out.add_data_vector(dofs, solution, "u");
  out.build_patches(mapping, 2);
  quadrille::write_vtu("solution.vtu", out);
}
