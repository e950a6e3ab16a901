// Dispatches on a run-time dimension and degree, to make them compile-time constants.
#pragma once

#include <quadrille/matrix_free/tables.h>

namespace quadrille::detail {

template <int n>
using Constant = std::integral_constant<int, n>;

/// Calls f(Constant<n>) if first <= n <= last.
template <int first, int last, typename F>
void dispatch_integer(int n, const F &f) {
  if (n == first)
    f(Constant<first>());
  else if constexpr (first < last)
    dispatch_integer<first + 1, last>(n, f);
}

/// Calls f(Constant<dim>, Constant<degree>).
template <typename F>
void dispatch_dim_and_degree(int dim, int degree, const F &f) {
  dispatch_integer<1, max_degree>(degree,
                                  [&](auto p) { dim == 2 ? f(Constant<2>(), p) : f(Constant<3>(), p); });
}

} // namespace quadrille::detail
