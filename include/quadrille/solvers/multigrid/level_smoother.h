// What the V-cycle needs of a level besides smoothing.
#pragma once

#include <quadrille/solvers/smoother.h>

namespace quadrille::detail {

/// A Smoother with the operations that it can fuse into its passes, or for which it can share its vectors.
/// All functions are collective, and leave zero in constrained rows where x had zero or no initial guess.
template <typename Number>
class LevelSmoother : public Smoother<Number> {
public:
  /// Sets b = source / *scale, and calls apply_with_zero_guess(x, b). `scale` points to device memory.
  virtual void convert_and_presmooth(Vector<Number> &x, Vector<Number> &b, const Vector<double> &source,
                                     const double *scale) = 0;
  /// Sets `result` to *scale times the result of apply_with_initial_guess(x, b). Leaves x unspecified.
  virtual void postsmooth_and_convert(Vector<Number> &x, const Vector<Number> &b, Vector<double> &result,
                                      const double *scale) = 0;
  /// Returns A x on the unconstrained rows, in a vector that the caller must reset to zero.
  virtual Vector<Number> &compute_product(const Vector<Number> &x) = 0;
};

} // namespace quadrille::detail
