// Coincident faces and hanging nodes in mesh files.
#include "mesh_support.h"

#include <deal.II/distributed/tria.h>

namespace {
using Point = dealii::Point<3>;

class MeshConformity : public MeshFileTest {
protected:
  Summary read_blocks(const std::vector<MeshBlock> &blocks,
                      CoincidentFaces policy = CoincidentFaces::error) const {
    return read_text("blocks.msh", format_gmsh(blocks), {policy});
  }
};

/// A square or cube with n cells in each direction.
template <int dim>
MeshBlock make_box(int n, const Point &corner, double size = 1) {
  return make_block<dim>({n, n, dim == 3 ? n : 0},
                         [&](int i, int j, int k) { return corner + size * Point(i, j, k) / n; });
}

TEST_F(MeshConformity, CoincidentFacesAreAnErrorUnlessMergedOrKept) {
  const fs::path file = get_mesh_path("crack.msh");
  EXPECT_ERROR(read_summary(file),
               "9 pair(s) of coincident faces with separate vertices between (1, 0, 0) and (1, 1, 1)");
  expect_equal(read_summary(file, {CoincidentFaces::merge}),
               {112, {{10, 27}, {20, 27}}, {{0, 72}, {5, 9}, {6, 9}}, 2});
  expect_equal(read_summary(file, {CoincidentFaces::keep}),
               {128, {{10, 27}, {20, 27}}, {{0, 90}, {5, 9}, {6, 9}}, 2});
}

TEST_F(MeshConformity, TheToleranceIsRelativeToTheCellSize) {
  for (const double size : {1e-9, 1.0, 1e9}) {
    const auto make_pair = [&](double gap) {
      return std::vector{make_box<2>(2, {}, size), make_box<2>(2, {size * (1 + gap), 0, 0}, size)};
    };
    EXPECT_ERROR(read_blocks(make_pair(1e-6)), "2 pair(s) of coincident faces");
    EXPECT_EQ(read_blocks(make_pair(-1e-6), CoincidentFaces::merge).boundaries, (Counts{{0, 12}}));
    EXPECT_EQ(read_blocks(make_pair(1e-3), CoincidentFaces::merge).boundaries, (Counts{{0, 16}}));
  }
  EXPECT_ERROR(read_blocks({make_box<2>(2, {0, 5400000, 0}), make_box<2>(2, {0, 5400001, 0})}),
               "between (0, 5400001) and (1, 5400001)");
}

TEST_F(MeshConformity, ThinCellsAreNotContacts) {
  const auto get_vertex = [](int i, int j, int k) { return Point(i, j, 1e-8 * k); };
  expect_equal(read_blocks({make_block<3>({2, 2, 3}, get_vertex)}), {36, {{0, 12}}, {{0, 32}}, 12e-8});
}

TEST_F(MeshConformity, MergingConnectsCellsThatAllHaveTheirOwnVertices) {
  std::vector<MeshBlock> blocks;
  blocks.reserve(27);
  for (const Point &corner : make_box<3>(2, {}, 2).vertices)
    blocks.push_back(make_box<3>(1, corner));
  expect_equal(read_blocks(blocks, CoincidentFaces::merge), {64, {{0, 27}}, {{0, 54}}, 27});
}

TEST_F(MeshConformity, BodiesThatTouchAtAnEdgeStaySeparate) {
  for (const auto policy : {CoincidentFaces::error, CoincidentFaces::merge})
    EXPECT_EQ(read_blocks({make_box<3>(1, {}), make_box<3>(1, {1, 1, 0})}, policy).vertex_count, 16);
}

TEST_F(MeshConformity, ACrackThatEndsInsideTheMeshIsFound) {
  MeshBlock block = make_box<2>(2, {}, 2);
  block.vertices.push_back(block.vertices[3]);
  block.cells[2][0] = 9;
  EXPECT_ERROR(read_blocks({block}), "between (0, 1) and (1, 1)");
  expect_equal(read_blocks({block}, CoincidentFaces::keep), {10, {{0, 4}}, {{0, 10}}, 4});
  expect_equal(read_blocks({block}, CoincidentFaces::merge), {9, {{0, 4}}, {{0, 8}}, 4});
}

TEST_F(MeshConformity, MergingADuplicateBodyIsAnError) {
  EXPECT_ERROR(read_blocks({make_box<3>(1, {}), make_box<3>(1, {})}, CoincidentFaces::merge),
               "overlaps cell 1");
}

TEST_F(MeshConformity, HangingNodesAreLocatedUnderEveryPolicy) {
  for (const auto policy : {CoincidentFaces::error, CoincidentFaces::merge, CoincidentFaces::keep}) {
    EXPECT_ERROR(read_summary(get_mesh_path("hanging.vtk"), {policy}),
                 "5 hanging node(s) between (1, 0, 0) and (1, 1, 1)");
    EXPECT_ERROR(read_summary(get_mesh_path("hanging.vtk"), {policy}), "a face of cell 9");
  }
}

TEST_F(MeshConformity, NonmatchingBodiesCanOnlyBeKept) {
  const std::vector blocks = {make_box<2>(2, {}), make_box<2>(3, {1, 0, 0})};
  EXPECT_ERROR(read_blocks(blocks), "3 hanging node(s) between (1, 0.3333333333) and (1, 0.6666666667)");
  EXPECT_ERROR(read_blocks(blocks, CoincidentFaces::merge), "hanging node");
  expect_equal(read_blocks(blocks, CoincidentFaces::keep), {25, {{0, 13}}, {{0, 20}}, 2});
}

TEST_F(MeshConformity, HangingNodesAreFoundOnWarpedFaces) {
  std::vector blocks = {make_box<3>(1, {}), make_box<3>(5, {1, 0, 0})};
  for (MeshBlock &block : blocks)
    for (Point &p : block.vertices)
      p = Point(p[0] + 0.4 * p[1] * p[2], p[1] + 0.7 * p[2] + 0.5 * p[1] * p[2], p[2]);
  EXPECT_ERROR(read_blocks(blocks), "32 hanging node(s)");
}

TEST_F(MeshConformity, AnErrorLeavesADistributedTriangulationEmpty) {
  dealii::parallel::distributed::Triangulation<3> mesh(MPI_COMM_WORLD);
  EXPECT_ERROR(quadrille::read_mesh(mesh, get_mesh_path("hanging.vtk")), "hanging node");
  EXPECT_ERROR(quadrille::read_mesh(mesh, get_mesh_path("crack.msh")), "coincident faces");
  EXPECT_EQ(mesh.n_levels(), 0);
  EXPECT_EQ(quadrille::read_mesh(mesh, get_mesh_path("crack.msh"), {CoincidentFaces::merge})
                .boundaries.get_id("load"),
            6);
}

} // namespace
