// The kernels between the nodes of cells and the traces on their faces.
#pragma once

#include <quadrille/base/detail/team.h>
#include <quadrille/matrix_free/kernel/trace_element.h>

namespace quadrille::detail {

/// Computes the traces from the nodal values. In double it moves 8 B per DoF and per trace entry.
template <typename Number, int dim, int nodes>
struct ExtractTraces {
  using Element = TraceElement<Number, dim, nodes>;
  using T = typename Element::T;
  TraceArguments<Number> arguments;
  GhostedVectorView<const Number> src;
  Number *traces;

  void launch() const {
    for_each_index("quadrille: extract traces", Element::n_threads(arguments.n_elements), *this);
  }

  QUADRILLE_FUNCTION void operator()(std::int64_t thread) const {
    const Element element(arguments, thread);
    const auto load_indexed = [&](int n) QUADRILLE_INLINE {
      return make_pack<Number>(
          [&](int l) QUADRILLE_INLINE { return load_read_only(&src[element.get_dof_index(l, n)]); });
    };
#if QUADRILLE_GPU
    if (element.is_contiguous())
      extract_from(element, [array = src.vector + element.get_first_index(0)](int n)
                                QUADRILLE_INLINE { return load_read_only(array + n); });
    else
      extract_from(element, load_indexed);
#else
    T copies[Element::size];
    const auto copy = [&](int n) QUADRILLE_INLINE -> T & { return copies[n]; };
    if (element.is_contiguous())
      read_lanes<Element::size, Number>(
          [&](int l) QUADRILLE_INLINE { return src.vector + element.get_first_index(l); }, copy);
    else
      unroll_on_gpu<Element::size>([&](int n) QUADRILLE_INLINE { copies[n] = load_indexed(n); });
    extract_from(element, copy);
#endif
  }

private:
  template <typename Nodes>
  QUADRILLE_FUNCTION void extract_from(const Element &element, const Nodes &get_entry) const {
    const bool has_derivatives = arguments.n_parts == 2, nodes_on_faces = arguments.nodes_on_faces;
    T weights[2][nodes];
    unroll_loop<2 * nodes>([&](int k) QUADRILLE_INLINE {
      weights[k / nodes][k % nodes] =
          (k < nodes ? !nodes_on_faces : has_derivatives) ? element.get_weight(k / nodes, k % nodes) : T(0);
    });
    unroll_on_gpu<dim>([&](int d) QUADRILLE_INLINE {
      typename Element::template Trace<Number> ends[] = {{element, 2 * d, traces},
                                                         {element, 2 * d + 1, traces}};
      if (!ends[0].exists && !ends[1].exists)
        return;
      element.for_each_line([&](int u, int v) QUADRILLE_INLINE {
        T line[nodes];
        const int first = Element::get_node_index(d, u, v, 0), step = Element::get_node_index(d, 0, 0, 1);
        unroll_loop<nodes>([&](int t) QUADRILLE_INLINE {
          line[t] = t == 0 || t == nodes - 1 || has_derivatives || !nodes_on_faces
                        ? get_entry(first + t * step)
                        : T(0);
        });
        unroll_loop<2>([&](int end) QUADRILLE_INLINE {
          const auto sum = [&](int part) QUADRILLE_INLINE {
            T total(-0.F);
            unroll_loop<nodes>([&](int k) QUADRILLE_INLINE {
              total += weights[part][k] * line[end == 0 ? k : nodes - 1 - k];
            });
            return total;
          };
          const T value = nodes_on_faces ? line[end * (nodes - 1)] : sum(0);
          if (ends[end].exists && has_derivatives)
            ends[end].template get_node<2>(u, v) = {{value, sum(1)}};
          else if (ends[end].exists)
            ends[end].template get_node<1>(u, v) = {{value}};
        });
      });
      unroll_on_gpu<2>([&](int end) QUADRILLE_INLINE { ends[end].store(); });
    });
  }
};

template <typename Number>
QUADRILLE_FUNCTION void write_result(GhostedVectorView<Number> dst, int index, Number value,
                                     WriteMode write_mode) {
  if (index == zero_index || (value == 0 && write_mode != WriteMode::store))
    return;
  if (write_mode == WriteMode::add_atomically)
    atomic_add(&dst[index], value);
  else
    dst[index] = write_mode == WriteMode::add ? dst[index] + value : value;
}

/// The transpose of ExtractTraces. Its lines run in the last direction.
template <typename Number, int dim, int nodes>
struct LiftTraces {
  using Element = TraceElement<Number, dim, nodes>;
  using T = typename Element::T;
  TraceArguments<Number> arguments;
  GhostedVectorView<Number> dst;
  const Number *traces;
  WriteMode write_mode;

  static constexpr int team_size = on_gpu ? 256 / Element::layer * Element::layer : 1;
  using TeamScratch = Scratch<TraceNode<T, 2>, on_gpu ? 2 * dim * team_size : 0>;

  void launch() const {
    for_each_team<team_size, TeamScratch>(
        "quadrille: lift traces", (Element::n_threads(arguments.n_elements) + team_size - 1) / team_size,
        *this);
  }

  QUADRILLE_FUNCTION void operator()(const TeamHandle &team) const {
    const Element element(arguments, std::int64_t{team.league_rank()} * team_size + team.team_rank());
    constexpr int layer = Element::layer, step = on_gpu ? 1 : layer;
    T sums[on_gpu ? nodes : Element::size];
    const auto for_each_node = [&](const auto &f) QUADRILLE_INLINE {
      element.for_each_line([&](int i, int j) QUADRILLE_INLINE {
        unroll_on_gpu<nodes>([&](int k) QUADRILLE_INLINE {
          f(sums[(on_gpu ? 0 : i + j * nodes) + k * step], i + j * nodes + k * layer);
        });
      });
    };

    const bool writes_contiguously =
        element.is_contiguous() && (write_mode == WriteMode::store || write_mode == WriteMode::add);
    Number *arrays[Element::lanes];
    unroll_loop<Element::lanes>([&](int l) QUADRILLE_INLINE {
      arrays[l] = dst.vector + (writes_contiguously ? element.get_first_index(l) : 0);
    });
#if QUADRILLE_GPU
    for_each_node([&](T &sum, int n) QUADRILLE_INLINE {
      sum = writes_contiguously && write_mode == WriteMode::add ? arrays[0][n] : 0;
    });
#else
    const auto array = [&](int l) QUADRILLE_INLINE { return arrays[l]; };
    const auto get_sum = [&](int n) QUADRILLE_INLINE -> T & { return sums[n]; };
    if (writes_contiguously && write_mode == WriteMode::add)
      read_lanes<Element::size, Number>(array, get_sum);
    else
      std::fill_n(sums, Element::size, T(0));
#endif

    if (arguments.n_parts == 2)
      add_traces<2>(team, element, sums);
    else
      add_traces<1>(team, element, sums);

    if (writes_contiguously && element.n_active > 0) {
#if QUADRILLE_GPU
      for_each_node([&](T &sum, int n) QUADRILLE_INLINE { arrays[0][n] = sum; });
#else
      write_lanes<Element::size, Number>(array, get_sum);
#endif
    } else {
      for_each_node([&](T &sum, int n) QUADRILLE_INLINE {
        for (int l = 0; l < Element::lanes && l < element.n_active; ++l)
          if (write_mode == WriteMode::cell_wise)
            dst.vector[std::int64_t{element.element_indices[l]} * Element::size + n] =
                get_lanes<Number>(sum)[l];
          else
            write_result(dst, element.get_dof_index(l, n), get_lanes<Number>(sum)[l], write_mode);
      });
    }
    exit_thread(team);
  }

private:
  template <int n_parts>
  QUADRILLE_FUNCTION void add_traces([[maybe_unused]] const TeamHandle &team, const Element &element,
                                     T *sums) const {
    using Node = TraceNode<T, n_parts>;
    using Trace = typename Element::template Trace<const Number>;
    constexpr int step = on_gpu ? 1 : Element::layer;
    const int max_depth = n_parts == 1 && arguments.nodes_on_faces ? 1 : nodes;
#if QUADRILLE_GPU
    // Each thread loads one node of each trace, so that the latencies overlap and no load is repeated.
    auto *staged = reinterpret_cast<Node *>(TeamScratch::allocate(team));
    staged += static_cast<unsigned>(team.team_rank()) / Element::layer * Element::layer;
    element.for_each_line([&](int u, int v) QUADRILLE_INLINE {
      Node loaded[2 * dim] = {};
      unroll_loop<2 * dim>([&](int face) QUADRILLE_INLINE {
        if (Trace trace(element, face, traces); trace.exists)
          loaded[face] = trace.template get_node<n_parts>(u, v);
      });
      unroll_loop<2 * dim>([&](int face)
                               QUADRILLE_INLINE { staged[face * team_size + u + v * nodes] = loaded[face]; });
    });
    synchronize_team(team);
#endif
    unroll_on_gpu<2 * dim>([&](int face) QUADRILLE_INLINE {
#if QUADRILLE_GPU
      const auto get_entry = [&](int u, int v)
                                 QUADRILLE_INLINE { return staged[face * team_size + u + v * nodes]; };
#else
      Trace trace(element, face, traces);
      if (!trace.exists)
        return;
      trace.load();
      const auto get_entry = [&](int u, int v)
                                 QUADRILLE_INLINE { return trace.template get_node<n_parts>(u, v); };
#endif
      const int d = face / 2;
      const auto depth = [&](int t) QUADRILLE_INLINE { return face % 2 == 0 ? t : nodes - 1 - t; };
      const auto add = [&](T &sum, const Node &node, int t) QUADRILLE_INLINE {
        unroll_loop<n_parts>([&](int part)
                                 QUADRILLE_INLINE { sum += element.get_weight(part, t) * node.parts[part]; });
      };
      element.for_each_line([&](int i, int j) QUADRILLE_INLINE {
        T *line = sums + (on_gpu ? 0 : i + j * nodes);
        if (d == dim - 1) {
          const Node node = get_entry(i, j);
          unroll_loop<nodes>([&](int k) QUADRILLE_INLINE { add(line[k * step], node, depth(k)); });
        } else if (const int t = depth(d == 0 ? i : j); t < max_depth) {
          unroll_loop<nodes>([&](int k) QUADRILLE_INLINE {
            add(line[k * step], dim == 2 ? get_entry(k, 0) : get_entry(d == 0 ? j : i, k), t);
          });
        }
      });
    });
  }
};

/// Instantiates both kernels.
template <typename Number, int dim, int degree>
TraceKernels<Number> make_trace_kernels() {
  return {[](const TraceArguments<Number> &arguments, GhostedVectorView<const Number> src, Number *traces) {
            ExtractTraces<Number, dim, degree + 1>{arguments, src, traces}.launch();
          },
          [](const TraceArguments<Number> &arguments, GhostedVectorView<Number> dst, const Number *traces,
             WriteMode write_mode) {
            LiftTraces<Number, dim, degree + 1>{arguments, dst, traces, write_mode}.launch();
          }};
}

} // namespace quadrille::detail
