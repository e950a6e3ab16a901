// The table of one scalar coefficient.
#pragma once

#include <quadrille/matrix_free/coefficient_kind.h>

namespace quadrille::detail {

/// The maximum number of scalar coefficients of a physics. A vector counts as dim, and a matrix as dim².
inline constexpr int max_coefficients = 48;

template <typename Number>
struct CoefficientTable {
  CoefficientKind kind = CoefficientKind::constant;
  Number constant = 0;
  Number *values = nullptr;
};

} // namespace quadrille::detail
