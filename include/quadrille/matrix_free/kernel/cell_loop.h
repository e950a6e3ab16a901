// Launches a cell kernel.
#pragma once

#include <quadrille/matrix_free/kernel/cell.h>

namespace quadrille::detail {

/// Constructs a CellContext for each thread of a team, and calls functor(cell).
template <typename Shape, typename Functor>
struct CellLoop {
  using Number = typename Shape::Number;
  using T = typename Shape::T;
  using TeamScratch = Scratch<T, Shape::scratch_size>;

  typename CellContext<Shape>::CellMatrices matrices;
  KernelArguments<Number> arguments;
  int n_cells;
  CoefficientTable<Number> coefficients[Functor::n_coefficients > 0 ? Functor::n_coefficients : 1];
  Functor functor;

  QUADRILLE_FUNCTION void operator()(const TeamHandle &team) const {
    // The passes over the same cells are consecutive teams, so that later passes find the data in cache.
    const int batch = arguments.n_passes == 1 ? team.league_rank() : team.league_rank() / arguments.n_passes;
    const int pass = team.league_rank() - batch * arguments.n_passes;
    const unsigned rank = team.team_rank();
    const int index_in_team = !on_gpu                 ? 0
                              : Shape::plane_per_warp ? rank % Shape::cells
                                                      : rank / Shape::n_slabs;

    T *scratch = TeamScratch::allocate(team);
    constexpr int size = Shape::thread_dim > 0 ? Shape::n_components * Shape::component_stride : 0;
    T *cell_scratch = scratch + index_in_team * Shape::cell_size;
    T *gather_scratch =
        scratch + Shape::cells * Shape::cell_size + index_in_team / Shape::block * Shape::gather_scratch_size;
    CellContext<Shape> cell(arguments, matrices, coefficients,
                            {team,
                             Shape::gather_scratch_size > 0
                                 ? ScratchView<T>(gather_scratch, int{Shape::gather_scratch_size})
                                 : ScratchView<T>(cell_scratch, size),
                             ScratchView<T>(cell_scratch + size, size)});
    cell.index_in_team = index_in_team;
    cell.component = arguments.first_component + pass * CellContext<Shape>::components_per_pass;
    cell.thread =
        Shape::plane_per_warp ? rank / Shape::cells : team.team_rank() - index_in_team * Shape::n_slabs;

#ifdef __CUDA_ARCH__
    const int position = batch * Shape::cells + index_in_team;
    cell.active = position < n_cells;
    cell.position = cell.active ? position : n_cells - 1;
    cell.index = arguments.listed != nullptr ? load_read_only(arguments.listed + cell.position)
                                             : arguments.begin + cell.position;
    if (Shape::thread_dim > 0 || cell.active)
      functor(cell);
    exit_thread(team);
#elif !QUADRILLE_GPU
    const int first =
        arguments.listed != nullptr ? arguments.listed[batch] : arguments.begin + batch * arguments.group;
    for (int offset = 0; offset < arguments.group && first + offset < arguments.end; offset += Shape::cells) {
      cell.index = first + offset;
      cell.position = batch * arguments.group + offset;
      functor(cell);
    }
#endif
  }
};

/// Launches functor(cell) on the cells of `arguments`, asynchronously. Functor::n_coefficients is the number
/// of coefficient tables that it reads.
template <typename Shape, typename Functor>
void for_each_cell(const char *label, const LaunchArguments<typename Shape::Number> &arguments,
                   const Functor &functor) {
  using Loop = CellLoop<Shape, Functor>;
  Loop loop{{},
            arguments,
            arguments.listed != nullptr ? arguments.n_listed * arguments.group
                                        : arguments.end - arguments.begin,
            {},
            functor};
  std::copy_n(arguments.coefficients, Functor::n_coefficients, loop.coefficients);
  const int cells_per_team = on_gpu ? Shape::cells : arguments.group,
            n_batches = (loop.n_cells + cells_per_team - 1) / cells_per_team;
  // Components of different degrees have different basis matrices, so each needs its own launch.
  const int n_launches = arguments.packed_stride == 0 ? 1 : arguments.n_passes;
  loop.arguments.n_passes /= n_launches;
  for (int k = 0; k < n_launches && n_batches > 0;
       ++k, loop.arguments.first_component += CellContext<Shape>::components_per_pass) {
    loop.matrices = loop.matrices.unpack(arguments.basis_packed +
                                             loop.arguments.first_component * arguments.packed_stride,
                                         arguments.packed_stride);
    for_each_team<Shape::team_size, typename Loop::TeamScratch, Shape::registers>(
        label, n_batches * loop.arguments.n_passes, loop);
  }
}

} // namespace quadrille::detail
