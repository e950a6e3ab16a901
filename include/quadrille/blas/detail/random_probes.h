// Measures properties of an operator by applying it to pseudo-random vectors.
#pragma once

#include <quadrille/blas/apply_function.h>

#include <cmath>
#include <limits>

namespace quadrille::detail {

/// Sets `x` to values between -1 and 1 that depend only on `seed` and the global index.
template <typename Number>
void fill_with_random_values(Vector<Number> &x, unsigned seed);

/// A relative error from the functions below that exceeds this bound is not caused by rounding.
template <typename Number>
inline constexpr double probe_tolerance = std::is_same_v<Number, float> ? 3e-4 : 1e-10;

/// Collective. Estimates |Aᵀ - B| / |A| in the Frobenius norm, from one application of each. It is NaN if a
/// product is not finite. `u`, `v` and `product` are work vectors.
template <typename Number>
double measure_transpose_error(const ApplyFunction<Number> &A, const ApplyFunction<Number> &B,
                               Vector<Number> &u, Vector<Number> &v, Vector<Number> &product);
/// Collective. Allocates the work vectors from `layout`.
template <typename Number>
double measure_transpose_error(const ApplyFunction<Number> &A, const ApplyFunction<Number> &B,
                               const std::shared_ptr<const Layout> &layout);

/// Collective. The relative difference between A(c (u + v)) / c and A(u) + A(v), for a large negative c. It
/// is NaN if A(u) or A(v) is not finite.
template <typename Number>
double measure_nonlinearity(const ApplyFunction<Number> &A, const std::shared_ptr<const Layout> &layout);

} // namespace quadrille::detail
