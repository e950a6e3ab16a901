/// @file
/// The scratch memory of a cell, for cell functors.
#pragma once

#include <quadrille/base/detail/team.h>

namespace quadrille {

/// An unmanaged view of a team's scratch memory, which is shared memory on a GPU.
/// @tparam T The number type.
/// @ingroup pointwise
template <typename T>
using ScratchView = Kokkos::View<T *, ExecutionSpace::scratch_memory_space, Kokkos::MemoryUnmanaged>;

/// A Kokkos team, and one cell's part of its scratch memory.
/// @tparam T The number type.
/// @ingroup pointwise
template <typename T>
struct SharedData {
  /// The team that processes the cell.
  const detail::TeamHandle &team;
  /// The values that threads exchange. If y is distributed over threads, also the derivatives in y.
  ScratchView<T> values;
  /// The derivatives in x. Derivatives in the directions that one thread holds stay in its registers.
  ScratchView<T> gradients;
};

} // namespace quadrille
