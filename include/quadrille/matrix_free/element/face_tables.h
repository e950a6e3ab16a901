// The table layouts of a face kernel. It takes LaunchArguments whose cells are the faces.
#pragma once

#include <quadrille/matrix_free/tables.h>

namespace quadrille::detail {

/// Geometry and coefficients interleave the faces of a block.
inline constexpr int faces_per_block = 16;

/// A trace is the function of one side on a face. For each component and each node of the face, its parts are
/// the value and, if the physics has gradients, the outward derivative in reference coordinates. The traces
/// of a face are consecutive, inside first, and have the same node numbering. The face kernel overwrites them
/// with its results.
constexpr int n_trace_parts(bool gradients) { return gradients ? 2 : 1; }

/// Aligned, so that a GPU moves all parts in one access.
template <typename Number, int n_parts>
struct alignas(n_parts * sizeof(Number)) TraceNode {
  Number parts[n_parts];
};

/// Pointers into TraceTables. Elements are numbered by listed cell and component.
template <typename Number>
struct TraceArguments {
  const int *sides, *first_indices, *indices;
  const Number *weights;
  int n_elements, n_components, n_parts;
  bool nodes_on_faces;
};

/// How a cell's results are written to the output vector.
enum class WriteMode { store, add, add_atomically, cell_wise };

/// The launchers of the kernels between cells and traces, for one dimension and degree.
template <typename Number>
struct TraceKernels {
  void (*extract)(const TraceArguments<Number> &, GhostedVectorView<const Number> src,
                  Number *traces) = nullptr;
  void (*lift)(const TraceArguments<Number> &, GhostedVectorView<Number> dst, const Number *traces,
               WriteMode) = nullptr;
};

/// The geometry of a face starts with its handedness: the sign of the determinant of the inside's Jacobian.
/// Each side has dim tangents: the derivatives of its mapping along the face and, last, outward. A curved
/// face stores them at each point. A multilinear face stores their polynomials in the face coordinates a and
/// b: for each tangent the terms 1, a, b and ab, except those in its own direction. An affine face stores
/// constants. The sides of an affine or multilinear face have equal tangents along the face; any other face
/// is classified as curved.
constexpr int n_face_vectors(int dim, int points_1d, CellKind kind) {
  return kind == CellKind::curved   ? dim * power(points_1d, dim - 1)
         : kind == CellKind::affine ? dim
                                    : n_monomials(dim);
}

/// The index, among the vectors of a multilinear side, of one term of a tangent, or -1 if there is none.
/// `coordinates` has a bit for each face coordinate in the term. The constant terms come first.
constexpr int get_face_term_index(int dim, int tangent, int coordinates) {
  if (coordinates == 0)
    return tangent;
  if (tangent == dim - 1)
    return dim + coordinates - 1;
  // Both tangents along the face contain the cross derivative of the mapping.
  return dim == 3 && coordinates == 2 - tangent ? 6 : -1;
}

} // namespace quadrille::detail
