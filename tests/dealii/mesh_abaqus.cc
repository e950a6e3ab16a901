// Abaqus input files.
#include "mesh_support.h"

namespace {

class AbaqusMesh : public MeshFileTest {
protected:
  Summary read_input(const std::string &text, const quadrille::MeshOptions &options = {}) const {
    return read_text("input.inp", text, options);
  }
};

// Two unit cubes, number 10 below number 30.
const std::string nodes = "*NODE\n1,0,0,0\n2,1,0,0\n3,1,1,0\n4,0,1,0\n5,0,0,1\n6,1,0,1\n7,1,1,1\n8,0,1,1\n"
                          "9,0,0,2\n10,1,0,2\n11,1,1,2\n12,0,1,2\n";
const std::string elements = "*ELEMENT, TYPE=C3D8, ELSET=ALL\n10,1,2,3,4,5,6,7,8\n30,5,6,7,8,9,10,11,12\n";
const std::string column = nodes + elements;
const std::string column_part = "*Part, name=P\n" + column + "*Surface, name=Top-7\n30, S2\n*End Part\n";

std::string format_instance(const std::string &name, const std::string &data_lines = "") {
  return "*Instance, name=" + name + ", part=P\n" + data_lines + "*End Instance\n";
}

std::string format_assembly(const std::string &body) {
  return column_part + "*Assembly, name=Assembly\n" + body + "*End Assembly\n";
}

/// Expects a group of boundary faces with one id, and their count and mean center.
void expect_surface(const Summary &summary, const std::string &name, unsigned face_count,
                    const dealii::Point<3> &center) {
  const unsigned id = summary.groups.boundaries.get_id(name);
  EXPECT_EQ(summary.boundaries.at(id), face_count) << name;
  EXPECT_LT(summary.boundary_centers.at(id).distance(center), 1e-10)
      << name << " at " << summary.boundary_centers.at(id);
}

TEST_F(AbaqusMesh, SampleFilesHaveTheirKnownIds) {
  const Summary cube{8, {{0, 1}}, {{0, 6}}, 1}, cube_with_ids{8, {{4, 1}}, {{0, 5}, {7, 1}}, 1};
  const std::map<std::string, Summary> files = {{"cubit_2d_edges.inp", {4, {{1, 1}}, {{0, 3}, {7, 1}}, 1}},
                                                {"set_scopes.inp", {12, {{0, 2}}, {{0, 9}, {7, 1}}, 2}},
                                                {"continued_section.inp", cube_with_ids},
                                                {"quoted_names.inp", cube_with_ids},
                                                {"reference_point.inp", cube},
                                                {"d_exponent.inp", cube},
                                                {"mass_element.inp", cube}};
  for (const auto &[name, expected] : files) {
    SCOPED_TRACE(name);
    expect_equal(read_summary(get_mesh_path(name)), expected);
  }
  expect_surface(read_summary(get_mesh_path("cubit_2d_edges.inp")), "SS7", 1, {0.5, 0, 0});
  expect_surface(read_summary(get_mesh_path("quoted_names.inp")), "Inlet 7", 1, {0.5, 0.5, 0});
}

TEST_F(AbaqusMesh, DistinctGroupsGetDistinctIds) {
  const Summary names = read_summary(get_mesh_path("names.inp"));
  EXPECT_EQ(names.groups.materials.ids, (GroupIds{{"Steel", {0}}, {"Rubber", {1}}}));
  EXPECT_EQ(names.groups.boundaries.ids, (GroupIds{{"Clamp", {1}}, {"Load", {2}}}));
  EXPECT_EQ(names.materials, (Counts{{0, 8}, {1, 8}}));
  EXPECT_EQ(names.boundaries, (Counts{{0, 32}, {1, 4}, {2, 4}}));
  EXPECT_EQ(names.boundary_centers.at(1)[0], 0);

  const Summary grades = read_summary(get_mesh_path("grades.inp"));
  EXPECT_EQ(grades.groups.materials.ids, (GroupIds{{"Steel-S355", {355}}, {"Steel-P355", {1}}}));
  EXPECT_EQ(grades.groups.boundaries.ids, (GroupIds{{"Surf-1", {1}}, {"Load-1", {2}}}));
  EXPECT_EQ(grades.materials, (Counts{{355, 8}, {1, 8}}));
  EXPECT_EQ(grades.boundaries, names.boundaries);

  // A new id avoids the numbers of later groups.
  EXPECT_EQ(
      read_input(column + "*SURFACE, NAME=Base\n10,S1\n*SURFACE, NAME=SS1\n30,S2\n").groups.boundaries.ids,
      (GroupIds{{"Base", {2}}, {"SS1", {1}}}));
}

TEST_F(AbaqusMesh, ThePhysicalGroupsOfAGmshExportAreFoundByName) {
  const Summary box = read_summary(get_mesh_path("box_inp.inp"));
  expect_equal(box, {27, {{1, 8}}, {{0, 16}, {5, 4}, {27, 4}}, 1});
  EXPECT_EQ(box.groups.materials.get_id("steel"), 1);
  expect_surface(box, "clamp", 4, {0.5, 0.5, 0});
  expect_surface(box, "load", 4, {0.5, 0.5, 1});

  const auto groups =
      read_input(load_mesh_text("box_inp.inp") + "*ELSET,ELSET=ends\nclamp, load\n").groups.boundaries;
  EXPECT_EQ(groups.get_ids("ends"), (std::set<unsigned>{5, 27}));
  EXPECT_ERROR(groups.get_id("ends"), "has the ids 5, 27");
}

TEST_F(AbaqusMesh, NumberedElementBlocksKeepTheirIdsUnderOneMaterial) {
  const std::string blocks =
      replace_all(replace_all(column, "ALL", "EB1"), "\n30,", "\n*ELEMENT, TYPE=C3D8, ELSET=EB2\n30,");
  EXPECT_EQ(
      read_input(blocks +
                 "*SOLID SECTION, ELSET=EB1, MATERIAL=Steel\n*SOLID SECTION, ELSET=EB2, MATERIAL=STEEL\n")
          .groups.materials.ids,
      (GroupIds{{"Steel", {1, 2}}, {"EB1", {1}}, {"EB2", {2}}}));
}

TEST_F(AbaqusMesh, ElementSetsAreMaterialGroupsWhereThereIsNoSection) {
  EXPECT_EQ(read_input(column + "*ELSET, ELSET=Lower\n10\n*ELSET, ELSET=Upper\n30\n").groups.materials.ids,
            (GroupIds{{"ALL", {0, 1}}, {"Lower", {0}}, {"Upper", {1}}}));
}

TEST_F(AbaqusMesh, OverlappingSurfacesAreSelectedExactlyOrNotAtAll) {
  const std::string text = column + "*SURFACE, NAME=Outside\nALL\n*SURFACE, NAME=Base\n10,S1\n";
  const Summary unnumbered = read_input(text);
  expect_surface(unnumbered, "Base", 1, {0.5, 0.5, 0});
  EXPECT_EQ(unnumbered.groups.boundaries.get_ids("Outside"), (std::set<unsigned>{0, 1}));
  EXPECT_ERROR(read_input(replace_all(text, "Outside", "SS3")).groups.boundaries.get_ids("Base"),
               "1 of the 10 boundary faces with id 3");
}

TEST_F(AbaqusMesh, EquivalentSyntaxGivesTheSameMesh) {
  const std::string set = "*ELSET, ELSET=Lower\n10\n",
                    section = "*SOLID SECTION, ELSET=Lower, MATERIAL=Steel-4\n",
                    surface = "*SURFACE, TYPE=ELEMENT, NAME=SS7\nLower, S1\n";
  const std::string text = column + set + section + surface;
  for (const std::string &variant :
       {text, surface + section + set + elements + nodes,
        replace_all(text, section, "*solid sec, el=lower, mat=Steel-4\n"),
        replace_all(text, section,
                    "  * Solid  Section , ELSET = Lower ,\n** comment\n MATERIAL = Steel-4\n,\n"),
        replace_all(text, surface, "*SURF, TY=ELEM, NA=SS7\nLOWER, s1,\n"),
        replace_all(text, "*ELEMENT, TYPE", "*ELEM,\nTYP"),
        replace_all(text, "Lower", "\"Lower, cell = 1.a\""),
        replace_all(text, "1,0,0,0\n2,1,0,0\n", "1,,,\n2,1.D0\n"), replace_all(text, "4,0,1,0", "4, ,1"),
        replace_all(text, "\n", ",,\n"), replace_all(text, "10,1,2,3,4,", "10,1,2,\n** comment\n3,4,\n"),
        replace_all(text, set, "*ELSET, ELSET=Lower,\n GEN\n1, 29\n"),
        replace_all(text, set, "*ELSET, ELSET=Lower, GENERATE\n3, 4000000000, 7\n"),
        replace_all(text, set, "*ELSET, ELSET=First\n, 10,, 10\n*ELSET, ELSET=Lower\nFirst\n"),
        text + "*SURFACE, TYPE=NODE, NAME=N8\n1, 1.\n*AMPLITUDE, INPUT=a.txt\n*NODE PRINT\nU\n*ELEMENT "
               "OUTPUT\nS\n"}) {
    SCOPED_TRACE(variant);
    expect_equal(read_input(variant), {12, {{0, 1}, {4, 1}}, {{0, 9}, {7, 1}}, 2});
  }
}

TEST_F(AbaqusMesh, ASurfaceWithoutFaceLabelHasTheFreeFaces) {
  expect_surface(read_input(column + "*SURFACE, NAME=SS7\n10,\n"), "SS7", 5, {0.5, 0.5, 0.4});
  const std::string shell = load_mesh_text("cubit_2d_edges.inp");
  EXPECT_EQ(read_input(replace_all(shell, "E1", "EDGE")).boundaries, (Counts{{7, 4}}));
  EXPECT_EQ(read_input(replace_all(shell, "E1", "SPOS")).boundaries, (Counts{{0, 4}}));
  EXPECT_EQ(read_input(replace_all(shell, ", E1", "")).boundaries, (Counts{{0, 4}}));
  EXPECT_EQ(read_input(replace_all(replace_all(shell, ", E1", ""), "S4R", "CPE4")).boundaries,
            (Counts{{7, 4}}));
}

TEST_F(AbaqusMesh, SkinsAndPointElementsDoNotHideSurfaces) {
  const std::string text =
      column + "*ELEMENT, TYPE=M3D4, ELSET=Skin\n40,1,2,3,4\n*MEMBRANE SECTION, ELSET=Skin, MATERIAL=Foil-2\n"
               "*ELEMENT, TYPE=SPRINGA\n41,1,9\n*ELEMENT, TYPE=ROTARYI\n42,1\n*ELEMENT, TYPE=B31\n43,1,2,3\n";
  expect_surface(read_input(text), "Skin", 1, {0.5, 0.5, 0});
  for (const char *surface :
       {"*SURFACE, NAME=SS7\n10, S1\n", "*SURFACE, NAME=SS7\nSkin, SPOS\n", "*SURFACE, NAME=SS7\n40\n"})
    expect_equal(read_input(text + surface), {12, {{0, 2}}, {{0, 9}, {7, 1}}, 2});
}

TEST_F(AbaqusMesh, AnInstanceIsTranslatedAndThenRotated) {
  const auto read_instance = [&](const std::string &data_lines) {
    return read_input(format_assembly(format_instance("I", data_lines)));
  };
  expect_surface(read_instance("10., 20., 30.\n"), "Top-7", 1, {10.5, 20.5, 32});
  expect_surface(read_instance("10.\n1,0,0, 1,0,5, 90.\n"), "Top-7", 1, {0.5, 9.5, 2});
  // This rotation maps x to y, y to z, and z to x.
  expect_surface(read_instance(",,\n0,0,0, 1,1,1, 120\n"), "Top-7", 1, {2, 0.5, 0.5});
  EXPECT_ERROR(read_instance("0,0,0\n1,1,1, 1,1,1, 90\n"), "rotation axis");
}

TEST_F(AbaqusMesh, EachInstanceHasItsOwnNumbersAndNames) {
  const std::string text =
      "*Part, name=Unused\n" + column + "*End Part\n" +
      format_assembly(
          format_instance("A") + format_instance("B", "1,0,0\n") +
          "*Elset, elset=ALL, instance=B\n10\n*Surface, name=Base\nALL, S1\n*Surface, name=Left\nA.ALL, S6\n"
          "*Surface, name=Right\nAssembly.B.30, S4\n");
  EXPECT_ERROR(read_input(text), "2 pair(s) of coincident faces");
  const Summary summary = read_input(text, {CoincidentFaces::merge});
  EXPECT_EQ(summary.vertex_count, 18);
  expect_surface(summary, "A.Top-7", 1, {0.5, 0.5, 2});
  expect_surface(summary, "B.Top-7", 1, {1.5, 0.5, 2});
  expect_surface(summary, "Base", 1, {1.5, 0.5, 0});
  expect_surface(summary, "Left", 2, {0, 0.5, 1});
  expect_surface(summary, "Right", 1, {2, 0.5, 1.5});
}

TEST_F(AbaqusMesh, TheMeshMayBeInTheInstanceOrInAPartWithoutAssembly) {
  EXPECT_EQ(
      read_input("*Part, name=P\n*End Part\n*Assembly\n" + format_instance("I", column) + "*End Assembly\n")
          .vertex_count,
      12);
  expect_surface(read_input(column_part + "*Surface, name=Base\n10, S1\n"), "Base", 1, {0.5, 0.5, 0});
}

TEST_F(AbaqusMesh, ATruncatedPartOrAssemblyIsAnError) {
  EXPECT_ERROR(read_summary(get_mesh_path("cut.inp")), "cut.inp: line 5: this keyword has no *END PART");
  const std::string text = format_assembly(format_instance("I") + "*Surface, name=Base\nI.10, S1\n");
  for (const auto &[first, last] : {std::pair("Part", "*End Part"), {"mbly", "*End Assembly"}})
    for (std::size_t length = text.find(first); length < text.find(last) + 5; ++length)
      EXPECT_ERROR(read_input(text.substr(0, length)), "input.inp");
}

TEST_F(AbaqusMesh, UndefinedReferencesAndMalformedLinesAreErrors) {
  EXPECT_ERROR(read_input(column + "*SOLID SECTION, ELSET=Other, MATERIAL=M\n"),
               "line 17: element set 'OTHER' is not defined");
  EXPECT_ERROR(read_input(column + "*ELSET, ELSET=A\n20\n"), "line 18: element 20 is not defined");
  EXPECT_ERROR(read_input(column + "*SURFACE, NAME=A\n10, S7\n"), "no face 'S7'");
  EXPECT_ERROR(read_input(column + "*SURFACE, NAME=\"A\n10, S1\n"), "quotation mark");
  EXPECT_ERROR(read_input(column + "*SURFACE\n10, S1\n"), "parameter NAME");
  EXPECT_ERROR(read_input(column + "*NODE, INP=more.inp\n"), "included files");
  EXPECT_ERROR(read_input(replace_all(column, "2,1,0,0", "2 1 0 0")), "found '2 1 0 0'");
  EXPECT_ERROR(read_input(column + format_instance("I")), "part 'P' is not defined");
}

} // namespace
