// Instantiates a point-wise physics for tracers. This also rejects a branch on a value in a GPU build, whose
// kernels use plain scalars.
#pragma once

#include <quadrille/matrix_free/form/signature.h>
#include <quadrille/matrix_free/form/traced_physics.h>

namespace quadrille::detail {

template <typename Physics, int dim, int n>
void call_with_tracers(const void *physics, const Tracer *in, Tracer *coefficients, Tracer *out) {
  PointData<Tracer, dim, n> u, factor;
  for (int c = 0; c < n; ++c)
    for (int d = 0; d <= dim; ++d)
      (d < dim ? u.gradient[c][d] : u.value[c]) = *in++;
  Signature<Physics, dim, n>::call(*static_cast<const Physics *>(physics), u, coefficients, factor);
  for (int c = 0; c < n; ++c)
    for (int d = 0; d <= dim; ++d)
      *out++ = d < dim ? factor.gradient[c][d] : factor.value[c];
}

/// n counts the components on all sides.
template <typename Physics, int dim, int n>
ProbeResult probe_physics(const Physics &physics) {
  using Form = Signature<Physics, dim, n>;
  constexpr int side_count = n_sides<Physics> == 2 ? 2 : 1;
  return analyze_physics({dim, n / side_count, side_count, Form::n_coefficients, Form::is_expression,
                          is_isotropic<Physics>, is_componentwise<Physics>, &physics,
                          call_with_tracers<Physics, dim, n>});
}

} // namespace quadrille::detail
