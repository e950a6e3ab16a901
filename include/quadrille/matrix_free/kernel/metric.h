// Transforms gradients between the reference cell and real space at one point.
#pragma once

#include <quadrille/matrix_free/kernel/pack.h>
#include <quadrille/matrix_free/tables.h>

namespace quadrille::detail {

/// The cofactors and the determinant of the Jacobian J. Row d of `cofactors` is det J times the gradient of
/// reference coordinate d. If `triangular`, that row starts with d zeros.
template <typename T, int dim, bool triangular = false>
struct Metric {
  Matrix<T, dim> cofactors;
  T determinant;

  /// Row d of `jacobian` is the derivative of the mapping in reference direction d.
  QUADRILLE_FUNCTION static Metric from_jacobian(const Matrix<T, dim> &jacobian) {
    Matrix<T, dim> k = quadrille::cofactors(jacobian);
    return {k, dot(jacobian[dim - 1], k[dim - 1])};
  }

  /// The gradient in real space.
  QUADRILLE_FUNCTION Tensor<T, dim> compute_gradient(const Tensor<T, dim> &reference_gradient) const {
    return reciprocal(determinant) * Tensor<T, dim>::from([&](int e) QUADRILLE_INLINE {
             T sum = reference_gradient[0] * cofactors[0][e];
             unroll_loop<dim>([&](int d) QUADRILLE_INLINE {
               if (d > 0 && (!triangular || d <= e))
                 sum = sum + reference_gradient[d] * cofactors[d][e];
             });
             return sum;
           });
  }

  /// Applies the transpose of compute_gradient(), times det J.
  QUADRILLE_FUNCTION Tensor<T, dim> compute_flux(const Tensor<T, dim> &factor) const {
    return Tensor<T, dim>::from([&](int d) QUADRILLE_INLINE {
      T sum = cofactors[d][dim - 1] * factor[dim - 1];
      unroll_loop<dim - 1>([&](int e) QUADRILLE_INLINE {
        if (!triangular || d <= e)
          sum = sum + cofactors[d][e] * factor[e];
      });
      return sum;
    });
  }
};

/// The metric of a factored Jacobian whose value n is entry(n). For an isotropic physics it omits the
/// rotation.
template <bool isotropic, typename T, int dim, typename F>
QUADRILLE_FUNCTION Metric<T, dim, isotropic> make_factored_metric(const F &entry) {
  const T a = entry(0), b = entry(1), c = entry(2), zero(0);
  Metric<T, dim, isotropic> m;
  if constexpr (dim == 2) {
    m = {{{{{c, -b}}, {{zero, a}}}}, a * c};
  } else {
    const T d = entry(3), e = entry(4), f = entry(5);
    m = {{{{{c * f, -b * f, b * e - c * d}}, {{zero, a * f, -a * e}}, {{zero, zero, a * c}}}}, a * c * f};
  }
  if constexpr (!isotropic) {
    // The rotation is I + s [p] + t [p]², where [p] takes the cross product with p.
    auto p = Tensor<T, 3>::from([&](int e) QUADRILLE_INLINE {
      return dim == 3 ? entry(6 + e) : e == 2 ? entry(3) : zero;
    });
    const T square = dim == 3 ? dot(p, p) : p[2] * p[2], r = reciprocal(T(1) + square), t = T(8) * r * r;
    Tensor<T, 3> s = (T(0.5F) - T(0.5F) * square) * t * p, tp = t * p;
    auto rotation = Matrix<T, dim>::from([&](int e) QUADRILLE_INLINE {
      return Tensor<T, dim>::from([&](int i) QUADRILLE_INLINE {
        const T skew = i == e ? T(1) - t * square : (e + 1) % 3 == i ? s[(e + 2) % 3] : -s[(e + 1) % 3];
        return dim == 3 ? skew + tp[i] * p[e] : skew;
      });
    });
    unroll_loop<dim>([&](int d) QUADRILLE_INLINE {
      Tensor<T, dim> row = m.cofactors[d][dim - 1] * rotation[dim - 1];
      unroll_loop<dim - 1>([&](int e) QUADRILLE_INLINE {
        if (d <= e)
          row = row + m.cofactors[d][e] * rotation[e];
      });
      m.cofactors[d] = row;
    });
  }
  return m;
}

} // namespace quadrille::detail
