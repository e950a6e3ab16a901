// The one-dimensional matrices of sum factorisation. They are passed as kernel arguments, which a GPU reads
// from constant memory.
#pragma once

#include <quadrille/matrix_free/element/basis.h>
#include <quadrille/matrix_free/kernel/pack.h>

#include <cstring>

namespace quadrille::detail {

/// A matrix with m(rows - 1 - r, columns - 1 - c) = sign m(r, c), in the packed format of Basis.
template <typename Number, int rows, int columns, int sign>
struct LineMatrix {
  Number upper[(rows + 1) / 2][columns];

  /// An entry of a matrix that is too small for the even-odd decomposition.
  QUADRILLE_FUNCTION Number operator()(int r, int c) const {
    static_assert(!splits_even_odd(rows, columns));
    return 2 * r < rows ? upper[r][c] : sign * upper[rows - 1 - r][columns - 1 - c];
  }

  /// out = m in, or out += m in, for lines with the given strides. `in` and `out` may be the same line.
  template <bool add = false, typename T>
  QUADRILLE_FUNCTION void apply(const T *in, int in_stride, T *out, int out_stride) const {
    T x[columns];
    unroll_loop<columns>([&](int c) QUADRILLE_INLINE { x[c] = in[c * in_stride]; });
    if constexpr (splits_even_odd(rows, columns))
      apply_even_odd<add>(x, out, out_stride);
    else
      unroll_loop<rows>([&](int r) QUADRILLE_INLINE {
        T sum = add ? out[r * out_stride] + (*this)(r, 0) * x[0] : (*this)(r, 0) * x[0];
        unroll_loop<columns - 1>([&](int c) QUADRILLE_INLINE { sum = sum + (*this)(r, c + 1) * x[c + 1]; });
        out[r * out_stride] = sum;
      });
  }

private:
  // A row of `upper` has the even part, then the odd part.
  template <bool add, typename T>
  QUADRILLE_FUNCTION void apply_even_odd(const T *x, T *out, int stride) const {
    constexpr int n_odd = columns / 2, n_even = columns - n_odd;
    T even[n_even], odd[n_odd];
    even[n_even - 1] = x[n_even - 1];
    unroll_loop<n_odd>([&](int c) QUADRILLE_INLINE {
      even[c] = x[c] + x[columns - 1 - c];
      odd[c] = x[c] - x[columns - 1 - c];
    });
    const auto store = [&](int r, const T &value)
                           QUADRILLE_INLINE { out[r * stride] = add ? out[r * stride] + value : value; };
    unroll_loop<(rows + 1) / 2>([&](int r) QUADRILLE_INLINE {
      T a = upper[r][0] * even[0], b = upper[r][n_even] * odd[0];
      unroll_loop<n_even - 1>([&](int c) QUADRILLE_INLINE { a = a + upper[r][c + 1] * even[c + 1]; });
      unroll_loop<n_odd - 1>([&](int c) QUADRILLE_INLINE { b = b + upper[r][n_even + c + 1] * odd[c + 1]; });
      if (2 * r + 1 == rows) {
        store(r, sign > 0 ? a : b);
      } else {
        store(r, a + b);
        store(rows - 1 - r, sign > 0 ? a - b : b - a);
      }
    });
  }
};

/// B holds the shape functions at the quadrature points, D is the collocation derivative and W the quadrature
/// weights. Integration is BᵀW (value + W⁻¹DᵀW flux), so it needs no multiplication by weights at the points.
template <typename Number, int n_nodes, int n_points, int n_components, int fields_per_component>
struct BasisMatrices {
  struct Interpolation {
    LineMatrix<Number, n_points, n_nodes, 1> interpolate; ///< B
    LineMatrix<Number, n_nodes, n_points, 1> integrate;   ///< BᵀW
  };
  /// One Interpolation for each component, since their degrees may differ.
  struct ByField {
    Interpolation components[n_components];
    QUADRILLE_FUNCTION const Interpolation &operator[](int field) const {
      return components[field / fields_per_component];
    }
  } by_field;
  LineMatrix<Number, n_points, n_points, -1> differentiate;        ///< D
  LineMatrix<Number, n_points, n_points, -1> integrate_derivative; ///< W⁻¹DᵀW
  Number points[n_points], weights[n_points];

  /// `packed` has the packed matrices of a Basis for each component, `stride` values apart.
  static BasisMatrices unpack(const Number *packed, int stride) {
    BasisMatrices m;
    for (int c = 0; c + 1 < n_components; ++c)
      std::memcpy(&m.by_field.components[c], packed + c * stride, sizeof(Interpolation));
    constexpr std::size_t last = (n_components - 1) * sizeof(Interpolation);
    std::memcpy(reinterpret_cast<std::byte *>(&m) + last, packed + (n_components - 1) * stride,
                sizeof(m) - last);
    return m;
  }
};

} // namespace quadrille::detail
