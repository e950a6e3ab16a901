// The transpose of a linear physics.
#pragma once

#include <quadrille/matrix_free/form/signature.h>
#include <quadrille/matrix_free/kernel/pack.h>

namespace quadrille::detail {

/// Replaces a Signature. It reads the parts that the physics tests, and tests the parts that the physics
/// reads. Each entry of its result is the inner product of the input with the physics applied to a unit
/// input.
template <typename Physics, int dim, int n>
struct Transposed : Signature<Physics, dim, n> {
  using Forward = Signature<Physics, dim, n>;
  static constexpr bool reads_value = Forward::tests_value, reads_gradient = Forward::tests_gradient;
  static constexpr bool tests_value = Forward::reads_value, tests_gradient = Forward::reads_gradient;
  static constexpr std::uint64_t written = 0;

  template <typename T>
  QUADRILLE_FUNCTION static void call(const Physics &physics, const PointData<T, dim, n> &in, T *coefficients,
                                      PointData<T, dim, n> &out) {
    // Part dim of a component is its value.
    const auto get_part = [](auto &data, int c, int d)
                              QUADRILLE_INLINE { return d < dim ? &data.gradient[c][d] : &data.value[c]; };
    const auto for_each_part = [](bool values, bool gradients, const auto &f) QUADRILLE_INLINE {
      unroll_loop<n *(dim + 1)>([&](int e) QUADRILLE_INLINE {
        if (e % (dim + 1) < dim ? gradients : values)
          f(e / (dim + 1), e % (dim + 1));
      });
    };
    const auto compute_entry = [&](int component, int direction) QUADRILLE_INLINE {
      PointData<T, dim, n> unit, image;
      for_each_part(tests_value, tests_gradient, [&](int c, int d) QUADRILLE_INLINE {
        *get_part(unit, c, d) = T(c == component && d == direction ? 1 : 0);
      });
      Forward::call(physics, unit, coefficients, image);
      T sum(-0.F);
      for_each_part(reads_value, reads_gradient, [&](int c, int d) QUADRILLE_INLINE {
        sum = sum + *get_part(image, c, d) * *get_part(in, c, d);
      });
      for_each_part(tests_value, tests_gradient, [&](int c, int d) QUADRILLE_INLINE {
        if (c == component && d == direction)
          *get_part(out, c, d) = sum;
      });
    };
    if constexpr (n == 1) {
      for_each_part(tests_value, tests_gradient, compute_entry);
    } else {
      // A loop, so that the physics of a system is compiled only once.
      out = {};
      QUADRILLE_KEEP_LOOP
      for (int e = tests_gradient ? 0 : n * dim; e < n * (tests_value ? dim + 1 : dim); ++e)
        compute_entry(e % n, e / n);
    }
  }
};

} // namespace quadrille::detail
