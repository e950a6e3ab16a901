// Gauss-Jordan elimination of a small dense block by one thread. Number is real or Kokkos::complex.
#pragma once

#include <quadrille/base/macros.h>
#include <quadrille/blas/detail/abs1.h>

namespace quadrille::detail {

/// Swaps two rows, which may be the same, and multiplies the new `row` by `scale`.
template <typename Number>
QUADRILLE_FUNCTION void swap_and_scale_rows(Number *row, Number *pivot_row, int length, const Number &scale) {
  for (int c = 0; c < length; ++c) {
    const Number scaled = scale * pivot_row[c];
    pivot_row[c] = row[c];
    row[c] = scaled;
  }
}

/// Replaces `rhs` (n × n_rhs) by block⁻¹ rhs, with row pivoting, and overwrites `block` (n × n). Both are
/// row-major and contiguous. Returns false, with `rhs` unspecified, if a pivot is zero or NaN.
template <typename Number>
QUADRILLE_FUNCTION bool solve_block(Number *block, Number *rhs, int n, int n_rhs) {
  for (int k = 0; k < n; ++k) {
    int pivot = k;
    for (int r = k + 1; r < n; ++r)
      if (abs1<double>(block[r * n + k]) > abs1<double>(block[pivot * n + k]))
        pivot = r;
    if (!(abs1<double>(block[pivot * n + k]) > 0))
      return false;
    const Number scale = Number(1) / block[pivot * n + k];
    swap_and_scale_rows(block + k * n + k, block + pivot * n + k, n - k, scale);
    swap_and_scale_rows(rhs + k * n_rhs, rhs + pivot * n_rhs, n_rhs, scale);
    for (int r = 0; r < n; ++r) {
      if (r == k)
        continue;
      const Number factor = block[r * n + k];
      for (int c = k; c < n; ++c)
        block[r * n + c] -= factor * block[k * n + c];
      for (int c = 0; c < n_rhs; ++c)
        rhs[r * n_rhs + c] -= factor * rhs[k * n_rhs + c];
    }
  }
  return true;
}

/// Sets `inverse` to block⁻¹ and overwrites `block`. Returns false if a pivot is zero or NaN.
template <typename Number>
QUADRILLE_FUNCTION bool invert_block(Number *block, Number *inverse, int n) {
  for (int k = 0; k < n * n; ++k)
    inverse[k] = Number(k % (n + 1) == 0 ? 1 : 0);
  return solve_block(block, inverse, n, n);
}

} // namespace quadrille::detail
