// Probe vectors and timing, for tuning, comparisons and benchmarks.
#pragma once

#include <quadrille/base/layout.h>

#include <complex>
#include <functional>
#include <vector>

namespace quadrille::detail {

/// The locally owned entries of a vector on the host, in a type that represents all number types.
using ComplexHostVector = std::vector<std::complex<double>>;

/// Returns the locally owned entries of a pseudo-random vector that does not depend on the partition. Their
/// magnitudes lie between 1/2 and 1, and they are exact in float.
std::vector<double> make_probe_values(const Layout &layout, unsigned seed);

/// Collective. Returns the time of one call, including its device work, on the slowest rank. It is the
/// minimum over several batches.
double measure_seconds_per_call(const Communicator &communicator, const std::function<void()> &call);

} // namespace quadrille::detail
