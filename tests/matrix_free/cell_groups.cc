#include "random_problem.h"

namespace {
using namespace quadrille::detail;

/// The plain tables of a space, with its cells dealt to `n_groups` groups in turn.
Discretization split_into_groups(const CellSpace &space, int n_groups, bool reproducible) {
  const CellGroup &whole = space.get_only_group();
  const CellMaps &maps = whole.get_geometry().get_maps();
  const std::size_t n_corners = 1 << space.get_dim();
  Discretization result{{.reproducible = reproducible}, space.layout(), {}, {}};
  result.groups.assign(n_groups, {whole.element, {whole.dofs.n_slots}, {}, {}});
  for (GroupDescription &group : result.groups)
    group.maps.vertices = maps.vertices;
  for (int cell = 0; cell < whole.n_cells(); ++cell) {
    GroupDescription &group = result.groups[cell % n_groups];
    std::ranges::copy(whole.dofs.get_dofs(cell), std::back_inserter(group.dofs.indices));
    std::copy_n(&maps.corners[cell * n_corners], n_corners, std::back_inserter(group.maps.corners));
  }
  ConstraintList &list = result.constraints;
  for (const ConstraintTable::Row &row : space.get_constraints().get_rows()) {
    list.dofs.push_back(row.dof);
    list.constants.push_back(row.constant);
    std::ranges::copy(space.get_constraints().get_masters(row), std::back_inserter(list.masters));
    std::ranges::copy(space.get_constraints().get_weights(row), std::back_inserter(list.weights));
    list.offsets.push_back(std::ssize(list.masters));
  }
  return result;
}

TEST(CellGroups, ShareOneConstraintTableAndOneGhostExchange) {
  Problem<3> problem;
  make_box(*problem.mesh, 3, 0.2, true);
  problem.refine([](const dealii::Point<3> &x) { return x[0] < 0.4; });
  for (const int degree : filter_compiled_degrees({2, 4})) {
    problem.distribute(degree);
    problem.fix_boundary();
    const quadrille::Space<3> whole = problem.make_space();
    const ValueArray x = problem.make_random_entries();
    const ValueArray expected =
        problem.compute_reference(Form<3>::laplace(), quadrille::Rule::gauss, x).product;
    const BoundPhysics physics = bind_physics(*whole.get_tables(), quadrille::Laplace{});
    for (const bool reproducible : {false, true}) {
      const auto space = CellSpace::create(split_into_groups(*whole.get_tables(), 3, reproducible));
      std::vector<GroupLaunch<double>> launches;
      for (const CellGroup &group : space->get_groups()) {
        launches.push_back({group.make_arguments<double>(), physics.apply});
        physics.set_arguments(launches.back().arguments, {1.}, *space);
      }
      const auto src = problem.to_device(whole, x);
      auto dst = src;
      Pipeline<double>::Options options;
      options.dst = dst.data();
      options.src = src.data();
      options.reads = options.identity = true;
      Pipeline<double>(*space).run(options, launches);
      EXPECT_LT(relative_difference(problem.from_device(dst), expected), 1e-12);
      EXPECT_ERROR(space->get_only_group(), "the space has 3");
    }
  }
}

TEST(GhostConstraintBuffer, MapsEntryIndicesBackToDofs) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    RandomProblem<2> random(seed, {2});
    const auto space = random.problem().make_space().get_tables();
    const GhostConstraintBuffer &buffer = space->get_buffer();
    for (int dof = 0; dof < space->layout()->n_owned() + space->layout()->n_ghosts(); ++dof) {
      const ConstraintTable::Row *row = space->get_constraints().find_row(dof);
      const bool is_zero = row != nullptr && row->n_masters == 0 && row->constant == 0;
      ASSERT_EQ(buffer.get_dof(buffer.get_entry_index(dof)), is_zero ? no_dof : dof) << "seed " << seed;
    }
  }
}

TEST(CellColors, ChunksOfOneColorShareNoDof) {
  // A ring of cells, of which every tenth also has DoF 0. That requires more than 64 colors.
  constexpr int n_cells = 5000;
  const quadrille::Layout layout(2 * n_cells);
  GroupDescription group{{{ReferenceCell::quadrilateral, 1}}, {4}, {}, {}};
  for (int cell = 0; cell < n_cells; ++cell)
    for (int n = 0; n < 4; ++n)
      group.dofs.indices.push_back(n == 0 && cell % 10 == 0 ? 0 : (2 * cell + n) % (2 * n_cells));
  const ConstraintTable constraints(layout, {});
  const CellOrder order(group, layout, constraints, GhostConstraintBuffer(layout, constraints, false), 16);
  const CellColors colors(group.dofs, layout, order, 8);
  EXPECT_GT(colors.colors.size(), 64);

  int n_colored_cells = 0;
  for (const auto &[range, first_cells] : colors.colors) {
    std::map<int, int> dof_chunks;
    for (const int first : first_cells)
      for (int index = first;
           index < std::min(first + colors.chunk_size, range.end) && order.cells[index] >= 0;
           ++index, ++n_colored_cells)
        for (const int dof : group.dofs.get_dofs(order.cells[index]))
          EXPECT_EQ(dof_chunks.emplace(dof, first).first->second, first);
  }
  EXPECT_EQ(n_colored_cells, n_cells);
}

} // namespace
