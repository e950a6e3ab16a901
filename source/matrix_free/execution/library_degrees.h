// Instantiates code only for the degrees and dimensions that the library was configured with.
#pragma once

#include <quadrille/matrix_free/kernel/by_degree.h>

namespace quadrille {

/// Calls f(Constant<dim>, Constant<degree>) if both are configured, and otherwise does nothing.
template <typename F>
void with_library_constants(int dim, int degree, const F &f) {
  dispatch_dim_and_degree(
      dim, degree, [&]<int d, int p>(Constant<d> constant_dim, Constant<p> constant_degree) {
        if constexpr (((QUADRILLE_DIMENSION_MASK >> d) & (QUADRILLE_DEGREE_MASK >> p) & 1) != 0)
          f(constant_dim, constant_degree);
      });
}

} // namespace quadrille
