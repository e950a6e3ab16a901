// The content of a mesh file, independent of its format.
#pragma once

#include <array>
#include <compare>
#include <string>
#include <vector>

namespace quadrille::detail::mesh {

struct Shape {
  unsigned dimension = 0;
  unsigned n_nodes = 1;

  bool is_hypercube() const { return n_nodes == 1U << dimension; }
  auto operator<=>(const Shape &) const = default;
};

/// Determines a material or boundary id: assign_ids() gives different ids to different tags.
struct Tag {
  /// The id that the file specifies, or 0.
  unsigned id = 0;
  /// Distinguishes groups for which the file specifies the same id. The smallest list keeps that id.
  std::vector<unsigned> labels = {};

  auto operator<=>(const Tag &) const = default;
};

/// A cell, or an entity of lower dimension. As in all the file formats, the vertices of a quadrilateral are
/// in cyclic order, and a hexahedron lists its bottom face and then its top face.
struct Element {
  Shape shape;
  std::vector<unsigned> vertices = {};
  Tag tag = {};
};

/// A named set of elements. Its cells form a material group, and its faces a boundary group.
struct Group {
  std::string name;
  std::vector<unsigned> element_indices = {};
};

using Coordinates = std::array<double, 3>;

struct MeshData {
  std::vector<Coordinates> points;
  /// A face may occur several times, once for each of its groups.
  std::vector<Element> elements;
  /// Of two material or two boundary groups with the same name, the second is ignored.
  std::vector<Group> groups;
};

/// Converts the index of a vertex of an Element to deal.II's lexicographic order. It is its own inverse.
constexpr unsigned to_lexicographic(unsigned v) { return v ^ ((v >> 1U) & 1U); }

/// Returns the highest dimension among the elements.
unsigned get_cell_dimension(const MeshData &mesh);

/// Returns the faces of a quadrilateral or hexahedron, in the order of Abaqus' S1, S2 and so on. They are
/// oriented by the outward normal, and have the default tag.
std::vector<Element> get_faces(const Element &cell);

/// Formats the first `dimension` coordinates as "(x, y, z)".
std::string format_point(const Coordinates &point, unsigned dimension);

/// Formats the number and the center of a cell, for an error message. Takes linear time.
std::string format_cell(const MeshData &mesh, std::size_t element_index);

} // namespace quadrille::detail::mesh
