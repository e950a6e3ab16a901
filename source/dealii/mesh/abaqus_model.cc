#include "abaqus_model.h"

#include "text_scanner.h"

#include <map>

namespace quadrille::detail::mesh::abaqus {
namespace {

/// Returns the number that ends a name such as EB2, SS3 or Material-4, or 0.
unsigned parse_trailing_number(std::string_view name) {
  return try_parse_number<unsigned>(name.substr(name.find_last_not_of("0123456789") + 1)).value_or(0);
}

/// Returns the name of each set or surface, qualified by its instance if another one has the same name.
template <typename Item>
std::vector<std::string> make_unique_names(const std::vector<Item> &items) {
  std::map<std::string, unsigned> name_counts;
  for (const Item &item : items)
    ++name_counts[to_upper(item.name)];
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Item &item : items)
    names.push_back(name_counts[to_upper(item.name)] > 1 && !item.instance_name.empty()
                        ? item.instance_name + "." + item.name
                        : item.name);
  return names;
}

/// Appends a group for each ELSET of an *ELEMENT keyword, unless its name is that of a material, and for each
/// other set that is not auxiliary and whose elements have no material.
void add_set_groups(Model &model, unsigned first_set_label) {
  const std::vector<std::string> names = make_unique_names(model.sets);
  for (unsigned set_index = 0; set_index < model.sets.size(); ++set_index) {
    const ElementSet &set = model.sets[set_index];
    const auto is_defined_in_set = [&](unsigned index) {
      return model.properties[index].set_index == set_index;
    };
    const auto has_material = [&](unsigned index) {
      return model.properties[index].material_index.has_value();
    };
    const auto matches_set_name = [&](const std::string &name) {
      return to_upper(name) == to_upper(set.name);
    };
    const bool is_element_block = std::ranges::any_of(set.element_indices, is_defined_in_set);
    if (std::ranges::any_of(set.element_indices, has_material)
            ? !is_element_block || std::ranges::any_of(model.material_names, matches_set_name)
            : !is_element_block && set.is_auxiliary)
      continue;
    model.mesh.groups.push_back({names[set_index], set.element_indices});
    for (const unsigned index : set.element_indices)
      if (Tag &tag = model.mesh.elements[index].tag; tag.id == 0 && !has_material(index))
        tag.labels.push_back(first_set_label + set_index);
  }
}

} // namespace

MeshData make_mesh_data(Model model) {
  // Materials and surfaces have lower labels than sets, so they keep their number in a collision.
  const unsigned first_set_label = model.material_names.size() + model.surfaces.size();
  MeshData &mesh = model.mesh;
  for (const std::string &name : model.material_names)
    mesh.groups.push_back({name});
  for (unsigned index = 0; index < mesh.elements.size(); ++index) {
    const ElementProperties &properties = model.properties[index];
    Tag &tag = mesh.elements[index].tag;
    if (const auto material = properties.material_index) {
      mesh.groups[*material].element_indices.push_back(index);
      tag = {properties.has_solid_section ? parse_trailing_number(model.material_names[*material]) : 0,
             {*material}};
    }
    if (const auto set = properties.set_index; set && tag.id == 0) {
      tag.id = parse_trailing_number(model.sets[*set].name);
      if (tag.id != 0)
        tag.labels.push_back(first_set_label + *set);
    }
  }
  add_set_groups(model, first_set_label);

  // Surfaces precede skin elements and their sets, and so take precedence on a common face or name.
  std::vector<Element> faces;
  std::vector<Group> surface_groups;
  const std::vector<std::string> names = make_unique_names(model.surfaces);
  for (unsigned surface_index = 0; surface_index < model.surfaces.size(); ++surface_index) {
    Surface &surface = model.surfaces[surface_index];
    Group &group = surface_groups.emplace_back(Group{names[surface_index]});
    for (Element &face : surface.faces) {
      face.tag = {parse_trailing_number(surface.name), {surface_index}};
      group.element_indices.push_back(faces.size());
      faces.push_back(std::move(face));
    }
  }
  for (Group &group : mesh.groups)
    for (unsigned &index : group.element_indices)
      index += faces.size();
  mesh.elements.insert(mesh.elements.begin(), std::move_iterator(faces.begin()),
                       std::move_iterator(faces.end()));
  mesh.groups.insert(mesh.groups.begin(), surface_groups.begin(), surface_groups.end());
  return std::move(mesh);
}

} // namespace quadrille::detail::mesh::abaqus
