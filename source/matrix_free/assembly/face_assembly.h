// The entries that terms on faces add to a matrix.
#pragma once

#include <quadrille/matrix_free/execution/face_term.h>
#include <quadrille/sparse/triplets.h>

namespace quadrille {

template <typename Number>
struct Target;

/// Both are collective. Appends the entries between the two cells at each face; those within a cell are the
/// cell's.
void append_couplings(const FaceTerm &term, Coordinates &coordinates);

template <typename Number>
void add_face_matrices(const FaceTerm &term, const MatrixTarget<Number> &target);

} // namespace quadrille
