// Device code as a user would write it.
#pragma once

#include <quadrille/blas/vector.h>

/// The sums of x_i and x_i^2, and the largest of -i x_i.
std::array<double, 3> compute_moments_and_maximum(const quadrille::Vector<double> &x);

/// conj(1 + 2i) * 5, summed over 5 entries.
std::complex<double> compute_dot_of_kokkos_views();

/// Solves diagonal_i x_i = 1.
struct DiagonalCg {
  explicit DiagonalCg(const quadrille::Vector<double> &diagonal, quadrille::blas::Stream stream = nullptr);
  void iterate(int steps);

  quadrille::blas::Handle<double> blas;
  quadrille::Vector<double> diagonal, x, r, p, q;
  quadrille::DeviceArray<double> rho, new_rho, p_dot_q;
};
