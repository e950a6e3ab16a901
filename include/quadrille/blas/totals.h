/// @file
/// Return types for the functors of reduce(). The type defines how the contributions of the entries are
/// combined.
///
/// A user-defined type needs the same members: an array `part` of float, double or integers, `identity()`,
/// and a commutative `join()`.
#pragma once

#include <quadrille/base/macros.h>

#include <cmath>
#include <limits>
#include <type_traits>

namespace quadrille::blas {

/// Several sums, computed in one reduction.
/// @tparam R The type of each sum.
/// @tparam k The number of sums.
/// @ingroup vectors
template <typename R, int k>
struct Sums {
  /// The sums.
  R part[k];

  /// @return Zeros.
  static QUADRILLE_FUNCTION Sums identity() { return {}; }

  /// Combines two partial results.
  /// @param a,b The partial results.
  /// @return Their element-wise sum.
  static QUADRILLE_FUNCTION Sums join(Sums a, const Sums &b) {
    QUADRILLE_UNROLL
    for (int i = 0; i < k; ++i)
      a.part[i] += b.part[i];
    return a;
  }
};

/// A maximum that propagates NaN.
/// @tparam R A floating-point or integer type.
/// @ingroup vectors
template <typename R>
struct Largest {
  /// The maximum.
  R part[1];

  /// @return -∞, or the lowest value of an integer type.
  static QUADRILLE_FUNCTION Largest identity() { return {{lowest}}; }

  /// Combines two partial results.
  /// @param a,b The partial results.
  /// @return The larger one, or NaN if either is NaN.
  static QUADRILLE_FUNCTION Largest join(const Largest &a, const Largest &b) {
    const R x = a.part[0], y = b.part[0];
    const R larger = x > y ? x : y;
    if constexpr (std::is_integral_v<R>)
      return {{larger}};
    else
      return {{std::isnan(x) ? x : larger}};
  }

private:
  using Limits = std::numeric_limits<R>;
  static constexpr R lowest = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
};

} // namespace quadrille::blas
