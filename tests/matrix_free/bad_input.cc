// Each invalid input throws on every rank, with a message that names the cause.
#include "reference.h"
#include "user_physics.h"

#include <deal.II/distributed/tria.h>
#include <deal.II/fe/fe_dgq.h>
#include <deal.II/fe/fe_nedelec.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_simplex_p.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/hp/fe_collection.h>

using namespace quadrille;
using dealii::Point;

namespace {

class BadInput : public testing::Test, public Problem<2> {
protected:
  BadInput() {
    make_box(*mesh, 4);
    distribute(2);
  }

  bool is_last_rank() const { return world.rank() == world.size() - 1; }
  const Communicator world{MPI_COMM_WORLD};
};

} // namespace

TEST_F(BadInput, UnsupportedElementsAreNamed) {
  const dealii::FE_Q<2> linear(1), quadratic(2);
  const auto make_space_of = [&](const auto &element) {
    dofs.distribute_dofs(element);
    make_space();
  };
  EXPECT_ERROR(make_space_of(dealii::FE_DGQ<2>(0)), "FE_DGQ<2>(0) is not supported: its degree is 0");
  EXPECT_ERROR(make_space_of(dealii::FE_Nedelec<2>(0)), "FE_Nedelec<2>(0) is not supported");
  EXPECT_ERROR(make_space_of(dealii::FESystem<2>(quadratic, 2, dealii::FE_DGQLegendre<2>(1), 1)),
               "no Lagrange element");
  EXPECT_ERROR(make_space_of(dealii::FE_Q<2>(13)), "degree 13 is not supported");
  const std::vector<Point<1>> nodes = {Point<1>(0.), Point<1>(0.3), Point<1>(1.)};
  EXPECT_ERROR(make_space_of(dealii::FE_Q<2>(dealii::Quadrature<1>(nodes))), "not symmetric");
  dealii::DoFHandler<2> hp(*mesh);
  hp.distribute_dofs(dealii::hp::FECollection<2>(linear, quadratic));
  EXPECT_ERROR(Space<2>(*mapping, hp, constraints), "hp spaces are not supported");
  EXPECT_ERROR(Space<2>(*mapping, dealii::DoFHandler<2>(*mesh), constraints), "Call distribute_dofs()");

  dealii::Triangulation<2> triangles;
  dealii::GridGenerator::subdivided_hyper_cube_with_simplices(triangles, 1);
  dealii::DoFHandler<2> on_triangles(triangles);
  on_triangles.distribute_dofs(dealii::FE_SimplexP<2>(1));
  EXPECT_ERROR(Space<2>(*mapping, on_triangles, constraints), "simplex and mixed meshes are not supported");
}

TEST_F(BadInput, AKernelThatIsNotCompiledNamesItsSetting) {
  EXPECT_ERROR(make_operator(make_space({Rule::lobatto}), Square{}), "Add lobatto to RULES");
  EXPECT_ERROR(make_operator<float>(make_space(), Square{}), "Add float to PRECISIONS");
  EXPECT_ERROR(make_operator(make_space(), Coupled{}), "Add 2 to DIMENSIONS");
  EXPECT_ERROR(make_operator(make_space(), Elasticity{}, 1, 1),
               "compiled for 2 components, and the space has 1");
  distribute(11);
  EXPECT_ERROR(make_operator(make_space(), Square{}), "degree 11 (have 2) is not compiled in for Square");
}

TEST_F(BadInput, ConstraintsMustBeClosedCompleteAndCurrent) {
  constraints.add_line(0);
  EXPECT_ERROR(Space<2>(*mapping, dofs, constraints), "not closed");
  constraints.set_inhomogeneity(0, std::nan(""));
  EXPECT_ERROR(make_space(), "DoF 0 is not finite");
  constraints.clear();
  constraints.add_line(dofs.n_dofs());
  EXPECT_ERROR(make_space(), "Make them again");

  refine([](const Point<2> &x) { return x.norm() < 0.2; });
  distribute(2);
  constraints.clear();
  EXPECT_ERROR(make_space(), "make_hanging_node_constraints");
}

TEST_F(BadInput, RanksMustAgreeOnConstraints) {
  if (world.size() == 1)
    GTEST_SKIP() << "needs several ranks";
  if (is_last_rank())
    fix_boundary();
  EXPECT_ERROR(make_space(), "disagree on whether DoF");
}

// A single rank neither coarsens nor has ghost cells, so its mesh is valid. On 4 ranks, the seeds 26 and 38
// corrupt the DoF numbering, and with deal.II 9.6 the other seeds give inconsistent face orientations.
TEST(BadMesh, CorruptedByDealiiIsRejectedOrGivesTheSerialResult) {
  const auto compute_dof_count_and_energy = [](MPI_Comm ranks, unsigned seed) {
    dealii::parallel::distributed::Triangulation<3> mesh(ranks);
    make_box(mesh, 2, 0.1, true, seed);
    for (int round = 0; round < 3; ++round) {
      for (const auto &cell : mesh.active_cell_iterators())
        if (const Point<3> x = cell->center();
            std::sin(1e3 * seed * (x[0] + 1.7 * x[1] + 2.9 * x[2])) > 0.4 * round - 0.3)
          cell->set_refine_flag();
      mesh.execute_coarsening_and_refinement();
    }
    dealii::DoFHandler<3> dofs(mesh);
    dofs.distribute_dofs(dealii::FE_Q<3>(2));
    const dealii::MappingQ<3> mapping(1);
    try {
      const Space<3> space(mapping, dofs, Unconstrained{});
      const auto u =
          space.interpolate(mapping, [](const Point<3> &x) { return std::sin(9 * x[0] * x[1] + 7 * x[2]); });
      Vector<double> product = u;
      make_operator(space, Laplace{}, 1).vmult(product, u);
      return std::pair(dofs.n_dofs(), std::optional(u * product));
    } catch (const Error &error) {
      EXPECT_THAT(error.what(), testing::HasSubstr("consistently_order_cells")) << seed;
      return std::pair(dofs.n_dofs(), std::optional<double>());
    }
  };
  for (const unsigned seed : {26, 27, 38, 52}) {
    const auto [n_serial, serial_energy] = compute_dof_count_and_energy(MPI_COMM_SELF, seed);
    const auto [n, energy] = compute_dof_count_and_energy(MPI_COMM_WORLD, seed);
    ASSERT_TRUE(serial_energy) << seed;
    if (energy) {
      EXPECT_EQ(n, n_serial) << seed;
      EXPECT_NEAR(*energy, *serial_energy, 1e-12 * *serial_energy) << seed;
    } else if (coarsens_rotated_cells) {
      // In these versions of deal.II, corruption always changes the DoF count, so a false rejection is
      // detectable.
      EXPECT_NE(n, n_serial) << "a valid mesh was rejected: " << seed;
    }
  }
}

TEST_F(BadInput, AnInvertedCellIsNamed) {
  for (const auto &cell : mesh->active_cell_iterators())
    if (cell->center().distance({0.875, 0.875}) < 0.01)
      cell->vertex(3) = {0.7, 0.7};
  EXPECT_ERROR(make_space(), "cell 15_0: at (0.8, 0.8) is inverted");
}

TEST_F(BadInput, InvalidVectorsAreRejectedAndLeftUnchanged) {
  const Space<2> space = make_space();
  const auto A = make_operator(space, Laplace{}, 1);
  const ValueArray entries = make_random_entries();
  Vector<double> x = to_device(space, entries), small(5);
  EXPECT_ERROR(A.vmult(x, small), "src has 5 entries, the space has 81");
  EXPECT_ERROR(A.vmult_add(small, x), "dst has 5 entries");
  EXPECT_ERROR(A.vmult(x, x), "are the same memory");
  EXPECT_ERROR(space.distribute(small), "has 5 entries");
  EXPECT_ERROR(space.set_zero(small), "has 5 entries");
  if (world.size() > 1) {
    EXPECT_ERROR(A.vmult(x, Vector<double>(81)), "has a different partition");
  }
  EXPECT_EQ(from_device(x), entries);
}

TEST_F(BadInput, CoefficientsMustBeFiniteAndFitTheOperator) {
  const Space<2> space = make_space();
  EXPECT_ERROR(make_operator(space, Laplace{}), "takes 1 coefficients, and got 0");
  EXPECT_ERROR(make_operator(space, Laplace{}, 1).right_hand_side(1, 2), "2 loads for 1 components");
  EXPECT_ERROR(make_operator(space, Laplace{}, std::nan("")), "finite");
  EXPECT_ERROR(space.tabulate([&](const Point<2> &) { return is_last_rank() ? HUGE_VAL : 1; }),
               "returned inf");
  EXPECT_ERROR(make_operator(make_space(), Laplace{}, space.tabulate_cells([](const auto &) { return 1; })),
               "another space");
  if (has_float) {
    EXPECT_ERROR(make_operator<float>(space, Laplace{}, 1e300), "outside the range of float");
    EXPECT_ERROR(make_operator<float>(space, Laplace{}, 1e-50), "outside the range of float");
    const Coefficient large = space.tabulate([&](const Point<2> &) { return is_last_rank() ? 1e300 : 1; });
    EXPECT_ERROR(make_operator<float>(space, Laplace{}, large), "outside the range of float");
  }
}

TEST_F(BadInput, ReinitInvalidatesOperatorsAndCoefficientsButNotTheSpace) {
  Space<2> space = make_space();
  const Coefficient old_coefficient = space.tabulate([](const Point<2> &) { return 1; });
  const auto old_operator = make_operator(space, Laplace{}, 1);
  Vector<double> x = old_operator.diagonal(), y = x;

  refine([](const Point<2> &p) { return p[0] < 0.5; });
  distribute(2);
  EXPECT_ERROR(space.update_geometry(*mapping), "Call reinit()");
  EXPECT_ERROR(space.reinit(*mapping, dofs, constraints), "not closed");
  EXPECT_NO_THROW(old_operator.vmult(y, x));

  constraints.close();
  space.reinit(*mapping, dofs, constraints);
  EXPECT_ERROR(old_operator.vmult(y, x), "Make the operator again");
  EXPECT_ERROR(make_operator(space, Laplace{}, old_coefficient), "before reinit()");
  expect_equal(space, make_operator(space, Laplace{}, 1), Form<2>::laplace());
}
