#include "thresholds.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace solve {
namespace {

/// Returns the n-th smallest value of all ranks, counting from 1, or 0 for n = 0. Non-negative floats are
/// ordered as their bit patterns, so bisection on those is exact.
float find_nth_smallest(const std::vector<float> &sorted_values, std::int64_t n,
                        const quadrille::Communicator &communicator) {
  std::uint32_t lower = 0, upper = std::bit_cast<std::uint32_t>(std::numeric_limits<float>::max());
  while (lower < upper) {
    const std::uint32_t middle = lower + (upper - lower) / 2;
    const auto end = std::ranges::upper_bound(sorted_values, std::bit_cast<float>(middle));
    if (communicator.sum(end - sorted_values.begin()) >= n)
      upper = middle;
    else
      lower = middle + 1;
  }
  return std::bit_cast<float>(lower);
}

} // namespace

Thresholds compute_thresholds(std::vector<float> estimates, const quadrille::Communicator &communicator) {
  constexpr double tie_tolerance = 1e-5;
  std::ranges::sort(estimates);
  const std::int64_t cell_count = communicator.sum(std::ssize(estimates));
  const auto refine_count =
      std::max<std::int64_t>(1, static_cast<std::int64_t>(refine_fraction * cell_count));
  const auto coarsen_count = static_cast<std::int64_t>(coarsen_fraction * cell_count);
  return {(1 - tie_tolerance) * find_nth_smallest(estimates, cell_count - refine_count + 1, communicator),
          (1 + tie_tolerance) * find_nth_smallest(estimates, coarsen_count, communicator)};
}

} // namespace solve
