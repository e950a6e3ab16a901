// Loads the coefficients of a physics at the quadrature points of a cell.
#pragma once

#include <quadrille/matrix_free/kernel/prefetch.h>

namespace quadrille::detail {

/// The first n coefficients of a launch on one cell. Points are numbered with x running fastest. The last
/// n_state coefficients are known to be stored per point. `is_written` means that the physics modifies a
/// table, which any of the coefficients may alias.
template <typename Shape, int n, int n_state = 0, bool is_written = false>
class CellCoefficients {
  using T = typename Shape::T;
  /// A GPU caches at most two cell-wise values in registers. More would cause spills.
  static constexpr bool caches_cell_values = n <= 2 || !on_gpu;
  static constexpr int n_points = power(Shape::points, Shape::dim);
  /// The last n_gradient coefficients are loaded one point ahead, if there are that many. In a Jacobian they
  /// are the gradient at the linearization point.
  static constexpr int n_gradient = Shape::n_components * Shape::dim;
  static constexpr int n_preloaded = Shape::low_register_mode && n >= n_gradient ? n_gradient : 0,
                       first_preloaded = n - n_preloaded;

public:
  QUADRILLE_FUNCTION explicit CellCoefficients(const CellContext<Shape> &cell) : cell_(cell) {
    unroll_loop<Shape::low_register_mode ? n : 0>(
        [&](int c) QUADRILLE_INLINE { tables_[c] = cell.coefficients[c]; });
    unroll_loop<caches_cell_values ? n : 0>([&](int c)
                                                QUADRILLE_INLINE { cell_values_[c] = get_cell_value(c); });
    if constexpr (n_preloaded > 0) {
      unroll_loop<n_preloaded>([&](int a)
                                   QUADRILLE_INLINE { all_per_point_ &= is_per_point(first_preloaded + a); });
      // The prefetch slows down plane_per_warp kernels, which hide the latency with other work.
      if (!Shape::plane_per_warp && all_per_point_ && cell.shared.team.team_rank() == 0 &&
          cell.arguments.listed == nullptr && cell.index + Shape::cells <= cell.arguments.end)
        unroll_loop<n_preloaded>([&](int a) QUADRILLE_INLINE {
          prefetch_to_l2<Shape::cells * n_points>(get_table(first_preloaded + a).values +
                                                  std::int64_t{cell.index} * n_points);
        });
    }
  }

  /// Call it before the first point, and after the physics has been called at each point.
  QUADRILLE_FUNCTION void preload_next_point() {
    if constexpr (n_preloaded > 0) {
      const unsigned step = step_count_++;
      const int point =
          cell_.thread + (step / Shape::points + step % Shape::points * Shape::slab_lines) * Shape::n_slabs;
      if (step >= Shape::slab_points)
        unroll_loop<n_preloaded>([&](int a)
                                     QUADRILLE_INLINE { preloaded_[a] = 0; }); // Frees their registers.
      else if (n_state >= n_preloaded || all_per_point_)
        unroll_loop<n_preloaded>([&](int a) QUADRILLE_INLINE {
          preloaded_[a] = load_pack<is_written>(get_address(first_preloaded + a, point));
        });
      else
        unroll_loop<n_preloaded>([&](int a) QUADRILLE_INLINE {
          // One address expression for both kinds of table. Otherwise the compiler keeps two addresses per
          // coefficient in registers.
          const int c = first_preloaded + a;
          preloaded_[a] = get_table(c).constant;
          if (get_table(c).kind != CoefficientKind::constant)
            preloaded_[a] = load_pack<is_written>(get_table(c).values +
                                                  (is_per_point(c) ? get_offset(point) : cell_.index));
        });
    }
  }

  QUADRILLE_FUNCTION void read_values(int point, T *values) const {
    unroll_loop<first_preloaded>([&](int c) QUADRILLE_INLINE { values[c] = get_value(c, point); });
    unroll_loop<n_preloaded>([&](int a) QUADRILLE_INLINE { values[first_preloaded + a] = preloaded_[a]; });
  }

  /// Does nothing if coefficient c is not stored per point.
  QUADRILLE_FUNCTION void write_value(int c, int point, const T &value) const {
    if (cell_.active && is_per_point(c))
      write_pack(get_address(c, point), value);
  }

private:
  QUADRILLE_FUNCTION const auto &get_table(int c) const {
    return Shape::low_register_mode ? tables_[c] : cell_.coefficients[c];
  }

  QUADRILLE_FUNCTION bool is_per_point(int c) const {
    return c >= n - n_state || get_table(c).kind == CoefficientKind::per_point;
  }

  QUADRILLE_FUNCTION T get_value(int c, int point) const {
    return is_per_point(c)      ? load_pack<is_written>(get_address(c, point))
           : caches_cell_values ? cell_values_[c]
                                : get_cell_value(c);
  }

  QUADRILLE_FUNCTION T get_cell_value(int c) const {
    return get_table(c).kind == CoefficientKind::per_cell ? read_pack(get_table(c).values + cell_.index)
                                                          : T(get_table(c).constant);
  }

  QUADRILLE_FUNCTION std::int64_t get_offset(int point) const {
    return get_cell_offset(cell_.index, n_points, Shape::block) + point * Shape::block;
  }

  QUADRILLE_FUNCTION auto *get_address(int c, int point) const {
    return get_table(c).values + get_offset(point);
  }

  const CellContext<Shape> &cell_;
  T cell_values_[caches_cell_values && n > 0 ? n : 1], preloaded_[n_preloaded > 0 ? n_preloaded : 1];
  /// A copy, because nvcc moves kernel arguments to local memory if too many instructions read them.
  CoefficientTable<typename Shape::Number> tables_[Shape::low_register_mode && n > 0 ? n : 1];
  int step_count_ = 0;
  bool all_per_point_ = true;
};

} // namespace quadrille::detail
