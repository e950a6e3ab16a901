// Helper functions and the fixture for the tests of read_mesh().
#pragma once

#include "support.h" // GoogleMock must precede deal.II, whose Assert is a macro.

#include <quadrille/dealii/mesh.h>

#include <deal.II/grid/tria_accessor.h>
#include <deal.II/grid/tria_iterator.h>

#include <unistd.h>

#include <fstream>
#include <map>
#include <sstream>

namespace fs = std::filesystem;
using quadrille::CoincidentFaces;
using quadrille::MeshGroups;
/// The number of cells or faces with each id.
using Counts = std::map<unsigned, unsigned>;
using GroupIds = std::map<std::string, std::set<unsigned>>;

struct Summary {
  unsigned vertex_count = 0;
  Counts materials, boundaries;
  double measure = 0;
  MeshGroups groups = {};
  /// The mean of the centers of the faces with each boundary id.
  std::map<unsigned, dealii::Point<3>> boundary_centers = {};
};

template <int dim>
Summary summarize_mesh(const dealii::Triangulation<dim> &mesh) {
  Summary summary;
  summary.vertex_count = mesh.n_vertices();
  for (const auto &cell : mesh.active_cell_iterators()) {
    ++summary.materials[cell->material_id()];
    summary.measure += cell->measure();
    for (const auto &face : cell->face_iterators())
      if (face->at_boundary()) {
        ++summary.boundaries[face->boundary_id()];
        for (int d = 0; d < dim; ++d)
          summary.boundary_centers[face->boundary_id()][d] += face->center()[d];
      }
  }
  for (auto &[id, center] : summary.boundary_centers)
    center /= summary.boundaries[id];
  return summary;
}

inline Summary read_summary(const fs::path &file, const quadrille::MeshOptions &options = {}) {
  const auto read_into = [&](auto &&mesh) {
    const MeshGroups groups = quadrille::read_mesh(mesh, file, options);
    Summary summary = summarize_mesh(mesh);
    summary.groups = groups;
    return summary;
  };
  return quadrille::mesh_dimension(file) == 2 ? read_into(dealii::Triangulation<2>())
                                              : read_into(dealii::Triangulation<3>());
}

inline void expect_equal(const Summary &actual, const Summary &expected, double tolerance = 1e-10) {
  EXPECT_EQ(actual.vertex_count, expected.vertex_count);
  EXPECT_EQ(actual.materials, expected.materials);
  EXPECT_EQ(actual.boundaries, expected.boundaries);
  EXPECT_NEAR(actual.measure, expected.measure, tolerance * expected.measure);
}

inline std::string replace_all(std::string text, const std::string &from, const std::string &to) {
  EXPECT_THAT(text, testing::HasSubstr(from));
  for (auto index = text.find(from); index != std::string::npos; index = text.find(from, index + to.size()))
    text.replace(index, from.size(), to);
  return text;
}

inline fs::path get_mesh_path(const std::string &name) { return fs::path(TEST_MESH_DIRECTORY) / name; }

inline std::string load_mesh_text(const std::string &name) {
  std::ostringstream text;
  text << std::ifstream(get_mesh_path(name)).rdbuf();
  return text.str();
}

/// A structured mesh, with the vertex order of Gmsh.
struct MeshBlock {
  std::vector<dealii::Point<3>> vertices;
  std::vector<std::vector<int>> cells;
};

/// get_vertex(i, j, k) returns the position of a vertex. In 2D the last cell count must be 0.
template <int dim, typename VertexFunction>
MeshBlock make_block(const std::array<int, 3> &cell_counts, const VertexFunction &get_vertex) {
  MeshBlock block;
  const int row_stride = cell_counts[0] + 1, layer_stride = row_stride * (cell_counts[1] + 1);
  for (int v = 0; v < layer_stride * (cell_counts[2] + 1); ++v) {
    const int i = v % row_stride, j = v % layer_stride / row_stride, k = v / layer_stride;
    block.vertices.push_back(get_vertex(i, j, k));
    if (i < cell_counts[0] && j < cell_counts[1] && (dim == 2 || k < cell_counts[2])) {
      block.cells.push_back({v, v + 1, v + row_stride + 1, v + row_stride});
      for (int corner = 0; dim == 3 && corner < 4; ++corner)
        block.cells.back().push_back(block.cells.back()[corner] + layer_stride);
    }
  }
  return block;
}

/// Formats blocks that share no vertices as a Gmsh 2.2 file.
inline std::string format_gmsh(const std::vector<MeshBlock> &blocks) {
  std::ostringstream nodes, elements;
  nodes.precision(17);
  int node_count = 0, element_count = 0;
  for (const MeshBlock &block : blocks) {
    for (const auto &cell : block.cells) {
      elements << '\n' << ++element_count << (cell.size() == 4 ? " 3 0" : " 5 0");
      for (const int v : cell)
        elements << ' ' << node_count + v + 1;
    }
    for (const auto &vertex : block.vertices)
      nodes << '\n' << ++node_count << ' ' << vertex;
  }
  return "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n" + std::to_string(node_count) + nodes.str() +
         "\n$EndNodes\n$Elements\n" + std::to_string(element_count) + elements.str() + "\n$EndElements\n";
}

/// Provides a temporary directory.
class MeshFileTest : public testing::Test {
protected:
  void SetUp() override { fs::create_directory(directory); }
  void TearDown() override { fs::remove_all(directory); }

  fs::path write_file(const std::string &name, const std::string &text) const {
    std::ofstream(directory / name, std::ios::binary) << text;
    return directory / name;
  }
  Summary read_text(const std::string &name, const std::string &text,
                    const quadrille::MeshOptions &options = {}) const {
    return read_summary(write_file(name, text), options);
  }

  const fs::path directory = fs::path(testing::TempDir()) / ("quadrille-mesh-" + std::to_string(getpid()));
};
