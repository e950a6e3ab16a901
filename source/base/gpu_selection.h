// The assignment of a node's GPUs to its MPI ranks.
#pragma once

#include "environment.h"

#include <optional>

namespace quadrille::detail {

/// Returns the launcher's node-local rank modulo `gpu_count`, which is the index of this process's GPU.
/// Returns nothing, and so leaves the selection to Kokkos, if `gpu_count` is below 2, if no launcher set a
/// local rank, or if a variable of Kokkos' own device selection is set. Throws if the local rank is not a
/// non-negative integer. Makes no MPI call, since Kokkos may be initialized before MPI or on one rank only.
std::optional<int> select_gpu_index(int gpu_count, const EnvironmentLookup &get_variable);

} // namespace quadrille::detail
