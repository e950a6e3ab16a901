// AVS UCD files.
#include "numbering.h"
#include "readers.h"

#include <map>

namespace quadrille::detail::mesh {

MeshData read_ucd(TextScanner scanner) {
  const std::map<std::string, Shape> shapes = {{"PT", {0, 1}},    {"LINE", {1, 2}}, {"TRI", {2, 3}},
                                               {"QUAD", {2, 4}},  {"TET", {3, 4}},  {"PYR", {3, 5}},
                                               {"PRISM", {3, 6}}, {"HEX", {3, 8}}};
  while (scanner.peek_remainder().starts_with("#"))
    scanner.read_line();
  const std::size_t n_nodes = scanner.read_count(), n_elements = scanner.read_count();
  scanner.skip_to_line_end();

  MeshData mesh;
  Numbering nodes("node");
  for (std::size_t i = 0; i < n_nodes; ++i) {
    nodes.add_number(scanner.read_number<unsigned>(), i, scanner);
    mesh.points.push_back(
        {scanner.read_number<double>(), scanner.read_number<double>(), scanner.read_number<double>()});
  }
  for (std::size_t i = 0; i < n_elements; ++i) {
    Element &element = mesh.elements.emplace_back();
    scanner.read_number<unsigned>();
    element.tag.id = scanner.read_number<unsigned>();
    const std::string_view name = scanner.read_token();
    const auto shape = shapes.find(to_upper(name));
    scanner.require(shape != shapes.end(), "'", to_printable(name), "' is not a UCD cell type.");
    element.shape = shape->second;
    for (unsigned v = 0; v < element.shape.n_nodes; ++v)
      element.vertices.push_back(nodes.get_index(scanner.read_number<unsigned>(), scanner));
  }
  return mesh;
}

} // namespace quadrille::detail::mesh
