// Sum factorisation between the nodes and the quadrature points of a cell, one direction at a time.
#pragma once

#include <quadrille/matrix_free/kernel/cell.h>

namespace quadrille::detail {

/// Applies a matrix along one direction of a slab. The slab's lower directions are at the nodes, and its
/// higher ones at the quadrature points.
template <typename Shape, int direction, typename Matrix, typename T>
QUADRILLE_FUNCTION void sweep_slab(const Matrix &matrix, T *slab) {
  constexpr int nodes = Shape::nodes, points = Shape::points, stride = power(points, direction);
  unroll_loop<power(points, Shape::slab_dim - 1 - direction)>([&](int after) QUADRILLE_INLINE {
    unroll_loop<power(nodes, direction)>([&](int before) QUADRILLE_INLINE {
      T *line = slab + before % nodes + before / nodes * points + after * stride * points;
      matrix.apply(line, stride, line, stride);
    });
  });
}

/// Applies *get_matrix(component) to the lines in y of the scratch values whose x index is below `width`.
template <int width, typename Shape, typename F>
QUADRILLE_FUNCTION void sweep_y(CellContext<Shape> &cell, const F &get_matrix) {
  cell.for_each_component([&](const Slab &slab, int c) QUADRILLE_INLINE {
    const ScratchLine line = cell.template get_line<1>(slab, c);
    auto *line_values = cell.shared.values.data() + line.start;
    if (width == Shape::points || line.a < width)
      get_matrix(c)->apply(line_values, Shape::y_stride, line_values, Shape::y_stride);
  });
}

/// Calls f(line in registers, line in scratch memory) for each line in y of a thread's plane.
template <typename Shape, typename F>
QUADRILLE_FUNCTION void for_each_slab_y_line(CellContext<Shape> &cell, const F &f) {
  cell.for_each_component([&](const Slab &slab, int c) QUADRILLE_INLINE {
    unroll_loop<Shape::points>([&](int k) QUADRILLE_INLINE {
      f(&cell.values[slab][c][k * Shape::points],
        cell.shared.values.data() + cell.get_scratch_offset(slab, c, k * Shape::points));
    });
  });
}

/// Interpolates the slabs from the nodes to the quadrature points. With `gradients`, it also stores the
/// derivatives in the distributed directions in scratch memory. for_each_point() computes the other
/// derivatives on the fly, which saves registers.
template <bool gradients, typename Shape>
QUADRILLE_FUNCTION void evaluate(CellContext<Shape> &cell) {
  using T = typename Shape::T;
  constexpr int points = Shape::points;
  constexpr bool interpolates = !Shape::collocated;
  const auto &m = cell.matrices;
  T *values = cell.shared.values.data(), *derivatives = cell.shared.gradients.data();

  cell.for_each_component([&](const Slab &slab, int c) QUADRILLE_INLINE {
    if (!cell.has_nodes(slab))
      return;
    T *slab_values = cell.values[slab][c];
    if constexpr (interpolates && Shape::slab_dim > 2)
      sweep_slab<Shape, 2>(m.by_field[c].interpolate, slab_values);
    if constexpr (interpolates && Shape::slab_dim > 1)
      sweep_slab<Shape, 1>(m.by_field[c].interpolate, slab_values);
    if constexpr (interpolates)
      sweep_slab<Shape, 0>(m.by_field[c].interpolate, slab_values);
    if constexpr (Shape::thread_dim > 0 && (interpolates || gradients))
      unroll_loop<Shape::slab_points>(
          [&](int q) QUADRILLE_INLINE { values[cell.get_scratch_offset(slab, c, q)] = slab_values[q]; });
  });
  if constexpr (Shape::thread_dim > 0 && (interpolates || gradients)) {
    cell.barrier();
    if constexpr (Shape::thread_dim == 2 && interpolates) {
      sweep_y<Shape::nodes>(cell, [&](int c) QUADRILLE_INLINE { return &m.by_field[c].interpolate; });
      cell.barrier();
    }

    cell.for_each_component([&](const Slab &slab, int c) QUADRILLE_INLINE {
      unroll_on_gpu<Shape::slab_lines>([&](int l) QUADRILLE_INLINE {
        const int start = cell.template get_line<0>(slab, c, l).start;
        if constexpr (interpolates) {
          T line[points];
          m.by_field[c].interpolate.apply(values + start, 1, line, 1);
          unroll_loop<points>([&](int q) QUADRILLE_INLINE { values[start + q] = line[q]; });
          if (gradients && Shape::has_gradient(c))
            m.differentiate.apply(line, 1, derivatives + start, 1);
        } else if (Shape::has_gradient(c)) {
          m.differentiate.apply(values + start, 1, derivatives + start, 1);
        }
      });
    });

    if constexpr (interpolates) {
      cell.barrier();
      cell.for_each_component([&](const Slab &slab, int c) QUADRILLE_INLINE {
        unroll_loop<Shape::slab_points>([&](int q) QUADRILLE_INLINE {
          cell.values[slab][c][q] = values[cell.get_scratch_offset(slab, c, q)];
        });
      });
    }
    if constexpr (Shape::thread_dim == 2 && gradients) {
      cell.barrier();
      sweep_y<points>(cell, [&](int /*c*/) QUADRILLE_INLINE { return &m.differentiate; });
    } else if constexpr (Shape::plane_per_warp && gradients) {
      if constexpr (!interpolates)
        cell.barrier();
      for_each_slab_y_line(cell, [&](T *slab_values, T *line) QUADRILLE_INLINE {
        m.differentiate.apply(slab_values, 1, line, Shape::y_stride);
      });
    }
  }
}

/// The transpose of evaluate(), with the quadrature weights.
template <bool gradients, typename Shape>
QUADRILLE_FUNCTION void integrate(CellContext<Shape> &cell) {
  using T = typename Shape::T;
  constexpr int points = Shape::points;
  constexpr bool y_flux = gradients && Shape::thread_dim == 2;
  const auto &m = cell.matrices;
  T *values = cell.shared.values.data(), *derivatives = cell.shared.gradients.data();

  if constexpr (Shape::plane_per_warp && gradients)
    for_each_slab_y_line(cell, [&](T *slab_values, T *line) QUADRILLE_INLINE {
      m.integrate_derivative.template apply<true>(line, Shape::y_stride, slab_values, 1);
    });
  if constexpr (y_flux || (Shape::collocated && gradients && Shape::thread_dim > 0)) {
    cell.barrier();
    if constexpr (y_flux)
      sweep_y<points>(cell, [&](int /*c*/) QUADRILLE_INLINE { return &m.integrate_derivative; });
    if constexpr (Shape::collocated)
      cell.for_each_component([&](const Slab &slab, int c) QUADRILLE_INLINE {
        unroll_on_gpu<Shape::slab_lines>([&](int l) QUADRILLE_INLINE {
          T *line = derivatives + cell.template get_line<0>(slab, c, l).start;
          if (Shape::has_gradient(c))
            m.integrate_derivative.apply(line, 1, line, 1);
        });
      });
    cell.barrier();
  }

  if constexpr (Shape::collocated) {
    cell.for_each_component([&](const Slab &slab, int c) QUADRILLE_INLINE {
      const auto *weights = cell.arguments.basis_lookup + points;
      const auto thread_weight = (Shape::thread_dim > 0 ? load_read_only(weights + slab.i) : 1) *
                                 (Shape::thread_dim > 1 ? load_read_only(weights + slab.j) : 1);
      unroll_loop<Shape::slab_points>([&](int q) QUADRILLE_INLINE {
        T sum = cell.values[slab][c][q];
        if (gradients && Shape::thread_dim > 0 && Shape::has_gradient(c))
          sum = sum + derivatives[cell.get_scratch_offset(slab, c, q)];
        if constexpr (y_flux)
          sum = sum + values[cell.get_scratch_offset(slab, c, q)];
        auto weight = thread_weight;
        unroll_loop<Shape::slab_dim>([&](int d) QUADRILLE_INLINE {
          const int t = (d == 0 ? q : d == 1 ? q / points : q / (points * points)) % points;
          weight *= m.weights[2 * t < points ? t : points - 1 - t];
        });
        cell.values[slab][c][q] = weight * sum;
      });
    });
  } else {
    if constexpr (Shape::thread_dim > 0) {
      cell.for_each_component([&](const Slab &slab, int c) QUADRILLE_INLINE {
        unroll_loop<Shape::slab_points>([&](int q) QUADRILLE_INLINE {
          T &entry = values[cell.get_scratch_offset(slab, c, q)];
          entry = y_flux ? entry + cell.values[slab][c][q] : cell.values[slab][c][q];
        });
      });
      cell.barrier();
      cell.for_each_component([&](const Slab &slab, int c) QUADRILLE_INLINE {
        unroll_on_gpu<Shape::slab_lines>([&](int l) QUADRILLE_INLINE {
          const int start = cell.template get_line<0>(slab, c, l).start;
          T line[points];
          unroll_loop<points>([&](int q) QUADRILLE_INLINE { line[q] = values[start + q]; });
          if (gradients && Shape::has_gradient(c))
            m.integrate_derivative.template apply<true>(derivatives + start, 1, line, 1);
          m.by_field[c].integrate.apply(line, 1, values + start, 1);
        });
      });
      cell.barrier();
    }
    if constexpr (Shape::thread_dim == 2) {
      sweep_y<Shape::nodes>(cell, [&](int c) QUADRILLE_INLINE { return &m.by_field[c].integrate; });
      cell.barrier();
    }
    cell.for_each_component([&](const Slab &slab, int c) QUADRILLE_INLINE {
      if (!cell.has_nodes(slab))
        return;
      T *slab_values = cell.values[slab][c];
      if constexpr (Shape::thread_dim > 0)
        unroll_loop<Shape::slab_points>(
            [&](int q) QUADRILLE_INLINE { slab_values[q] = values[cell.get_scratch_offset(slab, c, q)]; });
      sweep_slab<Shape, 0>(m.by_field[c].integrate, slab_values);
      if constexpr (Shape::slab_dim > 1)
        sweep_slab<Shape, 1>(m.by_field[c].integrate, slab_values);
      if constexpr (Shape::slab_dim > 2)
        sweep_slab<Shape, 2>(m.by_field[c].integrate, slab_values);
    });
  }
}

} // namespace quadrille::detail
