// Kernels that run on teams of threads with shared memory. On a CPU a team is one thread. For device sources.
#pragma once

#include <quadrille/base/kokkos.h>
#include <quadrille/base/launch_bounds.h>

namespace quadrille::detail {

using TeamHandle = Kokkos::TeamPolicy<ExecutionSpace>::member_type;

/// Returns how many teams can be resident on a multiprocessor if each thread uses `register_count` registers.
constexpr int get_resident_team_count(int team_size, int register_count, int scratch_bytes) {
  const int thread_count = (team_size + 31) / 32 * 32;
  // An upper bound on the shared memory that Kokkos adds for team reductions and alignment.
  const int kokkos_bytes = 8 * thread_count + 128;
  return clamp_resident_blocks(65536 / register_count / thread_count, thread_count,
                               scratch_bytes + kokkos_bytes);
}

/// A team's scratch array of `size` entries, which is in shared memory on a GPU.
template <typename T = char, int size = 0>
struct Scratch {
  static constexpr int byte_count = size * sizeof(T);
  static constexpr int padded_byte_count = size > 0 ? byte_count + std::max<int>(alignof(T), 8) : 0;

  /// Returns the array, or null if `size` is 0. Each thread may call this once.
  QUADRILLE_FUNCTION static T *allocate([[maybe_unused]] const TeamHandle &team) {
    T *entries = nullptr;
    if constexpr (size > 0) {
      entries = static_cast<T *>(team.team_shmem().get_shmem_aligned(int{byte_count}, alignof(T)));
#ifdef __CUDA_ARCH__
      __builtin_assume(entries != nullptr);
      __builtin_assume(__isShared(entries));
#endif
    }
    return entries;
  }
};

/// Calls functor(team) for each of `team_count` teams, and does not wait. `ScratchType` is a Scratch, and
/// `register_count` the number of registers for each thread that the launch bound allows.
template <int team_size, typename ScratchType = Scratch<>, int register_count = 64, typename Functor>
void for_each_team(const char *label, std::int64_t team_count, const Functor &functor) {
  if (team_count == 0)
    return;
  constexpr int resident_count = get_resident_team_count(team_size, register_count, ScratchType::byte_count);
  using Bounds =
      std::conditional_t<on_gpu, Kokkos::LaunchBounds<team_size, resident_count>, Kokkos::LaunchBounds<>>;
  Kokkos::TeamPolicy<ExecutionSpace, Bounds> policy(static_cast<int>(team_count), on_gpu ? team_size : 1);
  if (ScratchType::byte_count > 0)
    policy.set_scratch_size(0, Kokkos::PerTeam(ScratchType::padded_byte_count));
  launch_kernel(label, policy, functor);
}

/// Terminates a GPU thread at the end of a team's functor, to save registers: see exit_grid_stride_loop().
QUADRILLE_FUNCTION void exit_thread([[maybe_unused]] const TeamHandle &team) {
#ifdef __CUDA_ARCH__
  exit_grid_stride_loop(gridDim.x >= static_cast<unsigned>(team.league_size()));
#endif
}

/// Calls function(i) for each i in [0, count), distributed over the threads of a team.
template <int team_size, typename Function>
QUADRILLE_FUNCTION void for_each_team_index(const TeamHandle &team, int count, const Function &function) {
  for (int i = on_gpu ? team.team_rank() : 0; i < count; i += on_gpu ? team_size : 1)
    function(i);
}

/// Waits until all threads of the team have reached this call.
QUADRILLE_FUNCTION void synchronize_team([[maybe_unused]] const TeamHandle &team) {
  if constexpr (on_gpu)
    team.team_barrier();
}

/// Returns the sum of get_term(i) over i in [0, count) to every thread of the team.
template <typename GetTerm>
QUADRILLE_FUNCTION double compute_team_sum(const TeamHandle &team, int count, const GetTerm &get_term) {
  double total = 0;
  Kokkos::parallel_reduce(
      Kokkos::TeamThreadRange(team, count), [&](int i, double &sum) { sum += get_term(i); }, total);
  return total;
}

} // namespace quadrille::detail
