#include "group_ids.h"

#include <algorithm>

namespace quadrille::detail::mesh {
namespace {

/// The cells, or the boundary faces.
struct Entities {
  const char *name;
  unsigned dimension;
  /// One for each entity.
  std::vector<Tag *> tags;
  /// For each element of the file, the tag of its entity, or null.
  std::vector<Tag *> element_tags;
};

Entities collect_cells(MeshData &mesh, unsigned dimension) {
  Entities cells{"cell", dimension, {}, std::vector<Tag *>(mesh.elements.size())};
  for (std::size_t index = 0; index < mesh.elements.size(); ++index)
    if (Element &element = mesh.elements[index]; element.shape.dimension == dimension)
      cells.element_tags[index] = cells.tags.emplace_back(&element.tag);
  return cells;
}

/// Copies the tags of the faces in the file to the boundary. The first occurrence of a face gives its id. If
/// that is 0, the labels of all occurrences count, so that overlapping groups can each be selected.
Entities collect_boundary_faces(const MeshData &mesh, std::vector<BoundaryFace> &boundary,
                                unsigned dimension) {
  Entities faces{"boundary face", dimension, {}, std::vector<Tag *>(mesh.elements.size())};
  for (BoundaryFace &face : boundary)
    faces.tags.push_back(&face.element.tag);
  std::vector<bool> has_tag(boundary.size());
  for (std::size_t index = 0; index < mesh.elements.size(); ++index) {
    const Element &element = mesh.elements[index];
    if (element.shape.dimension != dimension || !element.shape.is_hypercube())
      continue;
    const FaceKey key = make_face_key(element.vertices);
    const auto face = std::ranges::lower_bound(boundary, key, {}, &BoundaryFace::key);
    if (face == boundary.end() || face->key != key)
      continue;
    Tag &tag = face->element.tag;
    faces.element_tags[index] = &tag;
    if (!has_tag[face - boundary.begin()])
      tag = element.tag;
    else if (tag.id == 0)
      for (const unsigned label : element.tag.labels)
        if (std::ranges::count(tag.labels, label) == 0)
          tag.labels.push_back(label);
    has_tag[face - boundary.begin()] = true;
  }
  return faces;
}

/// Of different tags with the same id, the smallest keeps it. The others get the lowest positive ids that the
/// file does not use.
void resolve_collisions(const MeshData &mesh, const Entities &entities) {
  std::set<unsigned> file_ids;
  for (const Element &element : mesh.elements)
    if (element.shape.dimension == entities.dimension)
      file_ids.insert(element.tag.id);
  std::map<Tag, unsigned> final_ids;
  for (const Tag *tag : entities.tags)
    final_ids.try_emplace(*tag, tag->id);

  std::set<unsigned> assigned_ids;
  unsigned new_id = 0;
  for (auto &[tag, id] : final_ids)
    if (!assigned_ids.insert(tag.id).second) {
      do
        ++new_id;
      while (file_ids.contains(new_id));
      id = new_id;
    }
  for (Tag *tag : entities.tags)
    tag->id = final_ids.at(*tag);
}

NamedGroups find_group_ids(const MeshData &mesh, const Entities &entities) {
  std::map<unsigned, std::size_t> entity_counts;
  for (const Tag *tag : entities.tags)
    ++entity_counts[tag->id];

  NamedGroups result;
  for (const Group &group : mesh.groups) {
    const auto has_dimension = [&](unsigned index) {
      return mesh.elements[index].shape.dimension == entities.dimension;
    };
    if (std::ranges::none_of(group.element_indices, has_dimension) || result.ids.contains(group.name) ||
        result.unavailable.contains(group.name))
      continue;
    std::map<unsigned, std::set<const Tag *>> members_by_id;
    for (const unsigned index : group.element_indices)
      if (const Tag *tag = entities.element_tags[index])
        members_by_id[tag->id].insert(tag);
    const auto shared = std::ranges::find_if(members_by_id, [&](const auto &entry) {
      return entry.second.size() != entity_counts.at(entry.first);
    });

    if (members_by_id.empty())
      result.unavailable[group.name] = "none of its faces is on the boundary, and interior faces have no id.";
    else if (shared != members_by_id.end())
      result.unavailable[group.name] =
          "it overlaps another group, and a " + std::string(entities.name) +
          " has only one id. It contains " + std::to_string(shared->second.size()) + " of the " +
          std::to_string(entity_counts.at(shared->first)) + " " + entities.name + "s with id " +
          std::to_string(shared->first) + ". Make the groups disjoint in the file.";
    else
      for (const auto &entry : members_by_id)
        result.ids[group.name].insert(entry.first);
  }
  return result;
}

} // namespace

MeshGroups assign_ids(MeshData &mesh, std::vector<BoundaryFace> &boundary) {
  const unsigned dimension = get_cell_dimension(mesh);
  const Entities cells = collect_cells(mesh, dimension),
                 faces = collect_boundary_faces(mesh, boundary, dimension - 1);
  resolve_collisions(mesh, cells);
  resolve_collisions(mesh, faces);
  return {find_group_ids(mesh, cells), find_group_ids(mesh, faces)};
}

} // namespace quadrille::detail::mesh
