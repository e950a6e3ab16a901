// Gathers the nodal values of a cell from a vector, and scatters them back.
#pragma once

#include <quadrille/matrix_free/kernel/block_gather.h>

#include <atomic>

namespace quadrille::detail {

/// The DoF indices, for each lane, of the line of nodes at (i, j) that runs in the last direction.
template <typename Shape>
struct LineIndices {
  static constexpr int dim = Shape::dim, nodes = Shape::nodes, block = Shape::block;
  static constexpr int lanes = n_lanes<typename Shape::Number>, layer = power(nodes, dim - 1);
  using Indices = IndexPack<typename Shape::Number>;
  using Line = int[nodes * lanes];

  /// Whether the indices are read directly from the table, and the stride between those of consecutive nodes.
  static constexpr bool reads_table_directly = !on_gpu && !uses_entity_indices(nodes);
  static constexpr int step = reads_table_directly ? layer * block : lanes;

  /// Returns the indices of the line. It may store them in `buffer`.
  QUADRILLE_FUNCTION static const int *get_indices(const CellContext<Shape> &cell, int c, int i, int j,
                                                   int *buffer) {
    constexpr int length = n_indices_per_component(dim, nodes);
    const int *table = cell.arguments.indices.cells +
                       get_cell_offset(cell.index, cell.arguments.n_components * length, block) +
                       (cell.component + c) * length * block;
    if constexpr (reads_table_directly)
      return table + (i + j * nodes) * block;
    else if constexpr (uses_entity_indices(nodes))
      expand_entities(table, cell.arguments.indices.irregular, i, j, buffer);
    else
      unroll_loop<nodes>([&](int k) QUADRILLE_INLINE {
        buffer[k] = load_read_only(table + (i + j * nodes + k * layer) * block);
      });
    return buffer;
  }

  /// Calls f(entry, DoF index, node index in the line, lane) for the result of get_indices().
  template <typename Number, typename F>
  QUADRILLE_FUNCTION static void for_each_entry(const GhostedVectorView<Number> &entries,
                                                const int *line_indices, const F &f) {
    if constexpr (!on_gpu) {
      // Selecting the vector or the ghost and constraint buffer would triple a CPU's work per entry.
      Indices any{};
      unroll_loop<nodes>([&](int k) QUADRILLE_INLINE { any |= load_indices(line_indices + k * step); });
      if (__builtin_expect(reduce_bitwise_or(any) >= 0, 1))
        return unroll_on_gpu<nodes, (nodes <= 2)>([&](int k) QUADRILLE_INLINE {
          if constexpr (nodes > 2)
            std::atomic_signal_fence(std::memory_order_seq_cst); // Prevents slow vectorization over nodes.
          unroll_loop<lanes>(
              [&](int l) QUADRILLE_INLINE { f(entries.vector[line_indices[k * step + l]], 0, k, l); });
        });
    }
    unroll_on_gpu<nodes>([&](int k) QUADRILLE_INLINE {
      unroll_on_gpu<lanes>([&](int l) QUADRILLE_INLINE {
        f(entries[line_indices[k * step + l]], line_indices[k * step + l], k, l);
      });
    });
  }

  QUADRILLE_FUNCTION static std::int64_t get_cell_wise_offset(const CellContext<Shape> &cell, int c, int i,
                                                              int j, int k, bool repeated = false) {
    return get_cell_offset(repeated ? cell.position % block : cell.position,
                           cell.arguments.n_components * layer * nodes, block) +
           (((cell.component + c) * nodes + k) * layer + i + j * nodes) * block;
  }

private:
  QUADRILLE_FUNCTION static Indices load_indices(const int *address) {
    Indices indices;
    if constexpr (on_gpu)
      indices = load_read_only(address);
    else
      std::memcpy(&indices, address, sizeof(indices));
    return indices;
  }

  QUADRILLE_FUNCTION static void store_indices(int *line_indices, int k, const Indices &indices) {
    if constexpr (on_gpu)
      line_indices[k] = indices;
    else
      std::memcpy(line_indices + k * lanes, &indices, sizeof(indices));
  }

  // A line crosses three entities: one at each end, and one between them.
  QUADRILLE_FUNCTION static void expand_entities(const int *table, const int *irregular, int i, int j,
                                                 int *line_indices) {
    const auto side = [](int t) QUADRILLE_INLINE { return t == 0 ? 0 : t == nodes - 1 ? 2 : 1; };
    int flags[3 * lanes];
    Indices any{};
    unroll_loop<3>([&](int e) QUADRILLE_INLINE {
      Indices first, bytes;
      load_pair(table + 2 * (side(i) + 3 * side(j) + e * power(3, dim - 1)) * block, first, bytes);
      store_indices(flags, e, bytes);
      any |= bytes;
      first += (i - 1) * get_entity_stride(bytes, 0);
      if constexpr (dim == 3)
        first += (j - 1) * get_entity_stride(bytes, 1);
      if (e == 1)
        unroll_loop<nodes - 2>([&](int k) QUADRILLE_INLINE {
          store_indices(line_indices, k + 1, first + k * get_entity_stride(bytes, dim - 1));
        });
      else
        store_indices(line_indices, e == 0 ? 0 : nodes - 1, first);
    });
    if (__builtin_expect((on_gpu || irregular != nullptr) && (reduce_bitwise_or(any) & irregular_flag) != 0,
                         0))
      unroll_on_gpu<nodes>([&](int k) QUADRILLE_INLINE {
        for (int l = 0; l < lanes; ++l)
          if ((flags[side(k) * lanes + l] & irregular_flag) != 0)
            line_indices[k * lanes + l] = load_read_only(irregular + line_indices[k * lanes + l]);
      });
  }

  /// The bitwise OR over all lanes.
  QUADRILLE_FUNCTION static int reduce_bitwise_or(const Indices &indices) {
    int lane_values[lanes], any = 0;
    store_indices(lane_values, 0, indices);
    for (int l = 0; l < lanes; ++l)
      any |= lane_values[l];
    return any;
  }

  QUADRILLE_FUNCTION static void load_pair(const int *address, Indices &first, Indices &second) {
    if constexpr (block == 1) {
      const std::int64_t both = load_read_only(reinterpret_cast<const std::int64_t *>(address));
      first = static_cast<int>(both);
      second = static_cast<int>(both >> 32);
    } else {
      first = load_indices(address);
      second = load_indices(address + block);
    }
  }
};

/// Calls f(values, c, i, j, line) for each line of nodes. `values` points to the line in the slab, with the
/// stride Shape::slab_lines. `line` enumerates the lines of nodes of this thread.
template <typename Shape, typename F>
QUADRILLE_FUNCTION void for_each_node_line(CellContext<Shape> &cell, const F &f) {
  constexpr int nodes = Shape::nodes, lines = power(nodes, Shape::slab_dim - 1);
  cell.for_each_component([&](const Slab &slab, int c) QUADRILLE_INLINE {
    if (cell.has_nodes(slab))
      unroll_on_gpu<lines>([&](int n) QUADRILLE_INLINE {
        const int line = n % nodes + n / nodes * Shape::points;
        f(&cell.values[slab][c][line], c, cell.get_coordinate(slab, line, 0),
          Shape::dim == 3 ? cell.get_coordinate(slab, line, 1) : 0,
          ((on_gpu ? 0 : slab.i + slab.j * nodes) * Shape::n_components + c) * lines + n);
      });
  });
}

/// Loads the nodal values of the input vector into the slabs. A cell-wise input requires a cell-wise output.
/// It calls start_other_loads() once: where their latency best overlaps with that of the gather, or else
/// after its last use of the cells' scratch memory. With `is_aliased`, the kernel may overwrite the gathered
/// entries.
template <bool is_aliased = false, typename Shape, typename F>
QUADRILLE_FUNCTION void gather(CellContext<Shape> &cell, const F &start_other_loads) {
  static_assert(!is_aliased || !Shape::uses_block_gather);
  using Number = typename Shape::Number;
  using Indices = LineIndices<Shape>;
  constexpr int nodes = Shape::nodes, stride = Shape::slab_lines;
  const GhostedVectorView<const Number> src = cell.arguments.src;
  const bool repeated = cell.arguments.src_access == VectorAccess::repeated;
  const bool cell_wise = repeated || cell.arguments.src_access == VectorAccess::cell_wise;
  if (CellContext<Shape>::keeps_indices && !cell_wise)
    for_each_node_line(cell, [&](auto * /*values*/, int c, int i, int j, int line) QUADRILLE_INLINE {
      Indices::get_indices(cell, c, i, j, cell.indices[line]);
    });
  if constexpr (!Shape::plane_per_warp)
    start_other_loads();
  if (cell_wise)
    for_each_node_line(cell, [&](auto *values, int c, int i, int j, int /*line*/) QUADRILLE_INLINE {
      unroll_on_gpu<nodes>([&](int k) QUADRILLE_INLINE {
        values[k * stride] =
            load_pack<is_aliased>(src.vector + Indices::get_cell_wise_offset(cell, c, i, j, k, repeated));
      });
    });
  else if constexpr (Shape::uses_block_gather)
    BlockGather<Shape>(cell).gather(src);
  else
    for_each_node_line(cell, [&](auto *values, int c, int i, int j, int line) QUADRILLE_INLINE {
      typename Indices::Line buffer;
      const int *line_indices = CellContext<Shape>::keeps_indices
                                    ? cell.indices[line]
                                    : Indices::get_indices(cell, c, i, j, buffer);
      Indices::for_each_entry(src, line_indices,
                              [&](const Number &entry, int /*index*/, int k, int l) QUADRILLE_INLINE {
                                get_lanes<Number>(values[k * stride])[l] = load_scalar<is_aliased>(&entry);
                              });
    });
  if constexpr (Shape::plane_per_warp)
    start_other_loads();
}

/// A predicated atomic addition on a GPU. With a branch instead, the compiler would compute each address only
/// just before its use.
template <typename Number>
QUADRILLE_FUNCTION void add_unless_zero_index([[maybe_unused]] const GhostedVectorView<Number> &dst,
                                              [[maybe_unused]] int index, [[maybe_unused]] Number x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Number, double>)
    asm volatile("{.reg .pred p; setp.ne.s32 p, %2, %3; @p red.global.add.f64 [%0], %1;}" ::"l"(&dst[index]),
                 "d"(x), "r"(index), "n"(zero_index)
                 : "memory");
  else
    asm volatile("{.reg .pred p; setp.ne.s32 p, %2, %3; @p red.global.add.f32 [%0], %1;}" ::"l"(&dst[index]),
                 "f"(x), "r"(index), "n"(zero_index)
                 : "memory");
#endif
}

/// The offset of a node in an ordering of a cell in which all components of each vertex, edge, face and
/// interior are contiguous.
template <int nodes, int n_components>
QUADRILLE_FUNCTION int get_entity_order_offset(int c, int i, int j, int k) {
  const auto start = [](int t) QUADRILLE_INLINE { return t == 0 || t == nodes - 1 ? t : 1; };
  const auto extent = [](int t) QUADRILLE_INLINE { return t == 0 || t == nodes - 1 ? 1 : nodes - 2; };
  const int before = start(j) * nodes + extent(j) * start(i), area = extent(i) * extent(j);
  return n_components * start(k) * nodes * nodes + extent(k) * (n_components * before + c * area) + i -
         start(i) + extent(i) * (j - start(j)) + area * (k - start(k));
}

/// An indexed scatter in which adjacent threads add to the DoFs of one entity. Those are contiguous in
/// memory, and the cost in L2 is proportional to the number of sectors that an instruction accesses.
template <bool is_cached, typename Shape>
QUADRILLE_FUNCTION void scatter_by_entity(CellContext<Shape> &cell) {
  using Number = typename Shape::Number;
  constexpr int nodes = Shape::nodes, n = Shape::n_components, length = n * power(nodes, 3),
                count = n * nodes;
  static_assert(Shape::n_slabs == nodes * nodes && !stores_interior(nodes));
  Number *sorted = cell.shared.values.data() - cell.index_in_team * Shape::cell_size;
  int *sorted_indices = reinterpret_cast<int *>(sorted + Shape::cells * length);
  cell.barrier();
  for_each_node_line(cell, [&](auto *values, int c, int i, int j, int line) QUADRILLE_INLINE {
    int buffer[nodes];
    const int *line_indices =
        is_cached ? cell.indices[line] : LineIndices<Shape>::get_indices(cell, c, i, j, buffer);
    unroll_loop<nodes>([&](int k) QUADRILLE_INLINE {
      const int offset = cell.index_in_team * length + get_entity_order_offset<nodes, n>(c, i, j, k);
      sorted[offset] = values[k];
      sorted_indices[offset] = cell.active ? line_indices[k] : zero_index;
    });
  });
  cell.barrier();
  const GhostedVectorView<Number> dst = cell.arguments.dst;
  Number values[count];
  int indices[count];
  unroll_loop<count>([&](int m) QUADRILLE_INLINE {
    const int offset = cell.shared.team.team_rank() + m * Shape::team_size;
    values[m] = sorted[offset];
    indices[m] = sorted_indices[offset];
  });
  unroll_loop<count>([&](int m) QUADRILLE_INLINE { add_unless_zero_index(dst, indices[m], values[m]); });
}

/// Adds the nodal values of the slabs to the output vector. `gathered` means that gather() has been called.
template <bool gathered, typename Shape>
QUADRILLE_FUNCTION void scatter_add(CellContext<Shape> &cell) {
  using Number = typename Shape::Number;
  using Indices = LineIndices<Shape>;
  constexpr int nodes = Shape::nodes, stride = Shape::slab_lines;
  const GhostedVectorView<Number> dst = cell.arguments.dst;
  constexpr bool is_cached = gathered && CellContext<Shape>::keeps_indices;
  if constexpr (Shape::sorts_results)
    if (cell.arguments.dst_access != VectorAccess::cell_wise)
      return scatter_by_entity<is_cached>(cell);
  if (!cell.active)
    return;
  if (cell.arguments.dst_access == VectorAccess::cell_wise)
    return for_each_node_line(cell, [&](auto *values, int c, int i, int j, int /*line*/) QUADRILLE_INLINE {
      unroll_on_gpu<nodes>([&](int k) QUADRILLE_INLINE {
        for (int l = 0; l < Indices::lanes; ++l)
          dst.vector[Indices::get_cell_wise_offset(cell, c, i, j, k) + l] =
              get_lanes<Number>(values[k * stride])[l];
      });
    });

  [[maybe_unused]] const bool may_store =
      stores_interior(nodes) && cell.arguments.dst_access == VectorAccess::indexed_to_zero;
  [[maybe_unused]] const auto is_interior = [](int t) QUADRILLE_INLINE { return t > 0 && t < nodes - 1; };
  if constexpr (Shape::uses_block_gather)
    BlockGather<Shape>(cell).scatter_add(dst);
  else
    for_each_node_line(cell, [&](auto *values, int c, int i, int j, int line) QUADRILLE_INLINE {
      typename Indices::Line buffer;
      const int *line_indices = is_cached ? cell.indices[line] : Indices::get_indices(cell, c, i, j, buffer);
      [[maybe_unused]] const bool stores = may_store && is_interior(i) && (Shape::dim == 2 || is_interior(j));
      Indices::for_each_entry(dst, line_indices,
                              [&](Number &entry, int index, int k, int l) QUADRILLE_INLINE {
                                const Number value = get_lanes<Number>(values[k * stride])[l];
                                if constexpr (!on_gpu) {
                                  // Concurrent threads process groups of cells that share no entry except
                                  // zero_index.
                                  if (runs_on_one_thread || index != zero_index)
                                    entry += value;
                                } else if (stores && is_interior(k)) {
                                  entry = value;
                                } else if (index != zero_index) {
                                  atomic_add(&entry, value);
                                }
                              });
    });
}

} // namespace quadrille::detail
