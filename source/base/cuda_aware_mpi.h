// Whether MPI may be given buffers in GPU memory.
#pragma once

#include "environment.h"

#include <optional>
#include <string_view>

namespace quadrille::detail {

/// Returns the value of QUADRILLE_CUDA_AWARE_MPI: true for ON, false for OFF, and nothing for AUTO or if it
/// is unset. Throws for any other value.
std::optional<bool> read_cuda_aware_override(const EnvironmentLookup &get_variable);

/// Whether the MPI library reports its run-time CUDA support correctly. `library_version` is the result of
/// MPI_Get_library_version(). False for a library that is not known to do so.
bool is_cuda_query_reliable(std::string_view library_version);

/// Whether the loaded MPI library has a reliable query, and reports CUDA support. MPI must be initialized.
bool is_mpi_cuda_aware();

} // namespace quadrille::detail
