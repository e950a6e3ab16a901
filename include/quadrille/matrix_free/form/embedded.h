// A rectangular physics as a square one, so that the steps of the cell kernel apply to it.
#pragma once

#include <quadrille/matrix_free/form/signature.h>

#include <algorithm>

namespace quadrille::detail {

/// A rectangular physics with `n_trial` trial components. It ignores further trial components, and gives zero
/// to further test components.
template <typename Physics, int n_trial>
struct Embedded {
  Physics physics;
};

template <typename Physics, int n_trial, int dim, int n>
class Signature<Embedded<Physics, n_trial>, dim, n, false> : public Signature<Physics, dim, n_trial> {
  using Rectangular = Signature<Physics, dim, n_trial>;
  static constexpr int n_test = Rectangular::n_test_components;

public:
  template <typename T>
  QUADRILLE_FUNCTION static void call(const Embedded<Physics, n_trial> &embedded,
                                      const PointData<T, dim, n> &in, T *coefficients,
                                      PointData<T, dim, n> &out) {
    PointData<T, dim, n_trial> trial;
    PointData<T, dim, n_test> test;
    if constexpr (Rectangular::reads_value)
      trial.value = slice<0, n_trial>(in.value);
    if constexpr (Rectangular::reads_gradient)
      trial.gradient = slice<0, n_trial>(in.gradient);
    Rectangular::call(embedded.physics, trial, coefficients, test);
    QUADRILLE_UNROLL
    for (int c = 0; c < n; ++c) {
      if constexpr (Rectangular::tests_value)
        out.value[c] = c < n_test ? test.value[c % n_test] : T(0);
      QUADRILLE_UNROLL
      for (int d = 0; d < dim; ++d)
        if constexpr (Rectangular::tests_gradient)
          out.gradient[c][d] = c < n_test ? test.gradient[c % n_test][d] : T(0);
    }
  }
};

} // namespace quadrille::detail
