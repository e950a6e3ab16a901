// The diagonals of the cell matrices of a linear physics.
#pragma once

#include <quadrille/matrix_free/form/signature.h>
#include <quadrille/matrix_free/kernel/cell_loop.h>
#include <quadrille/matrix_free/kernel/gather_scatter.h>
#include <quadrille/matrix_free/kernel/points.h>

namespace quadrille::detail {

/// For each direction, a cell's table of products of 1D shape functions and their derivatives.
template <typename Shape>
class SquareTables {
  using T = typename Shape::T;
  static constexpr int size = 3 * Shape::points * Shape::nodes;

public:
  QUADRILLE_FUNCTION SquareTables(const CellContext<Shape> &cell, const DiagonalArguments &diagonal) {
    unroll_on_gpu<Shape::dim>([&](int d) QUADRILLE_INLINE {
      // On a GPU, the lines that a thread takes in a distributed direction may belong to another cell of its
      // team.
      int position = cell.position;
      if (on_gpu && d < Shape::thread_dim)
        cell.for_each_slab([&](const Slab &slab) QUADRILLE_INLINE {
          const ScratchLine line =
              d == 0 ? cell.template get_line<0>(slab, 0) : cell.template get_line<1>(slab, 0);
          position = cell.shared.team.league_rank() / cell.arguments.n_passes * Shape::cells +
                     cell.index_in_team + line.cell;
          position = position < cell.arguments.n_listed ? position : cell.position;
        });
      const auto get_table = [&](int lane) QUADRILLE_INLINE {
        const int table_index =
            diagonal.tables != nullptr ? diagonal.tables[std::int64_t{position + lane} * Shape::dim + d] : 0;
        return diagonal.squares +
               std::int64_t{cell.component * diagonal.tables_per_component + table_index} * size;
      };
      if constexpr (on_gpu)
        tables_[d] = get_table(0);
      else
        for (int n = 0; n < size; ++n)
          tables_[d][n] = diagonal.tables == nullptr
                              ? T(get_table(0)[n])
                              : make_pack<double>([&](int l) { return get_table(l)[n]; });
    });
  }

  QUADRILLE_FUNCTION T operator()(int direction, int derivatives, int point, int node) const {
    return load_read_only(&tables_[direction][(derivatives * Shape::points + point) * Shape::nodes + node]);
  }

private:
  std::conditional_t<on_gpu, const T *, T[size]> tables_[Shape::dim];
};

/// Entry i is the sum over points, and over pairs (a, b) of value and derivatives, of D_ab ∂_a φ_i ∂_b φ_i.
/// Each pair is a tensor product of SquareTables, so sum factorisation applies. D comes from calling the
/// physics, which has n components, on unit inputs. A pass processes one component, with one thread per line.
template <typename Physics, int dim, int n>
struct Diagonal {
  using Form = Signature<Physics, dim, n>;
  static constexpr int n_coefficients = Form::n_coefficients;
  Physics physics;
  DiagonalArguments diagonal;

  template <typename Shape>
  QUADRILLE_FUNCTION void operator()(CellContext<Shape> &cell) const {
    static_assert(Shape::slab_dim == 1 && Shape::n_components == 1);
    using T = typename Shape::T;
    constexpr int nodes = Shape::nodes, points = Shape::points, n_y_counts = dim == 3 ? 3 : 1;

    CellGeometry<Shape, Form> geometry(cell);
    const CellCoefficients<Shape, n_coefficients> coefficients(cell);
    geometry.start_loading();
    const SquareTables<Shape> square(cell, diagonal);
    geometry.continue_loading();

    // Sums along the last direction, indexed by the derivative counts in x and in y.
    PerSlab<Shape, T[3][n_y_counts][nodes]> sums;
    geometry.visit([&](const auto &lines) QUADRILLE_INLINE {
      cell.for_each_slab([&](const Slab &slab) QUADRILLE_INLINE {
        for_each_derivative_count([&](int x, int y, int /*last*/) QUADRILLE_INLINE {
          unroll_on_gpu<nodes>([&](int i) QUADRILLE_INLINE { sums[slab][x][y][i] = T(0); });
        });
        auto get_metric = lines(slab, 0);
        QUADRILLE_KEEP_LOOP
        for (int k = 0; k < points; ++k) {
          T c[Form::n_coefficients + 1], terms[3][3][3];
          coefficients.read_values(slab.index + k * Shape::n_slabs, c);
          compute_terms(get_metric(k), c, n == 1 ? 0 : cell.component, terms);
          for_each_derivative_count([&](int x, int y, int last) QUADRILLE_INLINE {
            unroll_on_gpu<nodes>([&](int i) QUADRILLE_INLINE {
              sums[slab][x][y][i] = sums[slab][x][y][i] + square(dim - 1, last, k, i) * terms[x][y][last];
            });
          });
        }
      });
    });

    T *in = cell.shared.values.data(), *out = cell.shared.gradients.data();
    const auto contract = [&](int direction, int count, const T *src, T *dst, int stride,
                              bool add) QUADRILLE_INLINE {
      T line[points];
      unroll_loop<points>([&](int q) QUADRILLE_INLINE { line[q] = src[q * stride]; });
      QUADRILLE_KEEP_LOOP
      for (int i = 0; i < nodes; ++i) {
        T sum = add ? dst[i * stride] : T(0);
        unroll_loop<points>([&](int q)
                                QUADRILLE_INLINE { sum = sum + square(direction, count, q, i) * line[q]; });
        dst[i * stride] = sum;
      }
    };
    unroll_on_gpu<3>([&](int x) QUADRILLE_INLINE {
      unroll_on_gpu<n_y_counts>([&](int y) QUADRILLE_INLINE {
        if (x + y > derivatives)
          return;
        cell.for_each_slab([&](const Slab &slab) QUADRILLE_INLINE {
          unroll_loop<nodes>(
              [&](int k) QUADRILLE_INLINE { in[cell.get_scratch_offset(slab, 0, k)] = sums[slab][x][y][k]; });
        });
        cell.barrier();
        if constexpr (dim == 3) {
          cell.for_each_slab([&](const Slab &slab) QUADRILLE_INLINE {
            const int start = cell.template get_line<1>(slab, 0).start;
            if (cell.template get_line<1>(slab, 0).b < nodes)
              contract(1, y, in + start, out + start, Shape::y_stride, y > 0);
          });
          cell.barrier();
        }
      });
      if (x > derivatives)
        return;
      cell.for_each_slab([&](const Slab &slab) QUADRILLE_INLINE {
        T *line = (dim == 3 ? out : in) + cell.template get_line<0>(slab, 0).start;
        if (const ScratchLine x_line = cell.template get_line<0>(slab, 0);
            x_line.a < nodes && x_line.b < nodes)
          contract(0, x, line, line, 1, false);
      });
      cell.barrier();
      for_each_node_line(cell, [&](T *values, int /*c*/, int i, int j, int /*line*/) QUADRILLE_INLINE {
        unroll_loop<nodes>([&](int k) QUADRILLE_INLINE {
          values[k] =
              (x > 0 ? values[k] : T(0)) + (dim == 3 ? out : in)[cell.get_scratch_offset({0, i, j}, 0, k)];
        });
      });
    });
    scatter_add<false>(cell);
  }

private:
  static constexpr int derivatives = int{Form::reads_gradient} + int{Form::tests_gradient};

  /// Calls f(x, y, last) for each combination of derivative counts that a term can have. y is 0 in 2D.
  template <typename F>
  QUADRILLE_FUNCTION static void for_each_derivative_count(const F &f) {
    constexpr int min_derivatives = int{!Form::reads_value} + int{!Form::tests_value};
    unroll_loop<27>([&](int combination) QUADRILLE_INLINE {
      const int x = combination % 3, y = combination / 3 % 3, last = combination / 9;
      if ((dim == 3 || y == 0) && x + y + last >= min_derivatives && x + y + last <= derivatives)
        f(x, y, last);
    });
  }

  template <typename T, bool triangular>
  QUADRILLE_FUNCTION void compute_terms(const Metric<T, dim, triangular> &metric, T *coefficients,
                                        int component, T (&terms)[3][3][3]) const {
    for_each_derivative_count([&](int x, int y, int last) QUADRILLE_INLINE { terms[x][y][last] = T(-0.F); });
    // A componentwise physics does not couple components, so its terms are zero for a nonzero shift.
    const int column = n == 1 ? diagonal.shift : (component + diagonal.shift) % n;
    // a and b are the direction of a derivative, or dim for the value.
    unroll_loop<dim + 1>([&](int b) QUADRILLE_INLINE {
      if (b == dim ? !Form::reads_value : !Form::reads_gradient)
        return;
      PointData<T, dim, n> in, out;
      unroll_loop<n>([&](int c) QUADRILLE_INLINE {
        in.value[c] = T(b == dim && c == column ? 1 : 0);
        unroll_loop<dim>([&](int d) QUADRILLE_INLINE {
          in.gradient[c][d] =
              b < dim && c == column ? reciprocal(metric.determinant) * metric.cofactors[b % dim][d] : T(0);
        });
      });
      Form::call(physics, in, coefficients, out);
      unroll_loop<dim + 1>([&](int a) QUADRILLE_INLINE {
        if (a == dim ? !Form::tests_value : !Form::tests_gradient)
          return;
        const auto count = [&](int d) QUADRILLE_INLINE { return int{a == d} + int{b == d}; };
        T &term = terms[count(0)][dim == 3 ? count(1) : 0][count(dim - 1)];
        unroll_loop<n>([&](int c) QUADRILLE_INLINE {
          if (c == component)
            term = term + (a == dim ? metric.determinant * out.value[c]
                                    : dot(metric.cofactors[a % dim], out.gradient[c]));
        });
      });
    });
  }
};

template <typename Shape, int n, typename Physics>
void launch_diagonal(const Physics &physics, const LaunchArguments<double> &arguments) {
  LaunchArguments<double> pass_arguments = arguments;
  pass_arguments.n_passes = arguments.n_components;
  for_each_cell<Shape>("quadrille: cell diagonals", pass_arguments,
                       Diagonal<Physics, Shape::dim, n>{physics, arguments.diagonal});
}

} // namespace quadrille::detail
