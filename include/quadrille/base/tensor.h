/// @file
/// Small vectors and matrices for point-wise code, of scalars, SIMD packs or dual numbers.
#pragma once

#include <quadrille/base/macros.h>

#include <type_traits>
#include <utility>

namespace quadrille {

template <typename Entry, int n>
struct Tensor;

namespace detail {
/// The number type of a tensor of any rank.
template <typename T>
struct ScalarOf {
  using Type = T;
};
template <typename Entry, int n>
struct ScalarOf<Tensor<Entry, n>> : ScalarOf<Entry> {};
} // namespace detail

/// @addtogroup pointwise
/// @{

/// A vector of fixed size. A matrix is a vector of rows. It is an aggregate: `Tensor<T, 2>{{x, y}}`.
/// @tparam Entry A number type, or a Tensor.
/// @tparam n The number of entries.
template <typename Entry, int n>
struct Tensor {
  /// The number type.
  using Scalar = typename detail::ScalarOf<Entry>::Type;

  /// The entries.
  Entry entries[n];

  /// Accesses an entry, without a range check.
  /// @param i The index, from 0 to n - 1.
  /// @return A reference to the entry.
  QUADRILLE_FUNCTION Entry &operator[](int i) { return entries[i]; }
  /// @copydoc operator[](int)
  QUADRILLE_FUNCTION const Entry &operator[](int i) const { return entries[i]; }

  /// Constructs a tensor from a function of the index.
  /// @tparam F A callable type.
  /// @param entry Called as `entry(i)` for each index.
  /// @return The tensor whose entry i is `entry(i)`.
  template <typename F>
  QUADRILLE_FUNCTION static Tensor from(const F &entry) {
    return from(entry, std::make_integer_sequence<int, n>());
  }
  /// @cond
  template <typename F, int... i>
  QUADRILLE_FUNCTION static Tensor from(const F &entry, std::integer_sequence<int, i...> /*each*/) {
    return {{static_cast<Entry>(entry(i))...}};
  }
  /// @endcond

  /// Addition.
  /// @param a,b The operands.
  /// @return a + b.
  QUADRILLE_FUNCTION friend Tensor operator+(const Tensor &a, const Tensor &b) {
    return from([&](int i) QUADRILLE_INLINE { return a[i] + b[i]; });
  }
  /// Subtraction.
  /// @param a,b The operands.
  /// @return a - b.
  QUADRILLE_FUNCTION friend Tensor operator-(const Tensor &a, const Tensor &b) {
    return from([&](int i) QUADRILLE_INLINE { return a[i] - b[i]; });
  }
  /// Negation.
  /// @param a The operand.
  /// @return -a.
  QUADRILLE_FUNCTION friend Tensor operator-(const Tensor &a) {
    return from([&](int i) QUADRILLE_INLINE { return -a[i]; });
  }
  /// Multiplication by a scalar.
  /// @param s The scalar.
  /// @param a The tensor.
  /// @return s a.
  QUADRILLE_FUNCTION friend Tensor operator*(const Scalar &s, const Tensor &a) {
    return from([&](int i) QUADRILLE_INLINE { return s * a[i]; });
  }
  /// Multiplication by a scalar.
  /// @param a The tensor.
  /// @param s The scalar.
  /// @return s a.
  QUADRILLE_FUNCTION friend Tensor operator*(const Tensor &a, const Scalar &s) { return s * a; }
  /// Division by a scalar, computed as a product with its reciprocal.
  /// @param a The tensor.
  /// @param s The scalar.
  /// @return a / s.
  QUADRILLE_FUNCTION friend Tensor operator/(const Tensor &a, const Scalar &s) { return (Scalar(1) / s) * a; }
};

/// A matrix of fixed size, stored as a vector of rows.
/// @tparam T The number type.
/// @tparam rows,columns The size.
template <typename T, int rows, int columns = rows>
using Matrix = Tensor<Tensor<T, columns>, rows>;

/// The inner product of two vectors, or the product of a transposed matrix and a vector.
/// @tparam T The number type.
/// @tparam Entry T, or the row type of a matrix.
/// @tparam n The number of entries or rows.
/// @param a A vector.
/// @param b A vector or a matrix.
/// @return The sum of `a[i] * b[i]`. For a matrix this is bᵀ a.
template <typename T, typename Entry, int n>
QUADRILLE_FUNCTION Entry dot(const Tensor<T, n> &a, const Tensor<Entry, n> &b) {
  Entry sum = a[0] * b[0];
  QUADRILLE_UNROLL
  for (int i = 1; i < n; ++i)
    sum = sum + a[i] * b[i];
  return sum;
}

/// The matrix-vector product.
/// @tparam T The number type.
/// @tparam rows,columns The size of the matrix.
/// @param m The matrix.
/// @param v The vector.
/// @return m v.
template <typename T, int rows, int columns>
QUADRILLE_FUNCTION Tensor<T, rows> operator*(const Matrix<T, rows, columns> &m, const Tensor<T, columns> &v) {
  return Tensor<T, rows>::from([&](int i) QUADRILLE_INLINE { return dot(m[i], v); });
}

/// The cross product in 3D.
/// @tparam T The number type.
/// @param a,b The operands.
/// @return a × b.
template <typename T>
QUADRILLE_FUNCTION Tensor<T, 3> cross(const Tensor<T, 3> &a, const Tensor<T, 3> &b) {
  return {{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
}

/// The transpose of a matrix.
/// @tparam T The number type.
/// @tparam rows,columns The size of `m`.
/// @param m The matrix.
/// @return mᵀ.
template <typename T, int rows, int columns>
QUADRILLE_FUNCTION Matrix<T, columns, rows> transpose(const Matrix<T, rows, columns> &m) {
  return Matrix<T, columns, rows>::from([&](int i) QUADRILLE_INLINE {
    return Tensor<T, rows>::from([&](int j) QUADRILLE_INLINE { return m[j][i]; });
  });
}

/// The trace of a square matrix.
/// @tparam T The number type.
/// @tparam n The number of rows.
/// @param m The matrix.
/// @return The sum of its diagonal entries.
template <typename T, int n>
QUADRILLE_FUNCTION T trace(const Matrix<T, n> &m) {
  T sum = m[0][0];
  QUADRILLE_UNROLL
  for (int i = 1; i < n; ++i)
    sum = sum + m[i][i];
  return sum;
}

/// Adds a multiple of the identity to a square matrix.
/// @tparam T The number type.
/// @tparam n The number of rows.
/// @param m The matrix.
/// @param s The multiple.
/// @return m + s I.
template <typename T, int n>
QUADRILLE_FUNCTION Matrix<T, n> plus_identity(const Matrix<T, n> &m,
                                              const typename detail::ScalarOf<T>::Type &s) {
  Matrix<T, n> sum = m;
  QUADRILLE_UNROLL
  for (int i = 0; i < n; ++i)
    sum[i][i] = sum[i][i] + s;
  return sum;
}

/// The cofactor matrix.
/// @tparam T The number type.
/// @tparam n The number of rows: 2 or 3.
/// @param m The matrix.
/// @return The determinant of `m` times its inverse transpose.
template <typename T, int n>
QUADRILLE_FUNCTION Matrix<T, n> cofactors(const Matrix<T, n> &m) {
  if constexpr (n == 2)
    return {{{{m[1][1], -m[1][0]}}, {{-m[0][1], m[0][0]}}}};
  else
    return {{cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])}};
}

/// The determinant of a square matrix.
/// @tparam T The number type.
/// @tparam n The number of rows: 2 or 3.
/// @param m The matrix.
/// @return det m.
template <typename T, int n>
QUADRILLE_FUNCTION T determinant(const Matrix<T, n> &m) {
  return dot(m[n - 1], cofactors(m)[n - 1]);
}

/// The inverse of a square matrix, by Cramer's rule.
/// @tparam T The number type.
/// @tparam n The number of rows: 2 or 3.
/// @param m The matrix. A singular one gives entries that are not finite.
/// @return m⁻¹.
template <typename T, int n>
QUADRILLE_FUNCTION Matrix<T, n> inverse(const Matrix<T, n> &m) {
  return transpose(cofactors(m)) / determinant(m);
}

/// The matrix product.
/// @tparam T The number type.
/// @tparam rows,columns The size of the result.
/// @tparam inner The number of columns of `a`, and of rows of `b`.
/// @param a,b The operands.
/// @return a b.
template <typename T, int rows, int inner, int columns>
QUADRILLE_FUNCTION Matrix<T, rows, columns> operator*(const Matrix<T, rows, inner> &a,
                                                      const Matrix<T, inner, columns> &b) {
  return Matrix<T, rows, columns>::from([&](int i) QUADRILLE_INLINE { return dot(a[i], b); });
}

/// The outer product of two vectors.
/// @tparam T The number type.
/// @tparam rows,columns The sizes of `a` and `b`.
/// @param a,b The operands.
/// @return The matrix with the entries `a[i] * b[j]`.
template <typename T, int rows, int columns>
QUADRILLE_FUNCTION Matrix<T, rows, columns> outer(const Tensor<T, rows> &a, const Tensor<T, columns> &b) {
  return Matrix<T, rows, columns>::from([&](int i) QUADRILLE_INLINE { return a[i] * b; });
}

/// The double contraction a : b of two matrices.
/// @tparam T The number type.
/// @tparam rows,columns The size of both.
/// @param a,b The operands.
/// @return The sum of `a[i][j] * b[i][j]`.
template <typename T, int rows, int columns>
QUADRILLE_FUNCTION T double_dot(const Matrix<T, rows, columns> &a, const Matrix<T, rows, columns> &b) {
  T sum = dot(a[0], b[0]);
  QUADRILLE_UNROLL
  for (int i = 1; i < rows; ++i)
    sum = sum + dot(a[i], b[i]);
  return sum;
}

/// Copies consecutive entries of a vector, or rows of a matrix.
/// @tparam first The index of the first entry.
/// @tparam count The number of entries. `first + count` must not exceed n.
/// @tparam Entry,n The entry type and the size of `t`.
/// @param t The tensor.
/// @return The entries from `first` to `first + count - 1`.
template <int first, int count, typename Entry, int n>
QUADRILLE_FUNCTION Tensor<Entry, count> slice(const Tensor<Entry, n> &t) {
  static_assert(first + count <= n, "quadrille: slice() reaches past the last entry.");
  return Tensor<Entry, count>::from([&](int i) QUADRILLE_INLINE { return t[first + i]; });
}

/// Concatenates two vectors, or the rows of two matrices.
/// @tparam Entry The entry type.
/// @tparam m,n The sizes of `a` and `b`.
/// @param a,b The tensors.
/// @return The entries of `a`, followed by those of `b`.
template <typename Entry, int m, int n>
QUADRILLE_FUNCTION Tensor<Entry, m + n> join(const Tensor<Entry, m> &a, const Tensor<Entry, n> &b) {
  return Tensor<Entry, m + n>::from([&](int i) QUADRILLE_INLINE { return i < m ? a[i] : b[i - m]; });
}

/// Appends an entry to a vector, or a row to a matrix.
/// @tparam Entry,n The entry type and the size of `t`.
/// @param t The tensor.
/// @param last The entry to append.
/// @return The entries of `t`, followed by `last`.
template <typename Entry, int n>
QUADRILLE_FUNCTION Tensor<Entry, n + 1> append(const Tensor<Entry, n> &t,
                                               const std::type_identity_t<Entry> &last) {
  return join(t, Tensor<Entry, 1>{{last}});
}

/// An integer power, usable in constant expressions.
/// @param base The base.
/// @param exponent The exponent, which must not be negative.
/// @return `base` to the power `exponent`.
constexpr int power(int base, int exponent) {
  int product = 1;
  for (int i = 0; i < exponent; ++i)
    product *= base;
  return product;
}

/// @}

} // namespace quadrille
