// The kernel step at the quadrature points.
#pragma once

#include <quadrille/matrix_free/form/signature.h>
#include <quadrille/matrix_free/kernel/coefficients.h>
#include <quadrille/matrix_free/kernel/geometry.h>

namespace quadrille::detail {

/// Rotates n values by one entry, so that the first becomes the last. Registers cannot be indexed at run
/// time, so a loop processes the first value and then rotates.
template <int n, typename T>
QUADRILLE_FUNCTION void rotate_values(T *values, int stride) {
  T first = values[0];
  unroll_loop<n>([&](int k)
                     QUADRILLE_INLINE { values[k * stride] = k + 1 < n ? values[(k + 1) * stride] : first; });
}

/// Calls f(point, in, out) at each point, between evaluate() and integrate(). `in` and `out` are PointData in
/// real space. Form has the flags of a Signature, which select the parts of `in` that are set and the parts
/// of `out` that f sets.
template <typename Form, typename Shape, typename F>
QUADRILLE_FUNCTION void for_each_point(CellContext<Shape> &cell, CellGeometry<Shape, Form> &geometry,
                                       const F &f) {
  using T = typename Shape::T;
  constexpr int dim = Shape::dim, n = Shape::n_components, points = Shape::points, lines = Shape::slab_lines;
  constexpr bool tiny = n * Shape::slab_points <= 9 && Shape::thread_dim == 0;
  constexpr bool keeps_loop = Shape::keeps_point_loop;
  constexpr int lines_at_once = Shape::plane_per_warp ? 1 : lines;
  constexpr int n_in_scratch = Shape::plane_per_warp ? 2 : Shape::thread_dim;
  const auto &m = cell.matrices;
  T *scratch[] = {cell.shared.gradients.data(), cell.shared.values.data()};

  // Calls g(d, t, s, q) for each point q on the rows through point k of a line. The rows run in the slab's
  // directions d other than the last. In its row, q has the index s, and point k has the index t.
  const auto for_each_neighbor = [&](int line, int k, const auto &g) QUADRILLE_INLINE {
    unroll_loop<Shape::slab_dim - 1>([&](int h) QUADRILLE_INLINE {
      const int stride = h == 0 ? 1 : points, t = line / stride % points;
      unroll_loop<points>([&](int s) QUADRILLE_INLINE {
        g(Shape::thread_dim + h, t, s, line + k * lines + (s - t) * stride);
      });
    });
  };

  const auto process_slab = [&](const Slab &slab, int first_line,
                                const auto &line_geometry) QUADRILLE_INLINE {
    auto &slab_values = cell.values[slab];
    // A compiler may omit the addition of -0, but not that of +0.
    typename CellContext<Shape>::SlabValues result;
    unroll_on_gpu<n * Shape::slab_points, (n * Shape::slab_points <= 10)>(
        [&](int e) QUADRILLE_INLINE { result[e / Shape::slab_points][e % Shape::slab_points] = T(-0.F); });

    unroll_on_gpu<lines_at_once, tiny>([&](int line) QUADRILLE_INLINE {
      auto get_metric = line_geometry(slab, first_line + line);
      [[maybe_unused]] T line_gradient[n][points];
      if constexpr (Form::reads_gradient)
        unroll_loop<n>([&](int c) QUADRILLE_INLINE {
          m.differentiate.apply(&slab_values[c][line], lines, line_gradient[c], 1);
        });

      const auto process_point = [&](int step) QUADRILLE_INLINE {
        const int k = keeps_loop ? 0 : step, q = line + k * lines;
        const int rotation_offset =
            first_line * Shape::y_stride + (step - k) * cell.get_scratch_offset({}, 0, lines);
        auto metric = get_metric(step);
        PointData<T, dim, n> in, out;
        unroll_loop<n>([&](int c) QUADRILLE_INLINE {
          if constexpr (Form::reads_value)
            in.value[c] = slab_values[c][q];
          if constexpr (Form::reads_gradient) {
            Tensor<T, dim> reference_gradient;
            unroll_loop<n_in_scratch>([&](int d) QUADRILLE_INLINE {
              reference_gradient[d] = scratch[d][cell.get_scratch_offset(slab, c, q) + rotation_offset];
            });
            if constexpr (lines_at_once > 1)
              for_each_neighbor(line, k, [&](int d, int t, int s, int other) QUADRILLE_INLINE {
                reference_gradient[d] = (s == 0 ? T(-0.F) : reference_gradient[d]) +
                                        m.differentiate(t, s) * slab_values[c][other];
              });
            reference_gradient[dim - 1] = line_gradient[c][k];
            in.gradient[c] = metric.compute_gradient(reference_gradient);
          }
        });

        f(slab.index + (first_line + line + step * lines) * Shape::n_slabs, in, out);

        unroll_loop<n>([&](int c) QUADRILLE_INLINE {
          if constexpr (Form::tests_value)
            (keeps_loop ? slab_values : result)[c][q] = result[c][q] + metric.determinant * out.value[c];
          if constexpr (Form::tests_gradient) {
            Tensor<T, dim> flux = metric.compute_flux(out.gradient[c]);
            unroll_loop<n_in_scratch>([&](int d) QUADRILLE_INLINE {
              scratch[d][cell.get_scratch_offset(slab, c, q) + rotation_offset] = flux[d];
            });
            if constexpr (lines_at_once > 1)
              for_each_neighbor(line, k, [&](int d, int t, int s, int other) QUADRILLE_INLINE {
                result[c][other] = result[c][other] + m.integrate_derivative(s, t) * flux[d];
              });
            line_gradient[c][k] = flux[dim - 1];
          }
          if constexpr (keeps_loop && (Form::reads_gradient || Form::tests_gradient))
            rotate_values<points>(line_gradient[c], 1);
          if constexpr (keeps_loop && (Form::reads_value || Form::tests_value))
            rotate_values<points>(slab_values[c], lines);
        });
      };
      if constexpr (keeps_loop) {
        QUADRILLE_KEEP_LOOP
        for (int step = 0; step < points; ++step)
          process_point(step);
        // The loop has overwritten the values with the results.
        unroll_loop<Form::tests_value ? n * points : 0>([&](int e) QUADRILLE_INLINE {
          result[e / points][e % points * lines] = slab_values[e / points][e % points * lines];
        });
      } else {
        unroll_on_gpu<points, tiny>(process_point);
      }

      if constexpr (Form::tests_gradient)
        unroll_loop<n>([&](int c) QUADRILLE_INLINE {
          m.integrate_derivative.template apply<(Form::tests_value || lines_at_once > 1)>(
              line_gradient[c], 1, &result[c][line], lines);
        });
    });
    unroll_loop<n>([&](int c) QUADRILLE_INLINE {
      unroll_loop<Shape::slab_points>([&](int q) QUADRILLE_INLINE {
        if (q % lines < lines_at_once)
          slab_values[c][q] = result[c][q];
      });
    });
  };

  auto prefetcher = geometry.make_prefetcher();
  geometry.visit([&](const auto &line_geometry) QUADRILLE_INLINE {
    cell.for_each_slab([&](const Slab &slab) QUADRILLE_INLINE {
      prefetcher.advance();
      if constexpr (Shape::plane_per_warp) {
        QUADRILLE_KEEP_LOOP
        for (int line = 0; line < lines; ++line) {
          process_slab(slab, line, line_geometry);
          unroll_loop<n * points>([&](int row) QUADRILLE_INLINE {
            rotate_values<lines>(&cell.values[slab][row / points][row % points * lines], 1);
          });
        }
      } else {
        process_slab(slab, 0, line_geometry);
      }
    });
  });
}

} // namespace quadrille::detail
