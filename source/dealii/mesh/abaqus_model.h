// The nodes, elements, sets, materials and surfaces of Abaqus input, with all references resolved.
#pragma once

#include "mesh_data.h"

#include <optional>

namespace quadrille::detail::mesh::abaqus {

struct ElementSet {
  std::string name, instance_name;
  std::vector<unsigned> element_indices = {};
  /// Whether the set is internal, or collects the elements that have one face label in a surface.
  bool is_auxiliary = false;
};

struct Surface {
  std::string name, instance_name;
  std::vector<Element> faces = {};
};

struct ElementProperties {
  /// Whether the element is a shell, membrane or rigid facet, whose faces are its two sides.
  bool is_shell = false;
  /// The ELSET of its *ELEMENT keyword.
  std::optional<unsigned> set_index = {};
  /// The MATERIAL of its section.
  std::optional<unsigned> material_index = {};
  /// Whether its section is a *SOLID SECTION. Only then does the number in the material name give the id.
  bool has_solid_section = false;
};

struct Model {
  /// The points and elements, without tags and groups.
  MeshData mesh;
  /// One for each element.
  std::vector<ElementProperties> properties;
  std::vector<ElementSet> sets;
  std::vector<std::string> material_names;
  std::vector<Surface> surfaces;
};

/// Converts the materials, sets and surfaces to tags and groups.
MeshData make_mesh_data(Model model);

} // namespace quadrille::detail::mesh::abaqus
