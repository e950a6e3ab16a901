// The block gather: a cooperative gather and scatter by the threads of one block of cells. Independent
// threads would access one memory sector per node. Together they move the block's distinct DoFs through
// shared memory, in ascending order of their indices.
#pragma once

#include <quadrille/matrix_free/kernel/cell.h>

namespace quadrille::detail {

/// A warp holds either the whole cells of the block, or the same plane of each cell.
template <typename Shape>
class BlockGather {
  using Number = typename Shape::Number;
  static constexpr int dim = Shape::dim, nodes = Shape::nodes, block = Shape::block, n = Shape::n_components;
  static constexpr int n_slabs = Shape::n_slabs, n_slab_nodes = power(nodes, Shape::slab_dim);
  static constexpr int n_words = (power(nodes, dim) + 1) / 2, batch = get_gather_batch_size(dim, nodes);
  /// A column is every 32nd entry of the DoF list of one component. This is the count per thread.
  static constexpr int columns = n / n_slabs;
  static_assert(n_slabs == 1 || (n_slabs == n && n_slabs == nodes && Shape::cells == block));

public:
  QUADRILLE_FUNCTION explicit BlockGather(CellContext<Shape> &cell)
      : cell_(cell),
        scratch_(cell.shared.values.data() - (n_slabs > 1 ? cell.index_in_team * Shape::cell_size : 0)) {
    const BlockGatherView &table = cell.arguments.indices.block_gather;
    const int lane = cell.index_in_team % unsigned{block}, slab = n_slabs > 1 ? cell.thread : 0;
    const std::int64_t first_list =
        std::int64_t{cell.index / block} * cell.arguments.n_components + cell.component;
    // The components of a node are usually adjacent in memory, so adjacent threads load them.
    unroll_loop<columns>([&](int r) QUADRILLE_INLINE {
      const unsigned column = lane + (slab + r) * block, c = column % n;
      starts_[r] = column / n;
      lists_[r] = table.lists + (first_list + c) * get_gather_list_capacity(dim, nodes) + starts_[r];
      shared_values_[r] = scratch_ + c * Shape::gather_component_stride;
    });
    read_indices(0);
    unroll_loop<n>([&](int c) QUADRILLE_INLINE {
      size_ = c == 0 ? load_read_only(table.sizes + first_list)
                     : std::max(size_, load_read_only(table.sizes + first_list + c));
      unroll_loop<n_slabs == 1 ? n_words : n_slab_nodes>([&](int w) QUADRILLE_INLINE {
        const unsigned node = slab + w * n_slabs;
        const unsigned *word =
            table.offsets + ((first_list + c) * n_words + (n_slabs == 1 ? w : node / 2)) * block + lane;
        offsets_[c][w] = n_slabs == 1
                             ? load_read_only(word)
                             : load_read_only(reinterpret_cast<const std::uint16_t *>(word) + node % 2);
      });
    });
  }

  QUADRILLE_FUNCTION void gather(const GhostedVectorView<const Number> &src) {
    for_each_batch([&](int first) QUADRILLE_INLINE {
      Number values[batch * columns];
      unroll_loop<batch * columns>([&](int k)
                                       QUADRILLE_INLINE { values[k] = load_read_only(&src[indices_[k]]); });
      unroll_loop<batch * columns>([&](int k) QUADRILLE_INLINE { get_list_value(first, k) = values[k]; });
    });
    synchronize();
    unroll_loop<n * n_slab_nodes>([&](int e) QUADRILLE_INLINE { get_node_value(e) = get_shared_value(e); });
    synchronize();
  }

  QUADRILLE_FUNCTION void scatter_add(const GhostedVectorView<Number> &dst) {
    cell_.barrier();
    int n_zeroed = 0;
    do
      unroll_loop<batch * columns>([&](int k) QUADRILLE_INLINE { get_list_value(n_zeroed, k) = 0; });
    while ((n_zeroed += batch * block) < size_);
    synchronize();
    unroll_loop<1 << dim>([&](int phase) QUADRILLE_INLINE {
      // The x index of a plane determines the lowest bit of the scatter phase of its nodes.
      const auto for_each_in_phase = [&](const auto &f) QUADRILLE_INLINE {
        unroll_loop<n * n_slab_nodes>([&](int e) QUADRILLE_INLINE {
          if (get_scatter_phase(dim, nodes, e % n_slab_nodes * n_slabs) ==
              (n_slabs == 1 ? phase : phase & ~1))
            f(e);
        });
      };
      if (n_slabs == 1 || int{cell_.thread == nodes - 1} == phase % 2) {
        if (phase > 0)
          for_each_in_phase([&](int e) QUADRILLE_INLINE { get_node_value(e) += get_shared_value(e); });
        for_each_in_phase([&](int e) QUADRILLE_INLINE { get_shared_value(e) = get_node_value(e); });
      }
      synchronize();
    });
    for_each_batch([&](int first) QUADRILLE_INLINE {
      Number values[batch * columns];
      unroll_loop<batch * columns>([&](int k) QUADRILLE_INLINE { values[k] = get_list_value(first, k); });
      unroll_loop<batch * columns>([&](int k) QUADRILLE_INLINE {
        if (indices_[k] != zero_index)
          atomic_add(&dst[indices_[k]], values[k]);
      });
    });
  }

private:
  QUADRILLE_FUNCTION void read_indices(int first) {
    unroll_loop<batch * columns>([&](int k) QUADRILLE_INLINE {
      indices_[k] = load_read_only(lists_[k % columns] + first + k / columns * block);
    });
  }

  // The first batch, usually the only one, does not wait for the load of the list size.
  template <typename F>
  QUADRILLE_FUNCTION void for_each_batch(const F &f) {
    f(0);
    QUADRILLE_KEEP_LOOP
    for (int first = batch * block; first < size_; first += batch * block) {
      read_indices(first);
      f(first);
    }
  }

  QUADRILLE_FUNCTION Number &get_list_value(int first, int k) const {
    return shared_values_[k % columns][get_padded_offset(first + starts_[k % columns]) +
                                       get_padded_offset(k / columns * block)];
  }
  /// `e` enumerates the thread's nodes, component by component.
  QUADRILLE_FUNCTION Number &get_shared_value(int e) const {
    const int c = e / n_slab_nodes, m = e % n_slab_nodes;
    return scratch_[c * Shape::gather_component_stride +
                    (n_slabs == 1 ? offsets_[c][m / 2] >> (m % 2 * 16) & 0xffff : offsets_[c][m])];
  }
  QUADRILLE_FUNCTION Number &get_node_value(int e) const {
    const int m = e % n_slab_nodes;
    return cell_.values
        .items[0][e / n_slab_nodes]
              [m % nodes + (m / nodes % nodes + m / (nodes * nodes) * Shape::points) * Shape::points];
  }

  QUADRILLE_FUNCTION static void synchronize() {
#ifdef __CUDA_ARCH__
    if constexpr (n_slabs == 1)
      __syncwarp();
    else
      __syncthreads();
#endif
  }

  CellContext<Shape> &cell_;
  Number *scratch_, *shared_values_[columns];
  int starts_[columns], size_, indices_[batch * columns];
  const int *lists_[columns];
  /// Offsets of the nodes in shared memory. A thread that holds a whole cell packs two per word.
  unsigned offsets_[n][n_slabs == 1 ? n_words : n_slab_nodes];
};

} // namespace quadrille::detail
