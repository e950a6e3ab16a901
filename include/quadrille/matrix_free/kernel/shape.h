// The compile-time sizes of a cell kernel.
#pragma once

#include <quadrille/matrix_free/kernel/pack.h>
#include <quadrille/matrix_free/kernel/tuning.h>
#include <quadrille/matrix_free/tables.h>

#include <algorithm>

namespace quadrille::detail {

/// A slab is the part of a cell that one thread holds. It spans the last `slab_dim` directions. The other
/// `thread_dim` directions are distributed over the threads of a team, and are accessed through scratch
/// memory. `Tuned::value` is a Tuning.
template <int dim_, int degree, int points_, bool collocated_, int n_components_, typename Number_,
          typename Tuned>
struct KernelShape {
  using Number = Number_;
  using T = Pack<Number>;
  static constexpr int dim = dim_, n_components = n_components_;
  static constexpr int fields_per_component = 1; ///< Kernel components per component of the space.
  /// Whether the gradient of this field is computed, if the kernel computes gradients.
  static constexpr bool has_gradient(int /*field*/) { return true; }
  static constexpr int nodes = degree + 1, points = points_;
  static constexpr bool collocated = collocated_; ///< Whether the quadrature points are the nodes.
  static constexpr int block = n_cells_per_block(dim, nodes);

  static constexpr int slab_dim = Tuned::value.slab_dim, thread_dim = dim - slab_dim;
  static constexpr int n_slabs = power(points, thread_dim), slab_points = power(points, slab_dim);
  /// A slab consists of lines in the last direction.
  static constexpr int slab_lines = slab_points / points;

  /// Whether a team is one block of cells, and each warp holds the same plane of all of them. A thread then
  /// loops over its lines, and the derivatives in y are stored in scratch memory.
  static constexpr bool plane_per_warp = dim == 3 && slab_dim == 2 && n_components > 1;
  static constexpr bool low_register_mode = Tuned::value.low_register_mode,
                        sorts_results = Tuned::value.sorts_results;
  /// Whether the loop over the points of a line is not unrolled.
  static constexpr bool keeps_point_loop = low_register_mode && thread_dim > 0;

  /// Whether gather and scatter use BlockGather.
  static constexpr bool uses_block_gather = dim > 1 && (thread_dim == 0 || plane_per_warp) &&
                                            has_block_gather(dim, nodes, n_components);
  /// The stride between the components' DoF values in scratch memory. It shifts each to other banks.
  static constexpr int gather_component_stride =
      n_components == 1
          ? get_padded_offset(get_gather_list_capacity(dim, nodes))
          : (get_padded_offset(get_gather_list_capacity(dim, nodes)) + 15) / 16 * 16 + 16 / n_components;
  /// The additional scratch memory of a block gather. With plane_per_warp it reuses that of the cells.
  static constexpr int gather_scratch_size =
      uses_block_gather && thread_dim == 0 ? n_components * gather_component_stride : 0;

  /// Whether a cell's monomial coefficients are stored in scratch memory instead of each thread's registers.
  static constexpr bool shares_geometry =
      on_gpu &&
      (reads_vertices(nodes) ? slab_dim == 3 && n_components > 1 : thread_dim > 0 || slab_points > 16);
  static constexpr int geometry_size = shares_geometry ? dim * n_monomials(dim) : 0;

private:
  /// In values of type T: the 48 KiB of shared memory that every GPU gives a team, less Kokkos' reduction
  /// buffer.
  static constexpr int get_scratch_capacity(int cells) {
    return (48 * 1024 - 8 * (cells * n_slabs + 4)) / static_cast<int>(sizeof(T));
  }
  static constexpr int get_component_size(const BankLayout &banks) {
    const int rows = (points + banks.y_padding) * points;
    return thread_dim == 0 ? 0 : dim == 2 ? rows : (rows + banks.z_padding) * points;
  }
  static constexpr int get_cell_size(const BankLayout &banks) {
    const int size = 2 * n_components * get_component_size(banks) + geometry_size,
              n_banks = 128 / sizeof(Number);
    return on_gpu && size > 0 ? size + (banks.cell_stride + n_banks - size % n_banks) % n_banks : size;
  }
  static constexpr BankLayout banks =
      get_cell_size(Tuned::value.banks) <= get_scratch_capacity(1) ? Tuned::value.banks : BankLayout{};
  static constexpr int count_fitting_cells() {
    int cells = Tuned::value.cells;
    while (cells > 1 && cells * get_cell_size(banks) > get_scratch_capacity(cells))
      --cells;
    return cells;
  }

public:
  static constexpr int y_stride = points + banks.y_padding, z_stride = y_stride * points + banks.z_padding;
  static constexpr int component_stride = get_component_size(banks), cell_size = get_cell_size(banks);
  static constexpr int x_order = banks.x_order, y_order = banks.y_order;

  static constexpr int cells = on_gpu ? count_fitting_cells() : n_lanes<Number>;
  static constexpr int team_size = on_gpu ? cells * n_slabs : 1;
  static constexpr int scratch_size =
      on_gpu ? cells * cell_size + cells / block * gather_scratch_size : cell_size;
  static constexpr int registers = Tuned::value.registers;
  static constexpr bool fits_device =
      !on_gpu || (scratch_size <= get_scratch_capacity(cells) && team_size <= 1024);
};

} // namespace quadrille::detail
