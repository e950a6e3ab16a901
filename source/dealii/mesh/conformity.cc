#include "conformity.h"

#include "cell_checks.h"
#include "contacts.h"

#include <quadrille/base/error.h>

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace quadrille::detail::mesh {
namespace {

using VertexSets = boost::disjoint_sets_with_storage<>;
using FacePair = std::pair<const BoundaryFace *, const BoundaryFace *>;

constexpr const char *option_name = "MeshOptions::coincident_faces (--coincident-faces in quadrille-solve)";

/// Formats the bounding box of at least one vertex.
std::string format_bounding_box(const MeshData &mesh, const std::set<unsigned> &vertices) {
  Coordinates lower = mesh.points[*vertices.begin()], upper = lower;
  for (const unsigned vertex : vertices)
    for (unsigned d = 0; d < 3; ++d) {
      lower[d] = std::min(lower[d], mesh.points[vertex][d]);
      upper[d] = std::max(upper[d], mesh.points[vertex][d]);
    }
  const unsigned dimension = get_cell_dimension(mesh);
  return "between " + format_point(lower, dimension) + " and " + format_point(upper, dimension);
}

/// Returns whether one of the hanging nodes is on a boundary face that shares a vertex with the face it lies
/// on. That distinguishes local refinement from separately meshed bodies.
bool has_connected_sides(const std::vector<BoundaryFace> &boundary,
                         const std::vector<Contact> &hanging_nodes) {
  std::map<unsigned, std::set<unsigned>> corners_of_hanging_node;
  for (const Contact &node : hanging_nodes)
    for (const unsigned corner : boundary[node.face_index].element.vertices)
      corners_of_hanging_node[node.vertex].insert(corner);
  for (const BoundaryFace &face : boundary)
    for (const unsigned vertex : face.element.vertices)
      if (const auto entry = corners_of_hanging_node.find(vertex); entry != corners_of_hanging_node.end())
        for (const unsigned neighbor : face.element.vertices)
          if (entry->second.contains(neighbor))
            return true;
  return false;
}

void check_hanging_nodes(const MeshData &mesh, const std::vector<BoundaryFace> &boundary,
                         std::vector<Contact> contacts, CoincidentFaces policy) {
  std::erase_if(contacts, [](const Contact &contact) { return contact.coincident_vertex.has_value(); });
  if (contacts.empty())
    return;
  const bool is_connected = has_connected_sides(boundary, contacts);
  if (policy == CoincidentFaces::keep && !is_connected)
    return;
  std::set<unsigned> vertices;
  for (const Contact &contact : contacts)
    vertices.insert(contact.vertex);
  fail("the mesh has ", vertices.size(), " hanging node(s) ", format_bounding_box(mesh, vertices),
       ". The one at ", format_point(mesh.points[contacts[0].vertex], get_cell_dimension(mesh)),
       " lies on a face of ", format_cell(mesh, boundary[contacts[0].face_index].cell_index),
       ". Save a conforming mesh, and refine it in deal.II.",
       is_connected ? ""
                    : std::string(" If the two sides are separate bodies, set ") + option_name + " to keep.");
}

} // namespace

void enforce_conformity(MeshData &mesh, std::vector<BoundaryFace> &boundary, CoincidentFaces policy) {
  const std::vector<Contact> contacts = find_contacts(mesh, boundary);
  check_hanging_nodes(mesh, boundary, contacts, policy);
  if (contacts.empty() || policy == CoincidentFaces::keep)
    return;

  VertexSets coincident_vertices(mesh.points.size());
  for (const Contact &contact : contacts)
    coincident_vertices.union_set(contact.vertex, *contact.coincident_vertex);
  std::map<FaceKey, const BoundaryFace *> faces_by_position;
  std::vector<FacePair> pairs;
  for (const BoundaryFace &face : boundary) {
    std::vector<unsigned> representatives = face.element.vertices;
    for (unsigned &vertex : representatives)
      vertex = coincident_vertices.find_set(vertex);
    if (const auto [entry, is_new] = faces_by_position.emplace(make_face_key(representatives), &face);
        !is_new)
      pairs.emplace_back(entry->second, &face);
  }
  if (pairs.empty())
    return;

  if (policy == CoincidentFaces::error) {
    std::set<unsigned> vertices;
    for (const auto &[first, second] : pairs)
      vertices.insert(first->element.vertices.begin(), first->element.vertices.end());
    fail("the mesh has ", pairs.size(), " pair(s) of coincident faces with separate vertices ",
         format_bounding_box(mesh, vertices), ". One separates ",
         format_cell(mesh, pairs[0].first->cell_index), ", from ",
         format_cell(mesh, pairs[0].second->cell_index), ". Set ", option_name,
         " to merge, which connects the cells, or to keep, which makes both faces boundary.");
  }

  // Bodies that touch only at an edge or a point stay separate.
  VertexSets merged_vertices(mesh.points.size());
  for (const auto &[first, second] : pairs)
    for (const unsigned a : first->element.vertices)
      for (const unsigned b : second->element.vertices)
        if (coincident_vertices.find_set(a) == coincident_vertices.find_set(b))
          merged_vertices.union_set(a, b);
  for (Element &element : mesh.elements)
    for (unsigned &vertex : element.vertices)
      vertex = merged_vertices.find_set(vertex);
  require_supported_cells(mesh);
  boundary = find_boundary_faces(mesh);
}

} // namespace quadrille::detail::mesh
