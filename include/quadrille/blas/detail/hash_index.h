// The generator of all pseudo-random vectors.
#pragma once

#include <quadrille/base/macros.h>

#include <cstdint>

namespace quadrille::detail {

/// Returns 64 pseudo-random bits for a global index, so that a vector does not depend on its partition.
QUADRILLE_FUNCTION std::uint64_t hash_index(std::int64_t index, std::uint64_t seed) {
  std::uint64_t bits = index + (seed << 40);
  for (int round = 0; round < 3; ++round) {
    bits *= 0x9e3779b97f4a7c15U;
    bits ^= bits >> 32;
  }
  return bits;
}

} // namespace quadrille::detail
