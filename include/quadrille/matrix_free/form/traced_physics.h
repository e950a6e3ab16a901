// Determines the properties of a point-wise physics from calls with tracers, on the host.
#pragma once

#include <quadrille/matrix_free/form/kernel_list.h>
#include <quadrille/matrix_free/form/tracer.h>

namespace quadrille::detail {

/// A physics with its type erased, so that the analysis is compiled once.
struct TracedPhysics {
  int dim, n_components, n_sides;
  int n_coefficients; ///< Including the scalars of a Face.
  bool is_expression, declared_isotropic, declared_componentwise;
  const void *physics;
  /// `in` and `out` have, for each side and component, the gradient and then the value.
  void (*call)(const void *physics, const Tracer *in, Tracer *coefficients, Tracer *out);
};

ProbeResult analyze_physics(const TracedPhysics &physics);

} // namespace quadrille::detail
