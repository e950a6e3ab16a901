// The information that compare() gets from an operator's space.
#pragma once

#include <quadrille/matrix_free/space/cell_space.h>

namespace quadrille {

namespace detail {
struct HostOperator;
}
template <typename Number>
class Operator;

/// Sets the constrained DoFs of `host_operator`, and its map from a row to a cell and a position.
void annotate(const detail::CellSpace &space, detail::HostOperator &host_operator);

template <typename Number>
void annotate(const Operator<Number> &A, detail::HostOperator &host_operator) {
  annotate(*A.get_space(), host_operator);
}

} // namespace quadrille
