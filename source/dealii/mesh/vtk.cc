// Legacy VTK files, versions 2.0 to 5.1.
#include "readers.h"

#include <map>
#include <set>

namespace quadrille::detail::mesh {
namespace {

/// Returns whether the title names Gmsh as the writer.
bool read_header(TextScanner &scanner) {
  scanner.require(to_upper(scanner.read_line()).starts_with("# VTK DATAFILE"),
                  "a legacy VTK file starts with '# vtk DataFile Version'.");
  bool is_from_gmsh = false;
  // The title may be empty.
  const auto is_encoding = [](const std::string &token) { return token == "ASCII" || token == "BINARY"; };
  for (TextScanner lookahead = scanner;
       !is_encoding(to_upper(lookahead.read_token())) || to_upper(lookahead.read_token()) != "DATASET";) {
    is_from_gmsh = to_upper(scanner.read_line()).find("CREATED BY GMSH") != std::string::npos;
    lookahead = scanner;
  }
  scanner.require(to_upper(scanner.read_token()) == "ASCII",
                  "binary VTK files are not supported. Save the mesh as ASCII.");
  scanner.expect_keyword("DATASET");
  scanner.expect_keyword("UNSTRUCTURED_GRID");
  return is_from_gmsh;
}

void read_cells(TextScanner &scanner, MeshData &mesh) {
  const auto read_vertices = [&](std::size_t vertex_count) {
    Element &element = mesh.elements.emplace_back();
    while (element.vertices.size() < vertex_count) {
      element.vertices.push_back(scanner.read_number<unsigned>());
      scanner.require(element.vertices.back() < mesh.points.size(), "point ", element.vertices.back(),
                      " is not defined; VTK counts from 0.");
    }
  };
  const std::size_t entry_count = scanner.read_count();
  scanner.read_count();
  if (to_upper(scanner.peek_remainder().substr(0, 7)) != "OFFSETS") {
    for (std::size_t i = 0; i < entry_count; ++i)
      read_vertices(scanner.read_count());
    return;
  }
  scanner.read_line();
  std::vector<std::size_t> offsets;
  while (offsets.size() < entry_count)
    offsets.push_back(scanner.read_count());
  scanner.require(std::ranges::is_sorted(offsets), "the cell offsets are not in ascending order.");
  scanner.expect_keyword("CONNECTIVITY");
  scanner.read_token();
  for (std::size_t i = 1; i < entry_count; ++i)
    read_vertices(offsets[i] - offsets[i - 1]);
}

void read_cell_types(TextScanner &scanner, MeshData &mesh) {
  constexpr unsigned pixel = 8, voxel = 11;
  const std::map<unsigned, Shape> shapes = {
      {1, {0, 1}},     {3, {1, 2}},   {5, {2, 3}},   {pixel, {2, 4}}, {9, {2, 4}},  {10, {3, 4}},
      {voxel, {3, 8}}, {12, {3, 8}},  {13, {3, 6}},  {14, {3, 5}},    {21, {1, 3}}, {22, {2, 6}},
      {23, {2, 8}},    {24, {3, 10}}, {25, {3, 20}}, {28, {2, 9}},    {29, {3, 27}}};
  scanner.require(scanner.read_count() == mesh.elements.size(), "CELL_TYPES and CELLS differ in length.");
  for (Element &element : mesh.elements) {
    const auto type = scanner.read_number<unsigned>();
    const auto shape = shapes.find(type);
    scanner.require(shape != shapes.end(), "VTK cell type ", type,
                    " is not supported. Mesh with quadrilaterals (9) or hexahedra (12).");
    element.shape = shape->second;
    scanner.require(element.vertices.size() == element.shape.n_nodes, "a cell of type ", type, " has ",
                    element.vertices.size(), " points.");
    if (type == pixel || type == voxel)
      for (unsigned v = 2; v < element.shape.n_nodes; v += 4)
        std::swap(element.vertices[v], element.vertices[v + 1]);
  }
}

/// Gmsh writes -1 both for "no physical group" and for group 1 reversed. It saves elements without a group
/// only when it saves all of them, including points and curves. Volumes have no orientation to reverse.
bool has_ungrouped_elements(const MeshData &mesh, const std::vector<double> &values) {
  const unsigned dimension = get_cell_dimension(mesh);
  for (std::size_t i = 0; i < values.size(); ++i)
    if (const unsigned d = mesh.elements[i].shape.dimension; values[i] == -1 && (d == 3 || d + 1 < dimension))
      return true;
  return std::ranges::all_of(values, [](double value) { return value == -1; });
}

/// Reads the first array of ids among the cell data, either SCALARS or part of a FIELD.
void read_ids(TextScanner &scanner, MeshData &mesh, bool is_from_gmsh) {
  const std::set<std::string> names = {"MATERIALID", "MAT_ID", "CELLENTITYIDS", "GMSH:PHYSICAL"};
  std::string name;
  while (!names.contains(name)) {
    if (scanner.is_at_end() || name == "POINT_DATA")
      return;
    name = to_upper(scanner.read_token());
  }
  scanner.skip_to_line_end();
  if (to_upper(scanner.peek_remainder().substr(0, 12)) == "LOOKUP_TABLE")
    scanner.read_line();

  const bool has_orientation_signs = name == "CELLENTITYIDS" || name == "GMSH:PHYSICAL";
  std::vector<double> values(mesh.elements.size());
  for (double &value : values) {
    value = scanner.read_number<double>();
    scanner.require(value == std::floor(value) && std::abs(value) < 0x1p32 &&
                        (value >= -1 || has_orientation_signs),
                    value, " is not an id. Use non-negative integers, and -1 for none.");
  }
  const bool minus_one_is_none = !is_from_gmsh || has_ungrouped_elements(mesh, values);
  for (std::size_t i = 0; i < values.size(); ++i)
    mesh.elements[i].tag.id =
        values[i] == -1 && minus_one_is_none ? 0 : static_cast<unsigned>(std::abs(values[i]));
}

} // namespace

MeshData read_vtk(TextScanner scanner) {
  const auto skip_past = [&](const char *keyword) {
    while (!scanner.is_at_end())
      if (to_upper(scanner.read_token()) == keyword)
        return true;
    return false;
  };
  const auto find_section = [&](const char *section) {
    require(skip_past(section), "there is no ", section, " section. Is the file truncated?");
  };
  const bool is_from_gmsh = read_header(scanner);
  MeshData mesh;
  find_section("POINTS");
  const std::size_t n_points = scanner.read_count();
  scanner.read_token();
  while (mesh.points.size() < n_points)
    mesh.points.push_back(
        {scanner.read_number<double>(), scanner.read_number<double>(), scanner.read_number<double>()});
  find_section("CELLS");
  read_cells(scanner, mesh);
  find_section("CELL_TYPES");
  read_cell_types(scanner, mesh);
  if (skip_past("CELL_DATA"))
    read_ids(scanner, mesh, is_from_gmsh);
  return mesh;
}

} // namespace quadrille::detail::mesh
