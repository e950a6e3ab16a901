// Cell and face geometry against exact volumes and areas.
#include "reference.h"

#include <deal.II/base/multithread_info.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/mapping_q_cache.h>
#include <deal.II/fe/mapping_q_eulerian.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/grid_tools.h>

#include <numeric>

namespace {
using Point = dealii::Point<3>;

double sum_entries(const ValueArray &entries) { return std::accumulate(entries.begin(), entries.end(), 0.); }

/// Maps the unit cube to a box of 2 x 3 x 1, with cells of different sizes.
Point grade_point(const Point &x) { return {2 * x[0] * x[0], 3 * std::pow(x[1], 3), x[2] * x[2]}; }

class ExactGeometry : public testing::Test {
protected:
  // deal.II reuses Jacobians only on one thread.
  void SetUp() override { dealii::MultithreadInfo::set_thread_limit(1); }
  void TearDown() override { dealii::MultithreadInfo::set_thread_limit(original_thread_count); }

  void make_cube() {
    dealii::GridGenerator::subdivided_hyper_cube(*problem.mesh, 4);
    problem.distribute(2);
  }

  void expect_measures(const quadrille::Space<3> &space, const quadrille::Faces<3> &faces, double volume,
                       double area) const {
    const auto mass = quadrille::make_operator(space, quadrille::Mass{}, 1.0);
    const ValueArray ones(problem.dofs.n_dofs(), 1);
    EXPECT_NEAR(sum_entries(problem.compute_product(space, mass, ones)), volume, 1e-13 * volume);
    EXPECT_NEAR(sum_entries(problem.from_device(quadrille::make_load(faces, quadrille::Neumann{}, 1.0))),
                area, 1e-13 * area);
  }

  /// Checks a new space, a space after update_geometry(), and the tests' own reference.
  void expect_graded_box(std::unique_ptr<dealii::Mapping<3>> mapping) {
    quadrille::Space<3> moved_space = problem.make_space();
    const auto moved_faces = quadrille::boundary_faces(*problem.mapping, moved_space);
    moved_space.update_geometry(*mapping);
    expect_measures(moved_space, moved_faces, 6, 22);

    problem.mapping = std::move(mapping);
    const quadrille::Space<3> space = problem.make_space();
    expect_measures(space, quadrille::boundary_faces(*problem.mapping, space), 6, 22);
    EXPECT_NEAR(space.interpolate(*problem.mapping, [](const Point &x) { return x[1]; }).linfty_norm(), 3,
                1e-13);
    Form<3> mass;
    mass.mass = Form<3>::constant(1);
    const ValueArray ones(problem.dofs.n_dofs(), 1);
    EXPECT_NEAR(sum_entries(problem.compute_reference(mass, quadrille::Rule::gauss, ones).product), 6, 1e-12);
    problem.mapping.reset();
  }

  const unsigned original_thread_count = dealii::MultithreadInfo::n_threads();
  Problem<3> problem{Problem<3>::Parallel::serial};
};

TEST_F(ExactGeometry, MappingQCacheOfDegreeOneGivesEachCellItsOwnJacobians) {
  make_cube();
  auto mapping = std::make_unique<dealii::MappingQCache<3>>(1);
  mapping->initialize(
      *problem.mapping, *problem.mesh, [](const auto & /*cell*/, const Point &x) { return grade_point(x); },
      false);
  expect_graded_box(std::move(mapping));
}

TEST_F(ExactGeometry, MappingQEulerianOfDegreeOneGivesEachCellItsOwnJacobians) {
  make_cube();
  dealii::DoFHandler<3> motion(*problem.mesh);
  motion.distribute_dofs(dealii::FESystem<3>(dealii::FE_Q<3>(1), 3));
  dealii::Vector<double> displacement(motion.n_dofs());
  for (const auto &cell : motion.active_cell_iterators())
    for (const unsigned v : cell->vertex_indices())
      for (unsigned d = 0; d < 3; ++d)
        displacement[cell->vertex_dof_index(v, d)] = (grade_point(cell->vertex(v)) - cell->vertex(v))[d];
  expect_graded_box(std::make_unique<dealii::MappingQEulerian<3>>(1, motion, displacement));
}

TEST_F(ExactGeometry, CellsFarFromTheOriginKeepADistortionOfOneUlp) {
  // A prism of height 1 over a trapezoid with the parallel sides 1 and 1 + ulp.
  const double ulp = 0x1p-30;
  dealii::GridGenerator::hyper_cube(*problem.mesh);
  dealii::GridTools::transform(
      [&](const Point &x) { return Point(5e5 + x[0], 5.4e6 + x[1] * (1 + ulp * x[0]), 400 + x[2]); },
      *problem.mesh);
  problem.distribute(2);
  const quadrille::Space<3> space = problem.make_space();
  expect_measures(space, quadrille::boundary_faces(*problem.mapping, space), 1 + ulp / 2, 6 + 2 * ulp);
}

} // namespace
