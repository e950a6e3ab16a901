#include "support.h"

#include <quadrille/dealii/space.h>
#include <quadrille/dealii/sparse_matrix.h>
#include <quadrille/dealii/version.h>
#include <quadrille/matrix_free/assemble.h>
#include <quadrille/physics/elasticity.h>
#include <quadrille/physics/laplace.h>
#include <quadrille/sparse/jacobi.h>

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/distributed/shared_tria.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/lac/trilinos_sparse_matrix.h>

using namespace quadrille;

namespace {

// A box, distorted in 3D, with hanging nodes and a Dirichlet condition on one side.
template <int dim>
struct Problem {
  Problem(int degree, int n_components, int refinements = 1) : dofs(mesh), mapping(1) {
    dealii::GridGenerator::hyper_cube(mesh, 0, 1, true);
    if (dim == 3)
      mesh.begin_active()->vertex(7) *= 1.2;
    mesh.refine_global(refinements);
    for (const auto &cell : mesh.active_cell_iterators())
      if (refinements > 0 && cell->center()[0] < 0.5 && cell->center()[1] < 0.5)
        cell->set_refine_flag();
    mesh.execute_coarsening_and_refinement();
    dofs.distribute_dofs(dealii::FESystem<dim>(dealii::FE_Q<dim>(degree), n_components));
    reinit_constraints(constraints, dofs.locally_owned_dofs(),
                       dealii::DoFTools::extract_locally_relevant_dofs(dofs));
    dealii::DoFTools::make_hanging_node_constraints(dofs, constraints);
    dealii::DoFTools::make_zero_boundary_constraints(dofs, 0, constraints);
    constraints.close();
    space.emplace(mapping, dofs, constraints);
  }

  // Assembles the Laplace matrix of each component with FEValues.
  void assemble_laplace(dealii::TrilinosWrappers::SparseMatrix &matrix) const {
    const auto &element = dofs.get_fe();
    dealii::DynamicSparsityPattern pattern(dofs.n_dofs());
    for (unsigned k = 0; k < dofs.n_dofs() * dofs.n_dofs(); ++k)
      pattern.add(k / dofs.n_dofs(), k % dofs.n_dofs());
    matrix.reinit(dofs.locally_owned_dofs(), pattern, MPI_COMM_WORLD);
    dealii::FEValues<dim> values(mapping, element, dealii::QGauss<dim>(element.degree + 1),
                                 dealii::update_gradients | dealii::update_JxW_values);
    std::vector<dealii::types::global_dof_index> indices(element.n_dofs_per_cell());
    for (const auto &cell : dofs.active_cell_iterators()) {
      if (!cell->is_locally_owned())
        continue;
      values.reinit(cell);
      dealii::FullMatrix<double> cell_matrix(indices.size());
      for (const unsigned q : values.quadrature_point_indices())
        for (const unsigned i : values.dof_indices())
          for (const unsigned j : values.dof_indices())
            if (element.system_to_component_index(i).first == element.system_to_component_index(j).first)
              cell_matrix(i, j) += values.shape_grad(i, q) * values.shape_grad(j, q) * values.JxW(q);
      cell->get_dof_indices(indices);
      constraints.distribute_local_to_global(cell_matrix, indices, matrix);
    }
    matrix.compress(dealii::VectorOperation::add);
  }

  using Mesh = dealii::parallel::shared::Triangulation<dim>;
  Mesh mesh{MPI_COMM_WORLD, Mesh::none, false, Mesh::partition_zorder};
  dealii::DoFHandler<dim> dofs;
  dealii::MappingQ<dim> mapping;
  dealii::AffineConstraints<double> constraints;
  std::optional<Space<dim>> space;
};

// Unlike compare(), this checks the constrained rows and columns too.
template <typename Number>
void expect_same_product(const SparseMatrix<Number> &matrix, const Operator<Number> &A) {
  Vector<Number> x, y, z;
  for (Vector<Number> *vector : {&x, &y, &z})
    A.initialize_dof_vector(*vector);
  const std::vector<double> probe = detail::make_probe_values(*x.layout(), 7);
  x.from_host({probe.begin(), probe.end()});
  matrix.vmult(y, x);
  A.vmult(z, x);
  y -= z;
  EXPECT_LT(y.l2_norm(), 100 * std::numeric_limits<Number>::epsilon() * z.l2_norm())
      << name(matrix.pattern()->view().format);
}

template <int dim>
void expect_laplace_matches_dealii(int degree, int n_components) {
  const Problem<dim> problem(degree, n_components);
  const auto A = make_operator(*problem.space, Laplace{}, 1.);
  dealii::TrilinosWrappers::SparseMatrix dealii_matrix;
  problem.assemble_laplace(dealii_matrix);
  const auto quadrille_matrix = assemble<Csr>(A);
  expect_same_product(quadrille_matrix, A);
  detail::HostOperator action = detail::HostOperatorFactory<Csr<double>>::create(quadrille_matrix);
  action.constrained = A.get_space()->get_constraints().get_owned_dofs();
  EXPECT_LT(compare(action, detail::HostOperatorFactory<decltype(dealii_matrix)>::create(dealii_matrix))
                .relative_difference,
            1e-13)
      << "degree " << degree;
  EXPECT_LT(compare(A, dealii_matrix).relative_difference, 1e-13);
  Vector<double> ones = A.diagonal();
  BlockJacobi(quadrille_matrix).vmult(ones, A.diagonal());
  ones.add(-1);
  EXPECT_LT(ones.linfty_norm(), 1e-13) << dim << "D, degree " << degree;
}

TEST(Assemble, LaplaceWithConstraintsEqualsTheMatrixOfDealII) {
  for (const int degree : {1, 2, 3})
    expect_laplace_matches_dealii<2>(degree, 1);
  expect_laplace_matches_dealii<2>(2, 2);
  expect_laplace_matches_dealii<3>(1, 3);
  expect_laplace_matches_dealii<3>(2, 1);
}

TEST(Assemble, EveryFormatEqualsTheOperator) {
  for (const int degree : {1, 2, 3}) {
    const Problem<3> problem(degree, 3, degree < 3 ? 1 : 0);
    const auto A = make_operator(*problem.space, Elasticity{},
                                 problem.space->tabulate([](auto x) { return 1 + x[0]; }), 2.);
    expect_same_product(assemble<Csr>(A), A);
    expect_same_product(assemble<Msr>(A), A);
    expect_same_product(assemble<BlockMsr>(A), A);
    expect_same_product(assemble<EdgeMatrix>(A), A);
    expect_same_product(assemble<SymmetricEdgeMatrix>(A), A);
    EXPECT_ERROR(assemble<BlockDiagonalMsr>(A), "Use BlockMsr");
    const auto laplace = make_operator(*problem.space, Laplace{}, 1.);
    if (degree < 3)
      expect_same_product(assemble<BlockDiagonalMsr>(laplace), laplace);
  }
}

#if TEST_FLOAT
TEST(Assemble, AnOperatorInFloatGivesAMatrixInFloat) {
  const Problem<3> problem(2, 1);
  const auto A = make_operator<float>(*problem.space, Laplace{}, 1.);
  expect_same_product(assemble<Csr>(A), A);
  expect_same_product(assemble<SymmetricEdgeMatrix>(A), A);
}
#endif

TEST(Assemble, ReassemblyUsesNewCoefficientsInATunedMatrix) {
  // On a CPU, this mesh needs several batches.
  const Problem<2> problem(3, 1, 4);
  const auto initial_operator = make_operator(*problem.space, Laplace{}, 1.);
  auto matrix = assemble<Msr>(initial_operator);
  matrix.use({Kernel::packed, 4});
  Assembler assembler(initial_operator, matrix);
  for (const double gradient : {1., 30.}) {
    const auto A = make_operator(*problem.space, Laplace{},
                                 problem.space->tabulate([=](auto x) { return 1 + gradient * x[1]; }));
    assembler.assemble(A, matrix);
    expect_same_product(matrix, A);
  }
  const Problem<2> other_problem(1, 1);
  EXPECT_ERROR(assembler.assemble(make_operator(*other_problem.space, Laplace{}, 1.), matrix),
               "another space");
}

TEST(Assemble, APatternThatIsTooSmallIsReported) {
  const Problem<2> problem(1, 2);
  auto matrix = assemble<Csr>(make_operator(*problem.space, Laplace{}, 1.));
  const auto A = make_operator(*problem.space, Elasticity{}, 1., 1.);
  EXPECT_ERROR(Assembler(A, matrix).assemble(A, matrix), "pattern. List it");
}

TEST(Compare, NamesTheCellAndPositionOfAnInjectedError) {
  const Problem<2> problem(2, 2);
  const auto A = make_operator(*problem.space, Elasticity{}, 1., 1.);
  Triplets<double> entries = assemble<Csr>(A).to_host();
  // The last DoF of a cell is the second component at its center.
  std::vector<dealii::types::global_dof_index> indices(18);
  int cell_index = 0;
  std::string expected_location = " at (0.75, 0.25)";
  for (const auto &cell : problem.dofs.active_cell_iterators()) {
    if (cell->is_locally_owned() && cell->center() == dealii::Point<2>(0.75, 0.25)) {
      cell->get_dof_indices(indices);
      entries.add(indices.back(), indices.back(), 1e-6);
      expected_location.insert(0, "component 1 in cell " + std::to_string(cell_index) + " of rank " +
                                      std::to_string(cell->subdomain_id()));
    }
    cell_index += cell->is_locally_owned() ? 1 : 0;
  }
  const auto &layout = A.get_space()->layout();
  const Comparison comparison = compare(Csr<double>({layout, layout}, entries), A);
  EXPECT_THAT(comparison.worst_location, testing::EndsWith(expected_location));
  EXPECT_LT(comparison.asymmetry_b, 1e-14);
}

} // namespace
