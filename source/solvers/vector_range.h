// The smallest and largest entries of vectors.
#pragma once

#include <quadrille/solvers/detail/spectrum.h>

namespace quadrille::detail {

/// Collective. The range of the nonzero entries; `lower` exceeds `upper` if there is none.
template <typename Number>
Interval compute_nonzero_range(const Vector<Number> &x);

/// Collective. Sets `scale`, on the device, to the largest magnitude in x, but at least 1e-300.
void compute_scale(const Vector<double> &x, blas::Workspace &workspace, DeviceArray<double> &scale);

} // namespace quadrille::detail
