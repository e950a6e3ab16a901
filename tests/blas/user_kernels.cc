#include "user_kernels.h"

#include <quadrille/base/runtime.h>
#include <quadrille/blas/kernels.h>

using namespace quadrille;
using namespace quadrille::blas;

std::array<double, 3> compute_moments_and_maximum(const Vector<double> &x) {
  Workspace workspace;
  const auto moments =
      reduce("moments", workspace, KOKKOS_LAMBDA(double x) { return Sums<double, 2>{{x, x * x}}; }, reads(x));
  const auto largest = reduce(
      "largest", workspace, KOKKOS_LAMBDA(std::int64_t i, double x) { return Largest<double>{{-i * x}}; },
      Indices{x.layout()->get_first_owned()}, reads(x));
  return {moments.part[0], moments.part[1], largest.part[0]};
}

std::complex<double> compute_dot_of_kokkos_views() {
  runtime::initialize();
  const Kokkos::View<Kokkos::complex<double> *> x("x", 5);
  Vector<std::complex<double>> y(5);
  Handle<std::complex<double>> blas;
  blas.fill(Kokkos::complex<double>(1, 2), {x.data(), x.size()});
  Kokkos::deep_copy(Kokkos::View<Kokkos::complex<double> *>(y.data_as<Kokkos::complex<double>>(), 5), 5);
  return blas.dot({x.data(), x.size()}, y);
}

DiagonalCg::DiagonalCg(const Vector<double> &diagonal, Stream stream)
    : blas(stream), diagonal(diagonal), x(diagonal.layout()), r(x), p(x), q(x), rho("rho", 1),
      new_rho("rho", 1), p_dot_q("p.q", 1) {
  synchronize(nullptr);
  blas.fill(1, r);
  blas.copy(r, p);
  blas.dot(r, r, rho);
}

void DiagonalCg::iterate(int steps) {
  for (int step = 0; step < steps; ++step) {
    blas.multiply(diagonal, p, q);
    blas.dot(p, q, p_dot_q);
    const Scalar<double> alpha(1, on_device(rho.data()), on_device(p_dot_q.data()));
    reduce_on_device(
        "cg step", blas.workspace(), Span(new_rho),
        KOKKOS_LAMBDA(double alpha, double p, double q, double &x, double &r) {
          x += alpha * p;
          r -= alpha * q;
          return Sums<double, 1>{{r * r}};
        },
        Uniform(alpha), reads(p), reads(q), updates(x), updates(r));
    blas.axpby(1, r, {1, on_device(new_rho.data()), on_device(rho.data())}, p);
    rho.swap(new_rho);
  }
}
