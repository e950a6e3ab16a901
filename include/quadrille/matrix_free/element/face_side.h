// The position and orientation of a face in one of its cells.
#pragma once

#include <quadrille/base/tensor.h>

#include <cstdint>

namespace quadrille::detail {

/// A face has the reference coordinates a and, in 3D, b. An orientation maps them to the cell's tangential
/// directions in ascending order: it first mirrors them, and then swaps them.
enum FaceOrientation : std::uint8_t { mirrors_a = 1, mirrors_b = 2, swaps_a_b = 4 };
constexpr int n_orientations(int dim) { return dim == 2 ? 2 : 8; }

struct FaceSide {
  int cell = 0;          ///< The index in the input order of the space. Ghost cells follow the owned ones.
  std::uint8_t face = 0; ///< Twice the normal direction, plus 1 at the upper end.
  std::uint8_t orientation = 0;
  /// On the coarse side of a hanging face, one bit each for a and b, set for the upper half. Otherwise -1.
  std::int8_t subface = -1;

  /// Returns the cell coordinates of the point at distance `depth` from the face point (a, b). All
  /// coordinates range from 0 to `last`.
  template <typename T>
  QUADRILLE_FUNCTION Tensor<T, 3> map_to_cell(int dim, T a, T b, T depth, T last) const {
    a = (orientation & mirrors_a) != 0 ? last - a : a;
    b = (orientation & mirrors_b) != 0 ? last - b : b;
    const T u = (orientation & swaps_a_b) != 0 ? b : a, v = (orientation & swaps_a_b) != 0 ? a : b;
    const T t = face % 2 == 1 ? last - depth : depth, z = dim == 3 ? v : 0;
    return face < 2 ? Tensor<T, 3>{{t, u, z}} : face < 4 ? Tensor<T, 3>{{u, t, z}} : Tensor<T, 3>{{u, v, t}};
  }

  /// Returns the lexicographic index of the cell node that lies `depth` nodes behind `face_node`.
  QUADRILLE_FUNCTION int get_cell_node(int dim, int nodes_1d, int face_node, int depth) const {
    const Tensor<int, 3> index =
        map_to_cell(dim, face_node % nodes_1d, face_node / nodes_1d, depth, nodes_1d - 1);
    return index[0] + nodes_1d * (index[1] + nodes_1d * index[2]);
  }

  /// Returns the offset of get_cell_node() in an array that is ordered by cell, component and node.
  QUADRILLE_FUNCTION std::int64_t get_dof_offset(int dim, int nodes_1d, int n_components, int component,
                                                 int face_node, int depth) const {
    const int nodes_per_component = nodes_1d * nodes_1d * (dim == 3 ? nodes_1d : 1);
    return (std::int64_t{cell} * n_components + component) * nodes_per_component +
           get_cell_node(dim, nodes_1d, face_node, depth);
  }

  /// Returns the point of the reference cell at distance `depth` from the point (a, b) of the face or
  /// subface.
  template <int dim>
  Tensor<double, dim> get_reference_point(double a, double b, double depth = 0) const {
    const bool is_subface = subface >= 0;
    return slice<0, dim>(map_to_cell(dim, is_subface ? (a + (subface & 1)) / 2 : a,
                                     is_subface ? (b + (subface >> 1)) / 2 : b, depth, 1.));
  }
};

} // namespace quadrille::detail
