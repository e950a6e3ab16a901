// The functors of the reductions, and the finalizers that compute their results from a total.
#pragma once

#include "entrywise_functors.h"

#include <quadrille/blas/detail/abs1.h>
#include <quadrille/blas/handle.h>
#include <quadrille/blas/kernels.h>
#include <quadrille/blas/totals.h>

#include <cmath>

namespace quadrille::detail::vector_kernels {

using blas::Handle;
using blas::Largest;
using blas::Sums;

template <typename R>
QUADRILLE_FUNCTION Sums<R, 1> to_sums(R x) {
  return {{x}};
}
template <typename R>
QUADRILLE_FUNCTION Sums<R, 2> to_sums(const Kokkos::complex<R> &x) {
  return {{x.real(), x.imag()}};
}

template <typename R>
QUADRILLE_FUNCTION R conjugate(R x) {
  return x;
}
template <typename R>
QUADRILLE_FUNCTION Kokkos::complex<R> conjugate(const Kokkos::complex<R> &x) {
  return {x.real(), -x.imag()};
}

template <typename R>
QUADRILLE_FUNCTION R modulus(R x) {
  return std::fabs(x);
}
template <typename R>
QUADRILLE_FUNCTION R modulus(const Kokkos::complex<R> &x) {
  return std::hypot(x.real(), x.imag());
}

template <bool conjugates_x>
struct DotTerm {
  template <typename N>
  QUADRILLE_FUNCTION auto operator()(const N &x, const N &y) const {
    return to_sums((conjugates_x ? conjugate(x) : x) * y);
  }
};

struct MagnitudeTerm {
  template <typename N>
  QUADRILLE_FUNCTION auto operator()(const N &x) const {
    return to_sums(abs1<Real<N>>(x));
  }
};

/// A key and an index. Joining selects the largest key and, among equal keys, the lowest index.
struct FirstLargest {
  std::int64_t part[2];

  static QUADRILLE_FUNCTION FirstLargest identity() { return {{-1, -1}}; }
  static QUADRILLE_FUNCTION FirstLargest join(const FirstLargest &a, const FirstLargest &b) {
    const bool is_b_larger = (b.part[0] > a.part[0]) | ((b.part[0] == a.part[0]) & (b.part[1] < a.part[1]));
    return {{is_b_larger ? b.part[0] : a.part[0], is_b_larger ? b.part[1] : a.part[1]}};
  }
};

/// Returns the bits of the magnitude, which sort in the same order. All NaNs map to one key above infinity.
template <typename N>
QUADRILLE_FUNCTION auto get_sort_key(const N &x) {
  const auto magnitude = abs1<Real<N>>(x);
  const auto bits = get_bits(magnitude);
  constexpr auto first_nan =
      static_cast<decltype(bits)>(sizeof(magnitude) == 4 ? 0x7f800001 : 0x7ff0000000000001);
  return bits < first_nan ? bits : first_nan;
}

struct IamaxTerm {
  template <typename N>
  QUADRILLE_FUNCTION FirstLargest operator()(std::int64_t i, const N &x) const {
    return {{static_cast<std::int64_t>(get_sort_key(x)), i}};
  }
};

struct IamaxResult {
  static constexpr int max_parts = 1, n_parts = 1;
  QUADRILLE_FUNCTION void operator()(const FirstLargest &total, GlobalIndex *result) const {
    *result = total.part[1];
  }
};

/// The functor and finalizer of iamax for float keys and indices below 2^32. It packs both into one integer,
/// which halves the instruction count.
struct PackedIamax {
  static constexpr int max_parts = 1, n_parts = 1;
  static constexpr std::int64_t max_index = 0xffffffff;

  template <typename N>
  QUADRILLE_FUNCTION Largest<std::int64_t> operator()(std::int64_t i, const N &x) const {
    return {{static_cast<std::int64_t>(get_sort_key(x)) << 32 | ~static_cast<std::uint32_t>(i)}};
  }
  QUADRILLE_FUNCTION void operator()(const Largest<std::int64_t> &total, GlobalIndex *result) const {
    *result = total.part[0] < 0 ? -1 : ~total.part[0] & max_index;
  }
};

/// Sums of squares that cannot overflow or underflow. Squares of floats fit a double. A double contributes to
/// one of three sums, of which two are scaled by a power of two (Blue's algorithm).
template <typename R>
struct SumOfSquares {
  static constexpr int n_sums = std::is_same_v<R, float> ? 1 : 3;
  static constexpr double upper_threshold = 0x1p486, lower_threshold = 0x1p-511, scale_down = 0x1p-538,
                          scale_up = 0x1p537;

  static QUADRILLE_FUNCTION Sums<double, n_sums> compute_squares(R x) {
    const double magnitude = std::fabs(x);
    if constexpr (n_sums == 1) {
      return {{magnitude * magnitude}};
    } else {
      const double high = select_or_zero(magnitude > upper_threshold, magnitude),
                   low = select_or_zero(magnitude < lower_threshold, magnitude);
      const double middle =
          select_or_zero(!((magnitude > upper_threshold) | (magnitude < lower_threshold)), magnitude);
      return {
          {middle * middle, (high * scale_down) * (high * scale_down), (low * scale_up) * (low * scale_up)}};
    }
  }
  static QUADRILLE_FUNCTION Sums<double, n_sums> compute_squares(const Kokkos::complex<R> &x) {
    return Sums<double, n_sums>::join(compute_squares(x.real()), compute_squares(x.imag()));
  }

  static QUADRILLE_FUNCTION R compute_norm(const double *sums) {
    if constexpr (n_sums == 3) {
      if (sums[1] > 0)
        return std::sqrt(sums[1] + sums[0] * scale_down * scale_down) / scale_down;
      if (sums[2] > 0)
        return std::hypot(std::sqrt(sums[0]), std::sqrt(sums[2]) / scale_up);
    }
    return static_cast<R>(std::sqrt(sums[0]));
  }
};

template <typename R>
struct NormTerms {
  template <typename... N>
  QUADRILLE_FUNCTION auto operator()(const N &...x) const {
    constexpr int sums_per_vector = SumOfSquares<R>::n_sums;
    Sums<double, sums_per_vector * sizeof...(N)> total;
    int next = 0;
    const auto append = [&](const Sums<double, sums_per_vector> &squares) {
      QUADRILLE_UNROLL
      for (int s = 0; s < sums_per_vector; ++s)
        total.part[next++] = squares.part[s];
    };
    (append(SumOfSquares<R>::compute_squares(x)), ...);
    return total;
  }
};

template <typename R>
struct NormResults {
  static constexpr int max_parts = Handle<R>::max_vectors;
  int n_parts;

  template <int k>
  QUADRILLE_FUNCTION void operator()(const Sums<double, k> &total, R *results) const {
    for (int v = 0; v < k / SumOfSquares<R>::n_sums && v < n_parts; ++v)
      results[v] = SumOfSquares<R>::compute_norm(total.part + v * SumOfSquares<R>::n_sums);
  }
};

/// The Gram matrix of a few vectors. Computing all products costs less than loading the vectors, and needs no
/// run-time selection. The sums are the real parts on and above the diagonal, column by column, then the
/// imaginary parts above it.
struct GramTerms {
  static constexpr int get_real_index(int i, int j) { return j * (j + 1) / 2 + i; }
  static constexpr int get_imaginary_index(int m, int i, int j) {
    return get_real_index(0, m) + get_real_index(i, j - 1);
  }

  template <typename N, typename... More>
  QUADRILLE_FUNCTION auto operator()(const N &first, const More &...more) const {
    constexpr int m = 1 + sizeof...(More);
    constexpr int last = n_parts<N> - 1;
    // Real arrays, because a CPU compiler would not keep an array of complex numbers in registers.
    const Real<N> re[m] = {to_sums(first).part[0], to_sums(more).part[0]...};
    const Real<N> im[m] = {to_sums(first).part[last], to_sums(more).part[last]...};
    Sums<Real<N>, is_complex<N> ? m * m : get_real_index(0, m)> sums;
    QUADRILLE_UNROLL
    for (int j = 0; j < m; ++j) {
      QUADRILLE_UNROLL
      for (int i = 0; i < m; ++i) {
        if (i <= j)
          sums.part[get_real_index(i, j)] = is_complex<N> ? re[i] * re[j] + im[i] * im[j] : re[i] * re[j];
        if (i < j && is_complex<N>)
          sums.part[get_imaginary_index(m, i, j)] = re[i] * im[j] - im[i] * re[j];
      }
    }
    return sums;
  }
};

struct AxpbyGramTerms {
  template <typename N, typename... More>
  QUADRILLE_FUNCTION auto operator()(const N &a, const N &b, N &y, const N &x, const More &...more) const {
    Axpby()(a, x, b, y);
    return GramTerms()(y, x, more...);
  }
};

/// Selects the requested products from the sums of GramTerms.
template <typename T>
struct GramResults {
  static constexpr int max_parts = Handle<T>::max_pairs * blas::n_parts<T>;
  int n_parts = 0;
  std::int8_t part_index[max_parts] = {}, sign[max_parts] = {};

  /// Requests the product of vectors `i` and `j` out of `m` vectors.
  void add_product(int m, int i, int j) {
    const int low = std::min(i, j), high = std::max(i, j);
    add_part(GramTerms::get_real_index(low, high), 1);
    if (is_complex<T>)
      i == j ? add_part(0, 0) : add_part(GramTerms::get_imaginary_index(m, low, high), i < j ? 1 : -1);
  }

  template <typename Total>
  QUADRILLE_FUNCTION void operator()(const Total &total, Real<T> *results) const {
    QUADRILLE_UNROLL
    for (int p = 0; p < max_parts; ++p)
      if (p < n_parts)
        results[p] = sign[p] == 0 ? 0 : sign[p] * total.part[part_index[p]];
  }

private:
  void add_part(int new_index, int new_sign) {
    part_index[n_parts] = static_cast<std::int8_t>(new_index);
    sign[n_parts++] = static_cast<std::int8_t>(new_sign);
  }
};

/// On a rank without entries all vectors compare equal, so its total has fewer products.
template <typename T>
inline constexpr bool sums_results_over_ranks<GramResults<T>> = true;

} // namespace quadrille::detail::vector_kernels
