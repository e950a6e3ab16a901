// The Jacobians of the cells on each side of a face, at the face's quadrature points.
#pragma once

#include <quadrille/matrix_free/element/face_tables.h>
#include <quadrille/matrix_free/kernel/cell.h>
#include <quadrille/matrix_free/kernel/metric.h>

namespace quadrille::detail {

template <typename Shape>
class FaceJacobians {
  using T = typename Shape::T;
  static constexpr int dim = Shape::dim + 1, n_sides = Shape::n_sides, block = Shape::block;
  using Vector = Tensor<T, dim>;

public:
  using Metrics = Tensor<Metric<T, dim>, n_sides>;

  QUADRILLE_FUNCTION explicit FaceJacobians(const CellContext<Shape> &face) : face_(face) {
    const std::int64_t word = load_read_only(face.arguments.geometry.blocks + face.index / block);
    kind_ = static_cast<CellKind>(word & 3);
    values_ = face.arguments.geometry.values + (word >> 2) + face.index % block;
  }

  QUADRILLE_FUNCTION T get_handedness() const { return read_pack(values_); }
  QUADRILLE_FUNCTION bool is_affine() const { return kind_ == CellKind::affine; }

  /// Returns a function from the index of a point on the slab's line to the Metric of each side.
  QUADRILLE_FUNCTION auto make_line_metrics(const Slab &slab) const {
    // Along a line, the Jacobian of a multilinear side is linear.
    Tensor<Matrix<T, dim>, n_sides> start{}, increment{};
    if (kind_ != CellKind::curved) {
      const T a(dim == 3 ? load_read_only(face_.arguments.basis_lookup + slab.i) : 0);
      for_each_distinct_tangent([&](int side, int t)
                                    QUADRILLE_INLINE { start[side][t] = load_vector(t, side); });
      if (kind_ == CellKind::multilinear)
        for_each_distinct_tangent([&](int side, int t) QUADRILLE_INLINE {
          const auto term = [&](int coordinates) QUADRILLE_INLINE {
            return load_vector(get_face_term_index(dim, t, coordinates), side);
          };
          if (dim == 3 && t != 0)
            start[side][t] = start[side][t] + a * term(1);
          if (t != dim - 2)
            increment[side][t] = dim == 3 && t == 2 ? term(2) + a * term(3) : term(dim - 1);
        });
    }
    return [this, start, increment, first = slab.index](int k) QUADRILLE_INLINE {
      const auto metrics = [](const auto &tangent) QUADRILLE_INLINE {
        return Metrics::from([&](int side) QUADRILLE_INLINE {
          return Metric<T, dim>::from_jacobian(
              Matrix<T, dim>::from([&](int t) QUADRILLE_INLINE { return tangent(side, t); }));
        });
      };
      if (kind_ == CellKind::curved)
        return metrics([&](int side, int t) QUADRILLE_INLINE {
          return load_vector(t, side, Shape::n_slabs * Shape::points, first + k * Shape::n_slabs);
        });
      return metrics([&](int side, int t) QUADRILLE_INLINE {
        const int owner = t == dim - 1 ? side : 0;
        return t == dim - 2 ? start[owner][t]
                            : start[owner][t] + T(face_.matrices.points[k]) * increment[owner][t];
      });
    };
  }

private:
  /// Calls f(side, direction) for each distinct tangent. The sides share the tangents along the face.
  template <typename F>
  QUADRILLE_FUNCTION static void for_each_distinct_tangent(const F &f) {
    unroll_loop<dim + n_sides - 1>([&](int n) QUADRILLE_INLINE { f(n / dim, n < dim ? n : dim - 1); });
  }

  /// The table is ordered by vector, side, coordinate and point.
  QUADRILLE_FUNCTION Vector load_vector(int index, int side, int n_points = 1, int point = 0) const {
    return Vector::from([&](int d) QUADRILLE_INLINE {
      return read_pack(values_ + (1 + ((index * n_sides + side) * dim + d) * n_points + point) * block);
    });
  }

  const CellContext<Shape> &face_;
  CellKind kind_;
  const typename Shape::Number *values_;
};

} // namespace quadrille::detail
