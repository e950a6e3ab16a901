#include "vector_range.h"

#include <quadrille/blas/kernels.h>

namespace quadrille::detail {
namespace {

struct SignedNonzeroEntry {
  double sign;
  template <typename Number>
  QUADRILLE_FUNCTION blas::Largest<double> operator()(Number x) const {
    return {{x != 0 ? sign * x : -HUGE_VAL}};
  }
};

struct BoundedMagnitude {
  QUADRILLE_FUNCTION blas::Largest<double> operator()(double x) const {
    const double magnitude = x < 0 ? -x : x;
    return {{magnitude < 1e-300 ? 1e-300 : magnitude}};
  }
};

} // namespace

template <typename Number>
Interval compute_nonzero_range(const Vector<Number> &x) {
  blas::Workspace workspace;
  const auto compute_maximum = [&](double sign) {
    return blas::reduce("quadrille: range", workspace, SignedNonzeroEntry{sign}, blas::reads(x)).part[0];
  };
  const double lower = -compute_maximum(-1);
  return {lower, compute_maximum(1)};
}

void compute_scale(const Vector<double> &x, blas::Workspace &workspace, DeviceArray<double> &scale) {
  blas::reduce_on_device("quadrille: scale", workspace, blas::Span(scale), BoundedMagnitude{},
                         blas::reads(x));
}

template Interval compute_nonzero_range(const Vector<float> &);
template Interval compute_nonzero_range(const Vector<double> &);

} // namespace quadrille::detail
