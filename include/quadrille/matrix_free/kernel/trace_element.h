// One component of a cell and its traces, for the trace kernels. On a GPU a thread processes one line of
// nodes in each direction, and accesses global memory for each value. A CPU processes a SIMD pack of whole
// elements in local copies.
#pragma once

#include <quadrille/matrix_free/element/face_side.h>
#include <quadrille/matrix_free/element/face_tables.h>
#include <quadrille/matrix_free/kernel/lanes.h>

namespace quadrille::detail {

template <typename Number, int dim, int nodes>
class TraceElement {
public:
  using T = Pack<Number>;
  static constexpr int layer = power(nodes, dim - 1), size = layer * nodes, lanes = n_lanes<Number>;
  static std::int64_t n_threads(std::int64_t n_elements) {
    return on_gpu ? n_elements * layer : (n_elements + lanes - 1) / lanes;
  }

  QUADRILLE_FUNCTION TraceElement(const TraceArguments<Number> &arguments, std::int64_t thread)
      : arguments_(arguments), line_(static_cast<int>(thread % layer)) {
    const auto first = static_cast<int>(on_gpu ? thread / layer : thread * lanes);
    n_active = std::clamp(arguments.n_elements - first, 0, int{lanes});
    unroll_loop<lanes>([&](int l) QUADRILLE_INLINE {
      element_indices[l] = l < n_active ? first + l : arguments.n_elements - 1;
      cells_[l] =
          arguments.n_components == 1 ? element_indices[l] : element_indices[l] / arguments.n_components;
      components_[l] = static_cast<int>(element_indices[l] - cells_[l] * arguments.n_components);
    });
    if constexpr (!on_gpu)
      for (int k = 0; k < 2 * nodes; ++k)
        weights_[k] = read_weight(k);
  }

  /// Calls f(u, v) for each line of this thread, where u and v are its indices in the other two directions.
  template <typename F>
  QUADRILLE_FUNCTION void for_each_line(const F &f) const {
    if constexpr (on_gpu)
      f(line_ % nodes, line_ / nodes);
    else
      unroll_on_gpu<layer / nodes>(
          [&](int v) QUADRILLE_INLINE { unroll_on_gpu<nodes>([&](int u) QUADRILLE_INLINE { f(u, v); }); });
  }

  /// The lexicographic index of node t of the line (u, v) in `direction`.
  static constexpr int get_node_index(int direction, int u, int v, int t) {
    return direction == 0   ? t + nodes * (u + nodes * v)
           : direction == 1 ? u + nodes * (t + nodes * v)
                            : u + nodes * (v + nodes * t);
  }

  QUADRILLE_FUNCTION T get_weight(int part, int depth) const {
    return on_gpu ? read_weight(part * nodes + depth) : weights_[part * nodes + depth];
  }

  /// Whether a lane's DoF indices are consecutive from get_first_index(), and all nonnegative.
  QUADRILLE_FUNCTION bool is_contiguous() const { return arguments_.first_indices != nullptr; }
  QUADRILLE_FUNCTION int get_first_index(int lane) const {
    return load_read_only(arguments_.first_indices + element_indices[lane]);
  }
  QUADRILLE_FUNCTION int get_dof_index(int lane, int n) const {
    return is_contiguous()
               ? get_first_index(lane) + n
               : load_read_only(arguments_.indices + std::int64_t{element_indices[lane]} * size + n);
  }

  /// The trace on one face, in the cell's own orientation. Entry is Number, or const Number.
  template <typename Entry>
  class Trace {
  public:
    QUADRILLE_FUNCTION Trace(const TraceElement &element, int face, Entry *traces)
        : n_parts_(element.arguments_.n_parts) {
      unroll_loop<lanes>([&](int l) QUADRILLE_INLINE {
        words_[l] =
            load_read_only(element.arguments_.sides + std::int64_t{element.cells_[l]} * 2 * dim + face);
        exists |= words_[l] >= 0;
        slots_[l] =
            traces + (std::int64_t{words_[l] < 0 ? 0 : words_[l] >> 3} * element.arguments_.n_components +
                      element.components_[l]) *
                         n_parts_ * layer;
      });
    }

    /// The trace node at the end of the line (u, v). n_parts must equal that of the arguments.
    template <int n_parts>
    QUADRILLE_FUNCTION auto &get_node(int u, int v) {
      using Node =
          std::conditional_t<std::is_const_v<Entry>, const TraceNode<T, n_parts>, TraceNode<T, n_parts>>;
      if constexpr (on_gpu)
        return reinterpret_cast<Node *>(slots_[0])[get_index_in_slot(words_[0], u, v)];
      else
        return reinterpret_cast<Node *>(copies_)[u + v * nodes];
    }

    /// Call load() before the first get_node() and store() after the last. A lane without a trace reads
    /// zeros.
    QUADRILLE_FUNCTION void load() {
#if !QUADRILLE_GPU
      Number reoriented[lanes][2 * layer];
      const Number *arrays[lanes];
      for (int l = 0; l < lanes; ++l) {
        arrays[l] = has_standard_orientation(l) ? slots_[l] : reoriented[l];
        if (words_[l] < 0)
          std::fill_n(reoriented[l], 2 * layer, 0);
        for_each_reoriented_entry(l, [&](int in_cell, int in_slot)
                                         QUADRILLE_INLINE { reoriented[l][in_cell] = slots_[l][in_slot]; });
      }
      for (int first = 0; first < n_parts_ * layer; first += layer)
        read_lanes<layer, Number>([&](int l) QUADRILLE_INLINE { return arrays[l] + first; },
                                  [&](int k) QUADRILLE_INLINE -> T & { return copies_[first + k]; });
#endif
    }
    QUADRILLE_FUNCTION void store() {
#if !QUADRILLE_GPU
      Number reoriented[lanes][2 * layer], *arrays[lanes];
      for (int l = 0; l < lanes; ++l)
        arrays[l] = has_standard_orientation(l) ? slots_[l] : reoriented[l];
      for (int first = 0; first < n_parts_ * layer && exists; first += layer)
        write_lanes<layer, Number>([&](int l) QUADRILLE_INLINE { return arrays[l] + first; },
                                   [&](int k) QUADRILLE_INLINE -> T & { return copies_[first + k]; });
      for (int l = 0; l < lanes; ++l)
        for_each_reoriented_entry(l, [&](int in_cell, int in_slot)
                                         QUADRILLE_INLINE { slots_[l][in_slot] = reoriented[l][in_cell]; });
#endif
    }

    bool exists = false; ///< Whether any lane has a trace on this face.

  private:
    QUADRILLE_FUNCTION bool has_standard_orientation(int lane) const { return (words_[lane] & 7) == 0; }
    template <typename F>
    QUADRILLE_FUNCTION void for_each_reoriented_entry(int lane, const F &f) const {
      if (words_[lane] >= 0 && !has_standard_orientation(lane))
        unroll_on_gpu<layer>([&](int k) QUADRILLE_INLINE {
          unroll_on_gpu<2>([&](int part) QUADRILLE_INLINE {
            if (part < n_parts_)
              f(k * n_parts_ + part, get_index_in_slot(words_[lane], k % nodes, k / nodes) * n_parts_ + part);
          });
        });
    }
    QUADRILLE_FUNCTION static int get_index_in_slot(int word, int u, int v) {
      const int a_step = (word & mirrors_a) != 0 ? -1 : 1, b_step = (word & mirrors_b) != 0 ? -nodes : nodes;
      const bool exchanged = (word & swaps_a_b) != 0;
      return (a_step < 0 ? nodes - 1 : 0) + (b_step < 0 ? layer - nodes : 0) +
             u * (exchanged ? b_step : a_step) + v * (exchanged ? a_step : b_step);
    }

    int n_parts_, words_[lanes];
    Entry *slots_[lanes];
    alignas(2 * sizeof(T)) T copies_[on_gpu ? 1 : 2 * layer];
  };

  unsigned element_indices[lanes];
  int n_active; ///< The remaining lanes duplicate the last element.

private:
  QUADRILLE_FUNCTION T read_weight(int k) const {
    return make_pack<Number>([&](int l) QUADRILLE_INLINE {
      return load_read_only(arguments_.weights + components_[l] * 2 * nodes + k);
    });
  }

  const TraceArguments<Number> &arguments_;
  int line_;
  unsigned cells_[lanes];
  int components_[lanes];
  T weights_[on_gpu ? 1 : 2 * nodes];
};

} // namespace quadrille::detail
