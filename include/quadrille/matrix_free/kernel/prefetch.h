// Software prefetching of the data of later cells.
#pragma once

#include <quadrille/matrix_free/kernel/cell.h>

namespace quadrille::detail {

/// Prefetches about n values into L2, from one GPU thread. It does nothing before sm_90.
template <int n, typename Number>
QUADRILLE_FUNCTION void prefetch_to_l2([[maybe_unused]] const Number *first) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile(
      "cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(reinterpret_cast<std::uintptr_t>(first) / 16 * 16),
      "n"(int{n * sizeof(Number) / 16 * 16}));
#endif
}

/// Prefetches the data of the next cells on a CPU, whose hardware prefetcher does not track so many streams.
/// It does nothing on a GPU. A wrong address costs only time.
template <typename Shape, int n_coefficients>
class Prefetcher {
  static constexpr int lanes = n_lanes<typename Shape::Number>, block = Shape::block, line_bytes = 64;

public:
  /// `geometry` points to the cell's entry in the geometry table. It has `full_length` values, of which the
  /// kernel reads `length`.
  QUADRILLE_FUNCTION Prefetcher(const CellContext<Shape> &cell, const typename Shape::Number *geometry,
                                int length, int full_length) {
    if constexpr (!on_gpu) {
      const auto &arguments = cell.arguments;
      const int lane = cell.index % block, next = cell.index + lanes;
      if (next + 2 * block >= arguments.end)
        return;
      const auto add_table = [&](const auto *table, int per_cell, int blocks_ahead) {
        add_stream(table + std::int64_t{cell.index + blocks_ahead * block} * per_cell, lanes * per_cell);
      };
      // If cells are ordered by their DoFs, the new DoFs of the next cells begin near their last corner.
      const auto get_last_corner = [&](const int *table, int per_cell, int entry) {
        return table[get_cell_offset(next, per_cell, block) + entry * block];
      };
      constexpr int n_indices = n_indices_per_component(Shape::dim, Shape::nodes);
      add_table(arguments.indices.cells, arguments.n_components * n_indices, 2);
      const int first =
          get_last_corner(arguments.indices.cells, arguments.n_components * n_indices,
                          (cell.component + 1) * n_indices - (uses_entity_indices(Shape::nodes) ? 2 : 1));
      const int count = lanes * power(Shape::nodes - 1, Shape::dim) * arguments.n_components;
      if (first >= 0 && arguments.src_access == VectorAccess::indexed && arguments.src.vector != nullptr)
        add_stream(arguments.src.vector, count, first + distance);
      if (first >= 0 && arguments.dst_access != VectorAccess::cell_wise && arguments.dst.vector != nullptr)
        add_stream(arguments.dst.vector, count, first + distance);

      add_stream(geometry - lane + full_length * block + lane * length, lanes * length);
      if constexpr (reads_vertices(Shape::nodes)) {
        constexpr int n_corners = power(2, Shape::dim);
        add_table(arguments.geometry.corners, n_corners, 4);
        add_stream(
            arguments.geometry.vertices, lanes * Shape::dim,
            std::int64_t{get_last_corner(arguments.geometry.corners, n_corners, n_corners - 1) + distance} *
                Shape::dim);
      }
      for (int c = 0; c < n_coefficients; ++c)
        if (cell.coefficients[c].kind == CoefficientKind::per_point)
          add_table(cell.coefficients[c].values, power(Shape::points, Shape::dim), 1);
    }
  }

  /// Call it once for each slab, which spreads the prefetches over time.
  QUADRILLE_FUNCTION void advance() {
    if constexpr (!on_gpu)
      for (int s = 0; s < n_streams_; ++s)
        for (int k = 0; k < streams_[s].lines && streams_[s].next < streams_[s].end;
             ++k, streams_[s].next += line_bytes)
          __builtin_prefetch(
              reinterpret_cast<const char *>(streams_[s].next)); // NOLINT(performance-no-int-to-ptr)
  }

private:
  /// The prefetch distance in entries. Without it, small cells finish within the memory latency.
  static constexpr int distance = 32;

  // Addresses are integers, since they may lie past the end of an array.
  template <typename Entry>
  QUADRILLE_FUNCTION void add_stream(const Entry *array, int count, std::int64_t first = 0) {
    const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(array) + first * sizeof(Entry);
    const int bytes = count * sizeof(Entry);
    if constexpr (power(Shape::nodes, Shape::dim) <= 8) {
      for (int k = 0; k < bytes; k += line_bytes)
        __builtin_prefetch(reinterpret_cast<const char *>(start + k)); // NOLINT(performance-no-int-to-ptr)
    } else {
      streams_[n_streams_++] = {start, start + bytes, (bytes / line_bytes + Shape::n_slabs) / Shape::n_slabs};
    }
  }

  struct Stream {
    std::uintptr_t next, end;
    int lines; ///< Cache lines per slab.
  } streams_[on_gpu ? 1 : 6 + n_coefficients];
  int n_streams_ = 0;
};

} // namespace quadrille::detail
