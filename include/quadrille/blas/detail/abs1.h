// The magnitude that BLAS and LAPACK use for sums and pivots.
#pragma once

#include <quadrille/base/macros.h>

#include <cmath>
#include <type_traits>

namespace quadrille::detail {

/// Returns |re x| + |im x|, computed in the type `Result`. Unlike the modulus, it needs no square root.
template <typename Result, typename Number>
QUADRILLE_FUNCTION Result abs1(const Number &x) {
  if constexpr (std::is_floating_point_v<Number>)
    return std::fabs(x);
  else
    return abs1<Result>(x.real()) + abs1<Result>(x.imag());
}

} // namespace quadrille::detail
