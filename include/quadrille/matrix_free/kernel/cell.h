// The state of a kernel on one cell. On a GPU each slab is a thread of a team, and PerSlab is that thread's
// registers. On a CPU the slabs are a loop, PerSlab is an array, and a "cell" is a SIMD pack of cells.
#pragma once

#include <quadrille/matrix_free/kernel/matrices.h>
#include <quadrille/matrix_free/kernel/shape.h>
#include <quadrille/matrix_free/kernel/shared_data.h>

namespace quadrille::detail {

/// The index of a slab, and its coordinates in the directions that are distributed over threads. The
/// coordinate of any other direction is 0.
struct Slab {
  int index, i, j;
};

/// A line of points in scratch memory. `start` and `cell` are relative to the thread's own cell; `a` and `b`
/// are the coordinates in the other two directions.
struct ScratchLine {
  int start, cell, a, b;
};

template <typename Shape, typename T>
struct PerSlab {
  T items[on_gpu ? 1 : Shape::n_slabs];
  QUADRILLE_FUNCTION T &operator[](const Slab &slab) { return items[on_gpu ? 0 : slab.index]; }
};

template <typename Shape_>
struct CellContext {
  using Shape = Shape_;
  using Number = typename Shape::Number;
  using T = typename Shape::T;
  /// The values at the points of a slab, with x running fastest. In each direction, the nodal values occupy
  /// the entries of the first points.
  using SlabValues = T[Shape::n_components][Shape::slab_points];

  static constexpr int components_per_pass = Shape::n_components / Shape::fields_per_component;
  using CellMatrices =
      BasisMatrices<Number, Shape::nodes, Shape::points, components_per_pass, Shape::fields_per_component>;

  const KernelArguments<Number> &arguments;
  const CellMatrices &matrices;
  const CoefficientTable<Number> *coefficients;
  SharedData<T> shared;
  int index = 0;         ///< In the tables. On a CPU, the index of the first lane's cell.
  int position = 0;      ///< Among the cells of the launch. It addresses cell-wise vectors.
  int component = 0;     ///< The first component of the space that this pass processes.
  int index_in_team = 0; ///< Among the cells of the team.
  int thread = 0;        ///< Among the threads of the cell.
  bool active = true; ///< Threads past the last cell duplicate it to reach all barriers, and write nothing.
  PerSlab<Shape, SlabValues> values;

  /// DoF indices are cached between gather and scatter: on a GPU if they are few, and on a CPU if they have
  /// to be expanded from entity indices.
  static constexpr int node_lines =
      Shape::n_components * power(Shape::nodes, (on_gpu ? Shape::slab_dim : Shape::dim) - 1);
  static constexpr bool keeps_indices = on_gpu ? node_lines * Shape::nodes <= 12 && !Shape::uses_block_gather
                                               : uses_entity_indices(Shape::nodes);
  int indices[keeps_indices ? node_lines : 1][Shape::nodes * n_lanes<Number>];

  QUADRILLE_FUNCTION CellContext(const KernelArguments<Number> &arguments, const CellMatrices &matrices,
                                 const CoefficientTable<Number> *coefficients, const SharedData<T> &shared)
      : arguments(arguments), matrices(matrices), coefficients(coefficients), shared(shared) {}

  template <typename F>
  QUADRILLE_FUNCTION void for_each_slab(const F &f) const {
    if constexpr (on_gpu)
      f(Slab{thread, Shape::thread_dim == 2 ? static_cast<int>(thread % unsigned{Shape::points}) : thread,
             Shape::thread_dim == 2 ? static_cast<int>(thread / unsigned{Shape::points}) : 0});
    else
      for (int j = 0; j < (Shape::thread_dim == 2 ? Shape::points : 1); ++j)
        for (int i = 0; i < (Shape::thread_dim >= 1 ? Shape::points : 1); ++i)
          f(Slab{i + j * Shape::points, i, j});
  }

  /// Calls f(slab, component) for each slab.
  template <typename F>
  QUADRILLE_FUNCTION void for_each_component(const F &f) const {
    for_each_slab([&](const Slab &slab) QUADRILLE_INLINE {
      unroll_on_gpu<Shape::n_components>([&](int c) QUADRILLE_INLINE { f(slab, c); });
    });
  }

  /// Makes each slab's writes to scratch memory visible to the other slabs.
  QUADRILLE_FUNCTION void barrier() const {
#ifdef __CUDA_ARCH__
    // team_barrier() would test the kind of team at each call.
    if constexpr (Shape::thread_dim > 0)
      __syncthreads();
#endif
  }

  QUADRILLE_FUNCTION static bool has_nodes(const Slab &slab) {
    return Shape::nodes == Shape::points || (slab.i < Shape::nodes && slab.j < Shape::nodes);
  }

  /// The offset in scratch memory of point q of a slab.
  QUADRILLE_FUNCTION static int get_scratch_offset(const Slab &slab, int component, int q) {
    const int stride = Shape::dim == 3 && Shape::slab_dim == 1 ? Shape::z_stride : Shape::y_stride;
    return component * Shape::component_stride + slab.i + slab.j * Shape::y_stride +
           (Shape::slab_dim == 1 ? q * stride
                                 : q % Shape::points * Shape::y_stride + q / Shape::points * Shape::z_stride);
  }

  /// The lines in a direction that is distributed over threads are divided among the slabs of the team.
  /// Returns the slab's line with the index `line_index`.
  template <int direction>
  QUADRILLE_FUNCTION ScratchLine get_line(const Slab &slab, int component, int line_index = 0) const {
    int coordinates[3] = {slab.i, slab.j, index_in_team};
    constexpr int order = direction == 0 ? Shape::x_order : Shape::y_order;
    if constexpr (on_gpu && order != 0) {
      constexpr unsigned sizes[] = {Shape::points, Shape::n_slabs / Shape::points, Shape::cells};
      constexpr int first = order / 2, second = (first + 1 + order % 2) % 3;
      const unsigned rank = shared.team.team_rank();
      coordinates[first] = rank % sizes[first];
      coordinates[second] = rank / sizes[first] % sizes[second];
      coordinates[3 - first - second] = rank / (sizes[first] * sizes[second]);
    }
    return {component * Shape::component_stride + coordinates[0] * (direction == 0 ? Shape::y_stride : 1) +
                (coordinates[1] + line_index) * Shape::z_stride +
                (coordinates[2] - index_in_team) * Shape::cell_size,
            coordinates[2] - index_in_team, coordinates[0], coordinates[1]};
  }

  /// The coordinate of a slab's line in `direction`, which must not be the last one.
  QUADRILLE_FUNCTION static int get_coordinate(const Slab &slab, int line, int direction) {
    if (direction < Shape::thread_dim)
      return direction == 0 ? slab.i : slab.j;
    return direction == Shape::thread_dim ? line % Shape::points : line / Shape::points;
  }
};

} // namespace quadrille::detail
