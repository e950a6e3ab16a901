// The Jacobians of a cell, line by line, for each kind of cell.
#pragma once

#include <quadrille/matrix_free/kernel/cell.h>
#include <quadrille/matrix_free/kernel/metric.h>
#include <quadrille/matrix_free/kernel/prefetch.h>

namespace quadrille::detail {

/// Form has the flags of a Signature.
template <typename Shape, typename Form>
class CellGeometry {
  static constexpr bool needs_cofactors = Form::reads_gradient || Form::tests_gradient;
  using Number = typename Shape::Number;
  using T = typename Shape::T;
  using Vector = Tensor<T, Shape::dim>;
  static constexpr int dim = Shape::dim, block = Shape::block, n_points = power(Shape::points, dim);
  static constexpr int n_vectors = n_monomials(dim), n_corners = power(2, dim);
  static constexpr int values_per_thread = (dim * n_vectors + Shape::n_slabs - 1) / Shape::n_slabs;
  static constexpr bool has_loop = Shape::plane_per_warp || Shape::keeps_point_loop;

public:
  QUADRILLE_FUNCTION explicit CellGeometry(const CellContext<Shape> &cell)
      : cell_(cell), kind_(cell.arguments.geometry.kind) {
    const GeometryTable<Number> &table = cell.arguments.geometry;
    values_ =
        table.values +
        get_cell_offset(cell.index, get_geometry_length(dim, Shape::nodes, Shape::points, kind_), block);
    if (kind_ == CellKind::per_block) {
      const std::int64_t word = load_read_only(table.blocks + cell.index / block);
      kind_ = static_cast<CellKind>(word & 3);
      values_ = table.values + (word >> 2) + cell.index % block;
    }
  }

  /// Starts the geometry loads. Call it before the gather, so that their latencies overlap.
  QUADRILLE_FUNCTION void start_loading() {
    if constexpr (reads_vertices(Shape::nodes)) {
      if constexpr (on_gpu)
        for_each_corner([&](int v, int l) QUADRILLE_INLINE { corner_ids_[v] = load_corner_id(v, l); });
    } else if constexpr (on_gpu && !Shape::plane_per_warp) {
      load_values();
    }
  }

  QUADRILLE_FUNCTION auto make_prefetcher() const {
    const int length = get_geometry_length(dim, Shape::nodes, Shape::points, kind_);
    const bool skips = length == 0 || (kind_ == CellKind::curved && !needs_cofactors);
    return Prefetcher<Shape, Form::n_coefficients>(cell_, values_, skips ? 0 : n_values_to_read(), length);
  }

  /// Starts the loads that depend on those of start_loading(), or that need free scratch memory. gather()
  /// calls it.
  QUADRILLE_FUNCTION void continue_loading() {
    if constexpr (Shape::plane_per_warp)
      load_values();
    else if constexpr (on_gpu && reads_vertices(Shape::nodes))
      for_each_corner([&](int v, int /*l*/) QUADRILLE_INLINE {
        unroll_loop<dim>([&](int d) QUADRILLE_INLINE { vertices_[v][d] = load_vertex(corner_ids_[v], d); });
      });
  }

  /// Executes a barrier, then calls f(lines) once. lines(slab, line) returns a function from the index of a
  /// point on that line to its Metric. f is instantiated separately for each CellKind.
  template <typename F>
  QUADRILLE_FUNCTION void visit(const F &f) {
    if constexpr (reads_vertices(Shape::nodes))
      compute_monomials();
    else if constexpr (Shape::shares_geometry)
      finish_copies();
    cell_.barrier();
    if (kind_ == CellKind::multilinear) {
      f([&](const Slab &slab, int line) QUADRILLE_INLINE {
        if constexpr (Shape::keeps_point_loop)
          return [this, slab, line](int k) QUADRILLE_INLINE { return make_multilinear_line(slab, line)(k); };
        else
          return make_multilinear_line(slab, line);
      });
    } else if (kind_ == CellKind::affine) {
      auto metric = make_affine_metric();
      f([&](const Slab & /*slab*/, int /*line*/)
            QUADRILLE_INLINE { return [&](int /*k*/) QUADRILLE_INLINE { return metric; }; });
    } else {
      f([&](const Slab &slab, int line) QUADRILLE_INLINE { return make_curved_line(slab, line); });
    }
  }

private:
  /// How many leading values of the cell's table entry determine its Jacobians.
  QUADRILLE_FUNCTION int n_values_to_read() const {
    constexpr int factored = Form::isotropic ? n_triangle_entries(dim) : dim * dim;
    return kind_ == CellKind::multilinear ? dim * n_vectors
           : kind_ == CellKind::affine    ? factored
                                          : factored * n_points;
  }

  QUADRILLE_FUNCTION void load_values() {
    const int count = kind_ == CellKind::curved ? 0 : n_values_to_read();
    unroll_loop<values_per_thread>([&](int r) QUADRILLE_INLINE {
      if (const int n = cell_.thread + r * Shape::n_slabs; n < count) {
        if constexpr (Shape::shares_geometry)
          start_copy(get_scratch() + n, values_ + n * block);
        else
          register_values_[r] = load_read_only(values_ + n * block);
      }
    });
  }

  QUADRILLE_FUNCTION T *get_scratch() const {
    return cell_.shared.gradients.data() + cell_.shared.gradients.size();
  }

  /// Value n of the cell's table entry.
  QUADRILLE_FUNCTION T get_value(int n) const {
    // These shapes have no spare registers, so `volatile` forces a load at each use.
    if constexpr (Shape::shares_geometry && (Shape::thread_dim == 0 || has_loop))
      return T{static_cast<const volatile T *>(get_scratch())[n]};
    else if constexpr (Shape::shares_geometry)
      return get_scratch()[n];
    else if constexpr (on_gpu)
      return register_values_[n];
    else
      return read_pack(values_ + n * block);
  }

  QUADRILLE_FUNCTION Vector get_monomial(int m) const {
    if constexpr (reads_vertices(Shape::nodes) && !Shape::shares_geometry)
      return monomials_[m];
    else
      return Vector::from([&](int d) QUADRILLE_INLINE { return get_value(m * dim + d); });
  }

  QUADRILLE_FUNCTION void set_monomial(int m, const Vector &monomial) {
    if constexpr (Shape::shares_geometry)
      unroll_loop<dim>([&](int d) QUADRILLE_INLINE { get_scratch()[m * dim + d] = monomial[d]; });
    else
      monomials_[m] = monomial;
  }

  QUADRILLE_FUNCTION auto make_affine_metric() const {
    if constexpr (reads_vertices(Shape::nodes))
      return Metric<T, dim>::from_jacobian(
          Matrix<T, dim>::from([&](int d) QUADRILLE_INLINE { return get_monomial(d); }));
    else
      return make_factored_metric<Form::isotropic, T, dim>([&](int n)
                                                               QUADRILLE_INLINE { return get_value(n); });
  }

  QUADRILLE_FUNCTION int load_corner_id(int corner, int lane) const {
    return load_read_only(cell_.arguments.geometry.corners + get_cell_offset(cell_.index, n_corners, block) +
                          corner * block + lane);
  }

  /// Calls f(corner, lane). If all cells are affine, only for the first corner and its neighbors.
  template <typename F>
  QUADRILLE_FUNCTION void for_each_corner(const F &f) const {
    unroll_on_gpu<n_corners>([&](int v) QUADRILLE_INLINE {
      if (cell_.arguments.geometry.kind != CellKind::affine || (v & (v - 1)) == 0)
        for (int l = 0; l < n_lanes<Number>; ++l)
          f(v, l);
    });
  }

  /// In float, coordinates are relative to the first vertex. Otherwise rounding would distort a small cell
  /// far from the origin.
  QUADRILLE_FUNCTION void compute_monomials() {
    Vector corners[n_corners];
    for_each_corner([&](int v, int l) QUADRILLE_INLINE {
      unroll_loop<dim>([&](int d) QUADRILLE_INLINE {
        const double x = on_gpu ? vertices_[v][d] : load_vertex(load_corner_id(v, l), d);
        if constexpr (std::is_same_v<Number, double>)
          get_lanes<Number>(corners[v][d])[l] = x;
        else
          get_lanes<Number>(corners[v][d])[l] =
              static_cast<Number>(x - (on_gpu ? vertices_[0][d] : load_vertex(load_corner_id(0, l), d)));
      });
    });
    if (cell_.arguments.geometry.kind == CellKind::affine) {
      unroll_loop<dim>([&](int d) QUADRILLE_INLINE { set_monomial(d, corners[1 << d] - corners[0]); });
    } else {
      convert_corners_to_monomials(corners);
      unroll_loop<n_vectors>(
          [&](int m) QUADRILLE_INLINE { set_monomial(m, corners[get_monomial_directions(dim, m)]); });
    }
  }

  QUADRILLE_FUNCTION double load_vertex(int id, int d) const {
    return load_read_only(cell_.arguments.geometry.vertices + std::int64_t{id} * dim + d);
  }

  // Along a line, the derivative in the last direction is constant and the others are linear.
  QUADRILLE_FUNCTION auto make_multilinear_line(const Slab &slab, int line) const {
    const auto position = [&](int d) QUADRILLE_INLINE {
      const int t = CellContext<Shape>::get_coordinate(slab, line, d);
      // In a loop, waiting for this load would also wait for the coefficients that are loaded ahead.
      return T(d < Shape::thread_dim && !has_loop ? load_read_only(cell_.arguments.basis_lookup + t)
                                                  : cell_.matrices.points[t]);
    };
    const T x = position(0);
    Matrix<T, dim> start;
    Matrix<T, dim - 1, dim> increment;
    if constexpr (dim == 2) {
      increment[0] = get_monomial(2);
      start = {{get_monomial(0), get_monomial(1) + x * increment[0]}};
    } else {
      const T y = position(1);
      Vector xy = get_monomial(3), xz = get_monomial(4), xyz = get_monomial(6);
      increment = {{xz + y * xyz, get_monomial(5) + x * xyz}};
      start = {
          {get_monomial(0) + y * xy, get_monomial(1) + x * xy, get_monomial(2) + x * xz + y * increment[1]}};
    }
    if constexpr (dim == 3 && !needs_cofactors) {
      // Only the determinant is needed, which is a quadratic polynomial along the line.
      Vector first = cross(start[2], start[0]), second = cross(start[2], increment[0]);
      Vector quadratic = {{dot(first, start[1]), dot(first, increment[1]) + dot(second, start[1]),
                           dot(second, increment[1])}};
      return [quadratic, &points = cell_.matrices.points](int k) QUADRILLE_INLINE {
        return Metric<T, dim>{{}, quadratic[0] + points[k] * (quadratic[1] + points[k] * quadratic[2])};
      };
    } else {
      return [start, increment, &points = cell_.matrices.points](int k) QUADRILLE_INLINE {
        Matrix<T, dim> jacobian = start;
        unroll_loop<dim - 1>([&](int d)
                                 QUADRILLE_INLINE { jacobian[d] = start[d] + T(points[k]) * increment[d]; });
        return Metric<T, dim>::from_jacobian(jacobian);
      };
    }
  }

  QUADRILLE_FUNCTION auto make_curved_line(const Slab &slab, int line) const {
    const Number *first = values_ + (slab.index + line * Shape::n_slabs) * block;
    return [first](int k) QUADRILLE_INLINE {
      const auto entry = [&](int n) QUADRILLE_INLINE {
        return read_pack(first + (n * n_points + k * (n_points / Shape::points)) * block);
      };
      if constexpr (needs_cofactors)
        return make_factored_metric<Form::isotropic, T, dim>(entry);
      else
        return Metric<T, dim>{{}, entry(dim * dim)};
    };
  }

  const CellContext<Shape> &cell_;
  CellKind kind_;
  const Number *values_;
  T register_values_[values_per_thread];
  int corner_ids_[n_corners];
  double vertices_[n_corners][dim];
  Vector monomials_[n_vectors];
};

} // namespace quadrille::detail
