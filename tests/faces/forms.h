// Independent implementations of the tested face terms, for compute_face_reference().
#pragma once

#include "face_reference.h"

/// Has period 1 in x, as the periodic meshes of the tests require.
template <int dim>
double conductivity(const dealii::Point<dim> &x) {
  return 2 + std::sin(2 * dealii::numbers::PI * x[0]) + x[1];
}

/// Has period 1 in x.
template <int dim>
dealii::Tensor<1, dim> velocity(const dealii::Point<dim> &x) {
  dealii::Tensor<1, dim> b;
  for (int d = 0; d < dim; ++d)
    b[d] = std::cos(2 * dealii::numbers::PI * x[0] + 3 * x[dim - 1] + d);
  return b;
}

/// Returns the interior penalty term if `n_sides` is 2, and Nitsche's term if it is 1.
template <int dim>
FaceForm<dim> make_penalty_form(int n_sides, double penalty,
                                double (*coefficient)(const dealii::Point<dim> &) = conductivity<dim>) {
  return [=](const FacePoint<dim> &point, const SideValues<dim> &u) {
    SideValues<dim> factors;
    const double k = coefficient(point.x);
    for (int c = 0; c < 3; ++c) {
      const double jump = u.value[0][c] - u.value[1][c];
      factors.value[0][c] = k * (penalty * point.inverse_length * jump -
                                 point.normal * (u.gradient[0][c] + u.gradient[1][c]) / n_sides);
      factors.value[1][c] = -factors.value[0][c];
      factors.gradient[0][c] = factors.gradient[1][c] = -k * jump / n_sides * point.normal;
    }
    return factors;
  };
}

template <int dim>
SideValues<dim> robin_form(const FacePoint<dim> &point, const SideValues<dim> &u) {
  SideValues<dim> factors;
  for (int c = 0; c < 3; ++c)
    factors.value[0][c] = conductivity(point.x) * u.value[0][c];
  return factors;
}

template <int dim>
SideValues<dim> upwind_form(const FacePoint<dim> &point, const SideValues<dim> &u) {
  SideValues<dim> factors;
  const double normal_velocity = velocity(point.x) * point.normal;
  for (int c = 0; c < 3; ++c)
    factors.value[1][c] = -(factors.value[0][c] = normal_velocity * u.value[normal_velocity > 0 ? 0 : 1][c]);
  return factors;
}

template <int dim>
SideValues<dim> coupled_form(const FacePoint<dim> &point, const SideValues<dim> &u) {
  SideValues<dim> factors;
  const double c = conductivity(point.x) * point.inverse_length;
  for (int s = 0; s < 2; ++s) {
    const dealii::Tensor<1, dim> n = (1 - 2 * s) * point.normal, b = velocity(point.x),
                                 g = u.gradient[s][0] - u.gradient[1 - s][0] / 2;
    const double u0 = u.value[s][0] - u.value[1 - s][0] / 2, u1 = u.value[s][1] - u.value[1 - s][1] / 2;
    factors.value[s][0] = c * u1 + b * g;
    factors.value[s][1] = u0 + 2 * u1 + n * g;
    factors.gradient[s][0] = u1 * b + g / 4;
    factors.gradient[s][1] = u0 * n + c * g;
  }
  return factors;
}
