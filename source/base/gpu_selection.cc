#include "gpu_selection.h"

#include <quadrille/base/error.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace quadrille::detail {
namespace {

constexpr std::array kokkos_selection_variables{
    "KOKKOS_DEVICE_ID",    "KOKKOS_VISIBLE_DEVICES", "KOKKOS_MAP_DEVICE_ID_BY", "KOKKOS_NUM_DEVICES",
    "KOKKOS_RAND_DEVICES", "KOKKOS_SKIP_DEVICE",     "CTEST_KOKKOS_DEVICE_TYPE"};

// The resource managers are last: under an MPI launcher, every rank of a node inherits the value that they
// gave to the launcher's daemon.
constexpr std::array local_rank_variables{
    "OMPI_COMM_WORLD_LOCAL_RANK", // Open MPI
    "MV2_COMM_WORLD_LOCAL_RANK",  // MVAPICH
    "MPI_LOCALRANKID",            // Hydra, the launcher of MPICH and Intel MPI
    "PALS_LOCAL_RANKID",          // HPE Cray PALS
    "PMI_LOCAL_RANK",             // Cray PMI
    "JSM_NAMESPACE_LOCAL_RANK",   // IBM jsrun
    "FLUX_TASK_LOCAL_ID",         // Flux
    "SLURM_LOCALID",              // Slurm
};

int parse_local_rank(const char *name, const std::string &value) {
  int local_rank = -1;
  const char *end = value.data() + value.size();
  const char *parsed_end = std::from_chars(value.data(), end, local_rank).ptr;
  require(parsed_end == end && local_rank >= 0, "the environment variable ", name, " is '", value,
          "', but a local rank is a non-negative integer. Unset it, or select a GPU with KOKKOS_DEVICE_ID.");
  return local_rank;
}

} // namespace

std::optional<int> select_gpu_index(int gpu_count, const EnvironmentLookup &get_variable) {
  const auto is_set = [&](const char *name) { return !get_variable(name).empty(); };
  if (gpu_count < 2 || std::ranges::any_of(kokkos_selection_variables, is_set))
    return std::nullopt;
  for (const char *name : local_rank_variables)
    if (is_set(name))
      return parse_local_rank(name, get_variable(name)) % gpu_count;
  return std::nullopt;
}

} // namespace quadrille::detail
