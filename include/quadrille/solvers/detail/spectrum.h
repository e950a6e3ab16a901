// Estimates the extreme eigenvalues of an operator.
#pragma once

#include <quadrille/blas/apply_function.h>

#include <string>

namespace quadrille::detail {

struct Interval {
  double lower = 1, upper = 1;
};

/// Collective. The extreme Ritz values of M A after at most `max_steps` Lanczos steps from the residual `r`.
/// They lie inside the spectrum. M is symmetric positive semidefinite. Throws if they show that A is
/// indefinite, or are not finite.
template <typename Number>
Interval estimate_spectrum(const ApplyFunction<Number> &A, const ApplyFunction<Number> &M, Vector<Number> r,
                           int max_steps);

/// Collective. Throws because `evidence` shows that A is not symmetric positive semidefinite. The message
/// says whether A is nonsymmetric or indefinite.
template <typename Number>
[[noreturn]] void fail_not_positive(const ApplyFunction<Number> &A,
                                    const std::shared_ptr<const Layout> &layout, const std::string &evidence);

} // namespace quadrille::detail
