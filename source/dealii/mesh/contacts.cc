#include "contacts.h"

#include <deal.II/base/point.h>

#include <boost/geometry/algorithms/covered_by.hpp>
#include <boost/geometry/geometries/box.hpp>
#include <boost/geometry/geometries/point.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/geometry/strategies/strategies.hpp>

#include <algorithm>
#include <cmath>

namespace quadrille::detail::mesh {
namespace {

using Position = dealii::Tensor<1, 3>;
using TreePoint = boost::geometry::model::point<double, 3, boost::geometry::cs::cartesian>;
using TreeEntry = std::pair<TreePoint, unsigned>;

// Exceeds the rounding error of coordinates with seven digits, up to about 100 cells from the origin.
constexpr double relative_tolerance = 1e-4;

Position get_position(const MeshData &mesh, unsigned vertex) {
  const Coordinates &point = mesh.points[vertex];
  return dealii::Point<3>(point[0], point[1], point[2]);
}

double compute_shortest_edge(const MeshData &mesh, const Element &cell) {
  const auto get_corner = [&](unsigned c) { return get_position(mesh, cell.vertices[to_lexicographic(c)]); };
  double length = HUGE_VAL;
  for (unsigned corner = 0; corner < cell.shape.n_nodes; ++corner)
    for (unsigned d = 0; d < cell.shape.dimension; ++d)
      length = std::min(length, (get_corner(corner ^ 1U << d) - get_corner(corner)).norm());
  return length;
}

/// Returns an upper bound of the distance from a vertex to a face, which is sharp for a vertex on the face.
double compute_distance(const MeshData &mesh, const Element &face, unsigned vertex) {
  const Position origin = get_position(mesh, face.vertices[0]);
  const Position target = get_position(mesh, vertex) - origin,
                 a = get_position(mesh, face.vertices[1]) - origin;
  if (face.shape.dimension == 1)
    return (std::clamp(target * a / (a * a), 0.0, 1.0) * a - target).norm();

  // Gauss-Newton iteration for the point s a + t b + s t c of the bilinear face.
  const Position b = get_position(mesh, face.vertices[3]) - origin;
  const Position c = get_position(mesh, face.vertices[2]) - origin - a - b;
  double s = 0.5, t = 0.5;
  const auto compute_residual = [&] { return target - s * a - t * b - s * t * c; };
  for (int iteration = 0; iteration < 10; ++iteration) {
    const Position residual = compute_residual(), ds = a + t * c, dt = b + s * c;
    const Position normal = dealii::cross_product_3d(ds, dt);
    if (normal.norm_square() == 0)
      break;
    s = std::clamp(s + dealii::cross_product_3d(residual, dt) * normal / normal.norm_square(), 0.0, 1.0);
    t = std::clamp(t + dealii::cross_product_3d(ds, residual) * normal / normal.norm_square(), 0.0, 1.0);
  }
  return compute_residual().norm();
}

boost::geometry::model::box<TreePoint> compute_search_box(const MeshData &mesh, const Element &face,
                                                          double margin) {
  Coordinates lower = {HUGE_VAL, HUGE_VAL, HUGE_VAL}, upper = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  for (const unsigned vertex : face.vertices)
    for (unsigned d = 0; d < 3; ++d) {
      lower[d] = std::min(lower[d], mesh.points[vertex][d] - margin);
      upper[d] = std::max(upper[d], mesh.points[vertex][d] + margin);
    }
  return {TreePoint(lower[0], lower[1], lower[2]), TreePoint(upper[0], upper[1], upper[2])};
}

} // namespace

std::vector<Contact> find_contacts(const MeshData &mesh, const std::vector<BoundaryFace> &boundary) {
  std::vector<double> face_tolerances, vertex_tolerances(mesh.points.size(), HUGE_VAL);
  for (const BoundaryFace &face : boundary) {
    face_tolerances.push_back(relative_tolerance *
                              compute_shortest_edge(mesh, mesh.elements[face.cell_index]));
    for (const unsigned vertex : face.element.vertices)
      vertex_tolerances[vertex] = std::min(vertex_tolerances[vertex], face_tolerances.back());
  }
  std::vector<TreeEntry> entries;
  for (unsigned vertex = 0; vertex < mesh.points.size(); ++vertex)
    if (const Coordinates &point = mesh.points[vertex]; std::isfinite(vertex_tolerances[vertex]))
      entries.emplace_back(TreePoint(point[0], point[1], point[2]), vertex);
  const boost::geometry::index::rtree<TreeEntry, boost::geometry::index::linear<16>> tree(entries);

  std::vector<Contact> contacts;
  for (unsigned face_index = 0; face_index < boundary.size(); ++face_index) {
    const Element &face = boundary[face_index].element,
                  &cell = mesh.elements[boundary[face_index].cell_index];
    entries.clear();
    tree.query(
        boost::geometry::index::covered_by(compute_search_box(mesh, face, face_tolerances[face_index])),
        std::back_inserter(entries));
    for (const TreeEntry &entry : entries) {
      const unsigned vertex = entry.second;
      if (std::ranges::count(cell.vertices, vertex) > 0)
        continue;
      const double tolerance = std::min(face_tolerances[face_index], vertex_tolerances[vertex]);
      // The factor keeps a vertex near a corner from being classified as a hanging node.
      const auto corner = std::ranges::find_if(face.vertices, [&](unsigned other) {
        return (get_position(mesh, other) - get_position(mesh, vertex)).norm() <= 2 * tolerance;
      });
      if (corner != face.vertices.end())
        contacts.push_back({vertex, face_index, *corner});
      else if (compute_distance(mesh, face, vertex) <= tolerance)
        contacts.push_back({vertex, face_index, std::nullopt});
    }
  }
  return contacts;
}

} // namespace quadrille::detail::mesh
