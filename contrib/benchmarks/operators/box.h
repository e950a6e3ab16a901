// The generated meshes of quadrille-bench.
#pragma once

#include "cases.h"

#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/mapping_q_cache.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/tria_description.h>

#include <bitset>
#include <numeric>
#include <random>

namespace quadrille::bench {

/// The unit cube, smoothly deformed unless the mesh kind is `affine`.
template <int dim>
class Box {
public:
  explicit Box(MeshKind kind) : kind_(kind) {}

  /// Fills `mesh` with approximately `cell_count` cells.
  void make_mesh(dealii::Triangulation<dim> &mesh, double cell_count) {
    // Refining 5^3 cells of every 11^3 puts about 30% of all cells at a hanging face.
    const double target_cells_1d =
        std::pow(kind_ == MeshKind::hanging ? cell_count * 1331 / 2206 : cell_count, 1. / dim);
    int refinements = 0;
    const auto round_cells_1d = [&](int r) {
      return std::max(1, static_cast<int>(std::lround(target_cells_1d / (1 << r)))) << r;
    };
    while (refinements < 3 && std::abs(round_cells_1d(refinements + 1) / target_cells_1d - 1) < 0.05)
      ++refinements;
    n_cells_1d_ = round_cells_1d(refinements);
    if (kind_ == MeshKind::shuffled) {
      make_shuffled(mesh);
    } else {
      dealii::GridGenerator::subdivided_hyper_cube(mesh, n_cells_1d_ >> refinements);
      mesh.refine_global(refinements);
      for (const auto &cell : mesh.active_cell_iterators()) {
        std::array<int, dim> &coordinates = cell_coordinates_.emplace_back();
        bool is_refined = kind_ == MeshKind::hanging;
        for (int d = 0; d < dim; ++d) {
          coordinates[d] = static_cast<int>(std::lround(cell->vertex(0)[d] * n_cells_1d_));
          is_refined = is_refined && coordinates[d] % 11 >= 3 && coordinates[d] % 11 < 8;
        }
        if (is_refined)
          cell->set_refine_flag();
      }
    }

    if (kind_ == MeshKind::curved)
      return; // The mapping applies the deformation.
    for (auto vertex = mesh.begin_vertex(); vertex != mesh.end_vertex(); ++vertex)
      vertex->vertex() = deform(vertex->vertex());
    if (kind_ == MeshKind::hanging)
      mesh.execute_coarsening_and_refinement();
  }

  std::unique_ptr<dealii::Mapping<dim>> make_curved_mapping(const dealii::Triangulation<dim> &mesh,
                                                            int degree) const {
    auto cache = std::make_unique<dealii::MappingQCache<dim>>(degree);
    const auto nodes = dealii::FE_Q<dim>(degree).get_unit_support_points();
    cache->initialize(mesh, [&](const auto &cell) {
      std::vector<dealii::Point<dim>> points;
      points.reserve(nodes.size());
      for (const auto &node : nodes)
        points.push_back(map_to_curved_cell(*cell, node));
      return points;
    });
    return cache;
  }

  dealii::Point<dim> map_to_curved_cell(const dealii::CellAccessor<dim> &cell,
                                        const dealii::Point<dim> &reference_point) const {
    return deform(cell.vertex(0) + reference_point / n_cells_1d_);
  }

  /// Return lexicographic indices. They require an unshuffled box without hanging nodes.
  int get_cell_index(unsigned cell) const { return get_lattice_index(cell, 1, 0, n_cells_1d_); }
  int get_node_index(unsigned cell, int degree, int node) const {
    return get_lattice_index(cell, degree, node, n_cells_1d_ * degree + 1);
  }

private:
  dealii::Point<dim> deform(dealii::Point<dim> x) const {
    double amplitude = kind_ == MeshKind::affine ? 0 : 0.08;
    for (int d = 0; d < dim; ++d)
      amplitude *= std::sin(dealii::numbers::PI * x[d]);
    for (int d = 0; d < dim; ++d)
      x[d] += amplitude * std::array{1., -0.7, 0.5}[d];
    return x;
  }

  /// Returns the lexicographic index of a cell's node in a lattice of `size_1d` points per direction.
  int get_lattice_index(unsigned cell, int degree, int node, int size_1d) const {
    int index = 0;
    for (int d = 0, stride = 1; d < dim; ++d, stride *= size_1d, node /= degree + 1)
      index += stride * (cell_coordinates_[cell][d] * degree + node % (degree + 1));
    return index;
  }

  /// Creates a coarse mesh whose cells and vertices are in random order. Each cell has a random orientation.
  void make_shuffled(dealii::Triangulation<dim> &mesh) const {
    std::mt19937_64 random(2);
    std::vector<unsigned> vertex_indices(power(n_cells_1d_ + 1, dim));
    std::iota(vertex_indices.begin(), vertex_indices.end(), 0);
    std::ranges::shuffle(vertex_indices, random);
    std::vector<dealii::Point<dim>> vertices(vertex_indices.size());
    for (std::size_t v = 0; v < vertex_indices.size(); ++v)
      for (int d = 0; d < dim; ++d)
        vertices[vertex_indices[v]][d] =
            static_cast<double>(v / power(n_cells_1d_ + 1, d) % (n_cells_1d_ + 1)) / n_cells_1d_;

    std::vector<int> order(power(n_cells_1d_, dim));
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    std::vector<dealii::CellData<dim>> cells(order.size());
    for (std::size_t k = 0; k < order.size(); ++k) {
      // A rotation permutes the axes and reverses some, with an even number of swaps and reversals.
      std::array<int, dim> axes{};
      std::iota(axes.begin(), axes.end(), 0);
      unsigned reversed = random() % power(2, dim), odd = std::bitset<dim>(reversed).count() % 2;
      for (int d = 1; d < dim; ++d) {
        const int other = random() % (d + 1);
        std::swap(axes[d], axes[other]);
        odd ^= other != d ? 1 : 0;
      }
      reversed ^= odd;
      for (int v = 0; v < power(2, dim); ++v) {
        int corner = 0;
        for (int d = 0; d < dim; ++d)
          corner += (order[k] / power(n_cells_1d_, d) % n_cells_1d_ + ((v ^ reversed) >> axes[d] & 1)) *
                    power(n_cells_1d_ + 1, d);
        cells[k].vertices[v] = vertex_indices[corner];
      }
    }
    mesh.create_triangulation(vertices, cells, {});
  }

  MeshKind kind_;
  int n_cells_1d_ = 0;                                 ///< The number of cells per direction.
  std::vector<std::array<int, dim>> cell_coordinates_; ///< The lattice coordinates of each cell.
};

} // namespace quadrille::bench
