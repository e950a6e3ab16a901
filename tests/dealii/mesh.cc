// The file formats, invalid files, and the Kershaw mesh.
#include "mesh_support.h"

#include <deal.II/distributed/tria.h>

#include <random>

namespace {

struct Sample {
  std::string name, text;
  Summary expected;
};

// Every sample has two unit cells in a row, of materials 3 and 4, the second one mirrored; an unused vertex;
// the id 7 on the face x = 0; and an id on the interior face.
const Summary two_squares{6, {{3, 1}, {4, 1}}, {{0, 5}, {7, 1}}, 2};
const Summary two_cubes{12, {{3, 1}, {4, 1}}, {{0, 9}, {7, 1}}, 2};
const std::string cube_points = "POINTS 13 float\n0 0 0 1 0 0 2 0 0 0 1 0 1 1 0 2 1 0\n"
                                "0 0 1 1 0 1 2 0 1 0 1 1 1 1 1 2 1 1 9 9 9\n";

const Sample gmsh2{"two.msh", R"($Comments
$Nodes come later
$EndComments
$MeshFormat
2.2 0 8
$EndMeshFormat
$Nodes
13
1 0 0 0
2 1 0 0
3 2 0 0
4 0 1 0
5 1 1 0
6 2 1 0
99 9 9 9
7 0 0 1
8 1 0 1
9 2 0 1
10 0 1 1
11 1 1 1
12 2 1 1
$EndNodes
$Elements
6
1 15 2 1 1 99
2 1 2 5 1 2 99
3 3 2 7 1 1 4 10 7
4 3 2 8 2 2 5 11 8
5 5 2 3 1 1 2 5 4 7 8 11 10
6 5 2 4 2 8 9 12 11 2 3 6 5
$EndElements
)",
                   two_cubes};

const Sample gmsh4{"four.msh", R"($MeshFormat
4.1 0 8
$EndMeshFormat
$PhysicalNames
1
1 7 "left side"
$EndPhysicalNames
$Entities
0 2 2 0
1 0 0 0 0 1 0 2 7 9 0
2 1 0 0 1 1 0 1 8 0
1 0 0 0 1 1 0 1 3 2 1 -2
2 1 0 0 2 1 0 1 4 1 2
$EndEntities
$Nodes
1 7 1 7
2 1 0 7
1 2 3 4 5 6 7
0 0 0
1 0 0
2 0 0
0 1 0
1 1 0
2 1 0
9 9 9
$EndNodes
$Elements
4 4 1 4
1 1 1 1
1 1 4
1 2 1 1
2 2 5
2 1 3 1
3 1 2 5 4
2 2 3 1
4 2 5 6 3
$EndElements
)",
                   two_squares};

const Sample vtk2{"two.vtk",
                  "# vtk DataFile Version 2.0\n\nASCII\nDATASET UNSTRUCTURED_GRID\n" + cube_points + R"(
CELLS 4 28
4 0 3 9 6
8 0 1 4 3 6 7 10 9
4 1 4 10 7
8 7 8 11 10 1 2 5 4
CELL_TYPES 4
9 12 9 12
CELL_DATA 4
SCALARS MaterialID int 1
LOOKUP_TABLE default
7 3 8 4
)",
                  two_cubes};

const Sample vtk5{"five.vtk",
                  "# vtk DataFile Version 5.1\nASCII title\nASCII\nDATASET UNSTRUCTURED_GRID\n" +
                      cube_points + R"(
METADATA
INFORMATION 0

CELLS 5 24
OFFSETS vtktypeint64
0 8 16 20 24
CONNECTIVITY vtktypeint64
0 1 3 4 6 7 9 10 7 8 11 10 1 2 5 4 0 3 9 6 1 4 10 7
CELL_TYPES 4
11 12 9 9
CELL_DATA 4
FIELD FieldData 2
heat 1 4 double
0.5 1 2 3
mat_id 1 4 vtktypeint64
3 4 7 8
)",
                  two_cubes};

const Sample ucd{"ucd.inp", R"(# A comment
7 4 0 0 0
0 0 0 0
1 1 0 0
2 2 0 0
3 0 1 0
4 1 1 0
5 2 1 0
6 9 9 9
1 3 quad 0 1 4 3
2 4 quad 1 4 5 2
3 7 line 0 3
4 8 line 1 4
)",
                 two_squares};

const Sample abaqus{"abaqus.inp", R"(*Heading
Two squares
*Node
11, 0., 0.
12, 1., 0.
** A comment among the data
13, 2., 0.
14, 0., 1.
15, +1., 1.
16, 2., 1.
17, 9., 9.
*Element, type=CPS4R, elset=EB3
101, 11, 12,
15, 14
205, 12, 15, 16, 13
*Elset, elset=right, generate
205, 205, 1
*Elset, elset=left
101,
*Solid Section, elset=right, material=Steel-4
*Surface, type=ELEMENT, name=SS7
left, S4
*Surface, name=SS8
101, S2
*Node Output
U, RF
)",
                    two_squares};

const Sample *const samples[] = {&gmsh2, &gmsh4, &vtk2, &vtk5, &ucd, &abaqus};

class Mesh : public MeshFileTest {
protected:
  Summary read_modified(const Sample &sample, const std::string &from, const std::string &to) const {
    return read_text(sample.name, replace_all(sample.text, from, to));
  }
};

TEST_F(Mesh, EveryFormatKeepsIdsReordersMirroredCellsAndDropsUnusedVertices) {
  for (const Sample *sample : samples) {
    SCOPED_TRACE(sample->name);
    expect_equal(read_summary(write_file(sample->name, sample->text)), sample->expected);
  }
}

TEST_F(Mesh, WindowsLineEndingsAndByteOrderMarksAreAccepted) {
  for (const Sample *sample : samples) {
    std::string name = sample->name;
    std::transform(name.begin(), name.end(), name.begin(), toupper);
    SCOPED_TRACE(name);
    expect_equal(read_summary(write_file(name, "\xEF\xBB\xBF" + replace_all(sample->text, "\n", " \r\n"))),
                 sample->expected);
  }
}

TEST_F(Mesh, FilesFromOtherProgramsHaveTheirKnownCountsAndMeasures) {
  if (!fs::exists(get_test_data_path("meshes")))
    GTEST_SKIP() << "no meshes in " << get_test_data_path("meshes");
  const std::map<std::string, Summary> files = {
      {"example.msh", {835, {{2, 744}}, {{0, 156}, {1, 12}, {2, 8}, {3, 8}}, 42.8011629774}},
      {"nsbench2.inp", {82, {{1, 60}}, {{1, 28}, {2, 4}, {3, 4}, {4, 8}}, 102}},
      {"3d_test_cube_pave_1.inp", {39, {{1, 14}}, {{1, 7}, {2, 7}, {3, 4}, {4, 4}, {5, 8}, {6, 4}}, 8}},
      {"tria.inp", {532, {{1, 314}}, {{0, 382}}, 34412750776}},
      {"sphere_r6.msh", {4776, {{1, 4625}}, {{2, 150}}, 108.187056304}},
      {"bone.vtk", {10356, {{0, 8619}}, {{0, 3200}}, 28484.475292}}};
  for (const auto &[name, expected] : files) {
    SCOPED_TRACE(name);
    expect_equal(read_summary(get_test_data_path("meshes") / name), expected);
  }
  expect_equal(read_summary(get_test_data_path("meshes/matrix_fiber_rand.vtk")),
               {1300, {{1, 39}, {2, 50}, {3, 87}, {4, 10}, {5, 84}, {6, 82}, {7, 251}}, {{0, 1298}}, 0.05},
               1e-7);

  EXPECT_ERROR(read_summary(get_test_data_path("meshes/wheelset.vtk")), "21934 tetrahedra");
  EXPECT_ERROR(read_summary(get_test_data_path("meshes/nested_cubes.msh")), "520 tetrahedra");
  EXPECT_ERROR(read_summary(get_test_data_path("meshes/mixedtriquad.msh")),
               "16 triangles and 36 quadrilaterals");
  EXPECT_ERROR(read_summary(get_test_data_path("meshes/hybrid_3d_cube.msh")), "117 tetrahedra and 60 wedges");
}

TEST_F(Mesh, OtherCellShapesAreRejectedByNameWithTheRemedy) {
  EXPECT_ERROR(read_modified(ucd, "quad 1 4 5 2", "tri 1 2 5"), "1 triangles and 1 quadrilaterals");
  EXPECT_ERROR(read_modified(gmsh2, "5 2 4 2 8 9 12 11 2 3 6 5", "4 2 4 2 2 3 5 8"),
               "SubdivisionAlgorithm = 2");
  EXPECT_ERROR(read_modified(abaqus, "CPS4R", "U1"), "element type 'U1'");
  EXPECT_ERROR(read_modified(vtk2, "0 1 4 3 6 7 10 9", "0 1 4 4 6 7 10 10"), "collapsed");
  EXPECT_ERROR(read_modified(gmsh4, "\n2 1 0\n", "\n2 1 1\n"), "surface meshes");
}

TEST_F(Mesh, TangledAndOverlappingCellsAreNamed) {
  EXPECT_ERROR(read_modified(ucd, "1 4 5 2", "1 4 2 5"),
               "cell 2 (counting from 1), around (1.5, 0.5), is tangled");
  EXPECT_ERROR(read_modified(gmsh2, "12 2 1 1", "12 0.5 0.2 0.2"), "cell 2 (counting from 1)");
  EXPECT_ERROR(read_modified(abaqus, ", 2., ", ", 0.5, "), "overlaps cell 1");
  const std::string three_cells =
      replace_all(replace_all(gmsh4.text, "4 4 1 4", "4 5 1 5"), "2 2 3 1\n", "2 2 3 2\n5 2 5 7 3\n");
  EXPECT_ERROR(read_text("three.msh", replace_all(three_cells, "9 9 9", "2 3 0")), "overlaps cell");
}

TEST_F(Mesh, AnUnreadableFileIsNamedWithTheCause) {
  EXPECT_ERROR(read_summary(directory / "absent.msh"), "absent.msh: cannot open the mesh: No such file");
  EXPECT_ERROR(read_summary(directory), "directory");
  EXPECT_ERROR(read_summary(write_file("empty.vtk", "\n")), "empty");
  EXPECT_ERROR(read_summary(write_file("part.stl", "solid")), "unknown mesh file extension");
  EXPECT_ERROR(read_modified(gmsh4, "4.1 0 8", "4.1 1 8"), "binary");
  EXPECT_ERROR(read_modified(vtk2, "ASCII", "BINARY"), "binary");
  EXPECT_ERROR(read_modified(gmsh2, "1 4 10 7", "1 4 10 77"), "two.msh: line 27: node 77 is not defined");
  EXPECT_ERROR(read_modified(ucd, "5 2 1 0", "5 2,0 1 0"),
               "line 8: expected a finite number and found '2,0'");
  EXPECT_ERROR(read_modified(ucd, "5 2 1 0", "5 nan 1 0"), "finite");
  EXPECT_ERROR(read_modified(vtk2, "POINTS 13", "POINTS 99999999999"), "too short");
  EXPECT_ERROR(read_modified(abaqus, "*Node Output", "*Include, input=more.inp"), "included files");
}

TEST_F(Mesh, AbaqusNodesMustBeCartesian) {
  EXPECT_ERROR(read_modified(abaqus, "*Node\n", "*Node, system=C\n"), "line 3: cylindrical");
  expect_equal(read_modified(abaqus, "*Node\n", "*Node, system=R\n"), two_squares);
  EXPECT_ERROR(read_modified(abaqus, "*Node\n", "*System\n1, 0, 0\n*Node\n"), "*SYSTEM moves");
  EXPECT_ERROR(read_modified(abaqus, "*Node\n", "*Elgen\n1, 5\n*Node\n"), "*ELGEN moves");
  expect_equal(read_modified(abaqus, "*Node\n", "*System\n*Node\n"), two_squares);
}

TEST_F(Mesh, AFileTruncatedAnywhereInItsCellsIsRejected) {
  for (const auto &[sample, end] : {std::pair(&gmsh2, "$EndElements"),
                                    {&gmsh4, "$EndElements"},
                                    {&vtk2, "\nCELL_DATA"},
                                    {&vtk5, "\nCELL_DATA"},
                                    {&ucd, "4\n"}})
    for (std::size_t length = 0; length < sample->text.rfind(end); ++length) {
      const fs::path file = write_file(sample->name, sample->text.substr(0, length));
      EXPECT_ERROR(read_summary(file), sample->name);
    }
}

TEST_F(Mesh, RandomCorruptionGivesAnErrorOrAValidMesh) {
  std::mt19937 random(1);
  const std::string characters = "0123456789012345 \n-.,e*$";
  for (const Sample *sample : samples)
    for (int trial = 0; trial < 1000; ++trial) {
      std::string text = sample->text;
      for (int change = 0; change <= trial % 3; ++change)
        text.replace(random() % text.size(), random() % 2, 1, characters[random() % characters.size()]);
      try {
        EXPECT_GT(read_summary(write_file(sample->name, text)).measure, 0) << text;
      } catch (const quadrille::Error &error) {
        EXPECT_THAT(error.what(), testing::HasSubstr(sample->name));
      }
    }
}

TEST_F(Mesh, ATriangulationOfTheWrongDimensionOrInUseIsUnchanged) {
  dealii::Triangulation<3> mesh;
  EXPECT_ERROR(quadrille::read_mesh(mesh, write_file(ucd.name, ucd.text)), "the mesh is 2D");
  quadrille::read_mesh(mesh, write_file(vtk2.name, vtk2.text));
  EXPECT_ERROR(quadrille::read_mesh(mesh, write_file(vtk2.name, vtk2.text)), "already holds");
  expect_equal(summarize_mesh(mesh), two_cubes);
}

TEST_F(Mesh, AFileMissingOnOneRankIsAnErrorOnAllRanks) {
  dealii::parallel::distributed::Triangulation<3> mesh(MPI_COMM_WORLD);
  const fs::path file = write_file(gmsh2.name, gmsh2.text);
  EXPECT_ERROR(
      quadrille::read_mesh(mesh, mesh.locally_owned_subdomain() == 0 ? directory / "absent.msh" : file),
      "absent.msh");
  quadrille::read_mesh(mesh, file);
  expect_equal(summarize_mesh(mesh), two_cubes);
}

TEST_F(Mesh, GmshPhysicalNamesGiveTheirIds) {
  const MeshGroups groups = read_summary(get_mesh_path("crack.msh"), {CoincidentFaces::merge}).groups;
  EXPECT_EQ(groups.materials.ids, (GroupIds{{"steel", {10}}, {"rubber", {20}}}));
  EXPECT_EQ(groups.boundaries.ids, (GroupIds{{"clamp", {5}}, {"load", {6}}}));
  EXPECT_EQ(groups.materials.get_id("Steel"), 10);
  EXPECT_ERROR(groups.boundaries.get_id("steel"),
               "no group 'steel' of this kind. The names and ids are: 'clamp' (5), 'load' (6)");
  EXPECT_EQ(read_text(gmsh4.name, gmsh4.text).groups.boundaries.get_id("left side"), 7);
  EXPECT_ERROR(read_text(ucd.name, ucd.text).groups.materials.get_id("steel"), "use a numeric id");
}

TEST_F(Mesh, NamesThatDifferOnlyInCaseAreDistinct) {
  const auto groups =
      read_modified(gmsh4, "1\n1 7 \"left side\"", "2\n2 3 \"ab\"\n2 4 \"AB\"").groups.materials;
  EXPECT_EQ(groups.get_id("ab"), 3);
  EXPECT_EQ(groups.get_id("AB"), 4);
  EXPECT_ERROR(groups.get_id("Ab"), "'AB' (4), 'ab' (3)");
}

TEST_F(Mesh, Gmsh2ListsAnElementOnceForEachGroup) {
  const Summary expected{15, {{1, 8}}, {{3, 12}}, 2};
  expect_equal(read_summary(get_mesh_path("two_groups_msh22.msh")), expected);

  const Summary named = read_text(
      "named.msh", replace_all(load_mesh_text("two_groups_msh22.msh"), "$Nodes",
                               "$PhysicalNames\n2\n2 1 \"all\"\n2 2 \"right\"\n$EndPhysicalNames\n$Nodes"));
  expect_equal(named, expected);
  EXPECT_EQ(named.groups.materials.ids, (GroupIds{{"all", {1}}}));
  EXPECT_ERROR(named.groups.materials.get_ids("right"), "It contains 4 of the 8 cells with id 1");
}

TEST_F(Mesh, AGroupOfInteriorFacesHasNoId) {
  EXPECT_ERROR(read_modified(gmsh4, "1 7 \"left side\"", "1 8 \"middle\"").groups.boundaries.get_id("middle"),
               "none of its faces is on the boundary");
}

TEST_F(Mesh, TheSignOfAGmshGroupIsIgnored) {
  expect_equal(read_modified(gmsh2, "3 3 2 7", "3 3 2 -7"), two_cubes);
  expect_equal(read_modified(gmsh4, "2 7 9", "2 -7 9"), two_squares);
  EXPECT_EQ(read_summary(get_mesh_path("ext.vtk")).boundaries, (Counts{{0, 36}, {7, 9}, {8, 9}}));

  // -1 is group 1 reversed, unless the file has elements outside all groups.
  const std::string text = replace_all(load_mesh_text("ext.vtk"), "\n-7", "\n-1");
  EXPECT_EQ(read_text("one.vtk", text).boundaries, (Counts{{0, 36}, {1, 9}, {8, 9}}));
  EXPECT_EQ(read_text("none.vtk", replace_all(text, "3\n3\n3\n", "-1\n-1\n-1\n")).boundaries,
            (Counts{{0, 45}, {8, 9}}));
  EXPECT_EQ(read_modified(vtk2, "7 3 8 4", "-1 3 8 4").boundaries, (Counts{{0, 10}}));
  EXPECT_ERROR(read_modified(vtk2, "7 3 8 4", "7 -3 8 4"), "-3 is not an id");
}

TEST_F(Mesh, RealNumbersMayHaveDExponentsAndUnderflow) {
  expect_equal(read_modified(ucd, "2 2 0 0", "2 +.2d+1 -1e-400 1D-999"), two_squares);
  for (const std::string number : {"1D999", "1e999", "+-2", "2D", "2D0x", "inf"})
    EXPECT_ERROR(read_modified(ucd, "2 2 0 0", "2 " + number + " 0 0"), "expected a finite number");
}

TEST_F(Mesh, SmallCellsFarFromTheOriginKeepTheirExactVertices) {
  const dealii::Point<3> origin(500000, 5400000, 400);
  const auto get_vertex = [&](int i, int j, int k) {
    return origin + dealii::Point<3>(0.5 * i, 0.5 * j, 0.5 * k);
  };
  const fs::path file = write_file("map.msh", format_gmsh({make_block<3>({10, 10, 10}, get_vertex)}));
  const auto check_mesh = [&](dealii::Triangulation<3> &mesh) {
    quadrille::read_mesh(mesh, file);
    ASSERT_EQ(mesh.n_cells(0), 1000);
    ASSERT_EQ(mesh.n_vertices(), 1331);
    for (int v = 0; v < 1331; ++v)
      ASSERT_EQ(mesh.get_vertices()[v], get_vertex(v % 11, v / 11 % 11, v / 121));
    mesh.refine_global();
    EXPECT_EQ(mesh.n_global_active_cells(), 8000);
  };
  dealii::Triangulation<3> serial;
  check_mesh(serial);
  dealii::parallel::distributed::Triangulation<3> distributed(MPI_COMM_WORLD);
  check_mesh(distributed);
}

TEST(KershawMesh, FillsTheUnitCubeAndFollowsTheMapWhenRefined) {
  dealii::Triangulation<3> mesh;
  EXPECT_ERROR(quadrille::make_kershaw_mesh(mesh, 0), "0 < epsilon <= 1");
  quadrille::make_kershaw_mesh(mesh, 0.3);
  mesh.refine_global();
  expect_equal(summarize_mesh(mesh), {13 * 13 * 13, {{0, 12 * 12 * 12}}, {{0, 6 * 12 * 12}}, 1});
  // At x = 5/12 the weight of the right-hand spacing is 3/4. The images of y = 1/2 and z = 1/4:
  const dealii::Point<3> image(5. / 12, 0.25 * 0.15 + 0.75 * 0.85, 0.25 * 0.075 + 0.75 * 0.425);
  EXPECT_THAT(mesh.get_vertices(), testing::Contains(testing::Truly(
                                       [&](const auto &vertex) { return image.distance(vertex) < 1e-14; })));
}

} // namespace
