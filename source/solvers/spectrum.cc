#include <quadrille/solvers/detail/spectrum.h>

#include <quadrille/blas/detail/random_probes.h>

#include <algorithm>

namespace quadrille::detail {
namespace {

/// Eigenvalue `index`, in ascending order, of a symmetric tridiagonal matrix, by bisection on the signs of
/// the pivots.
double compute_eigenvalue(const std::vector<double> &diagonal, const std::vector<double> &off_diagonal,
                          std::size_t index) {
  double upper = 0;
  for (std::size_t i = 0; i < diagonal.size(); ++i)
    upper = std::max(upper, 3 * std::max(std::abs(diagonal[i]), off_diagonal[i]));
  double lower = -upper;
  for (int iteration = 0; iteration < 60; ++iteration) {
    const double middle = (lower + upper) / 2;
    double pivot = 1;
    std::size_t n_below = 0;
    for (std::size_t i = 0; i < diagonal.size(); ++i) {
      pivot = diagonal[i] - middle - off_diagonal[i] * off_diagonal[i] / pivot;
      n_below += pivot < 0 ? 1 : 0;
    }
    (n_below > index ? upper : lower) = middle;
  }
  return upper;
}

} // namespace

template <typename Number>
void fail_not_positive(const ApplyFunction<Number> &A, const std::shared_ptr<const Layout> &layout,
                       const std::string &evidence) {
  const double asymmetry = measure_transpose_error(A, A, layout);
  require(
      !(asymmetry > probe_tolerance<Number>),
      "the operator is not symmetric; it differs from its transpose by about ", asymmetry,
      " of its norm, which is too much for Chebyshev and Multigrid. Construct them from a symmetric positive "
      "part of the operator, such as its diffusion, and use SolverGMRES.");
  fail(
      "the operator is indefinite: ", evidence,
      ". Check the signs of the coefficients; or use SolverMinRes or SolverGMRES, with a preconditioner from "
      "its positive part.");
}

template <typename Number>
Interval estimate_spectrum(const ApplyFunction<Number> &A, const ApplyFunction<Number> &M, Vector<Number> r,
                           int max_steps) {
  Vector<Number> previous, z, product;
  r.layout()->get_communicator().collectively([&] {
    for (Vector<Number> *v : {&previous, &z, &product})
      v->reinit(r);
  });
  blas::Handle<Number> blas;
  // The vectors are the Lanczos basis times `norm`, which saves passes that only scale.
  std::vector<double> diagonal, off_diagonal;
  double previous_norm = 1, pivot = 1, residual_reduction = 1;
  for (int step = 0; step < max_steps; ++step) {
    M(z, r);
    const double norm = std::sqrt(std::max<double>(blas.dot(r, z), 0));
    if (norm <= (step == 0 ? 0 : 1e-4 * std::abs(diagonal.back())))
      break;
    // This is the relative residual of CG. Steps after convergence would amplify rounding errors in the null
    // space of a singular A, and find its eigenvalue 0.
    residual_reduction *= step == 0 ? 1 : norm / std::abs(pivot);
    if (residual_reduction < 1e-7)
      break;
    A(product, z);
    diagonal.push_back(blas.dot(z, product) / (norm * norm));
    off_diagonal.push_back(step == 0 ? 0 : norm);
    pivot = diagonal.back() - off_diagonal.back() * off_diagonal.back() / pivot;
    require(std::isfinite(diagonal.back()),
            "the operator gives NaN or infinity. Check its physics and coefficients.");
    blas.axpby(1 / norm, product, -norm / previous_norm, previous);
    blas.axpy(-diagonal.back() / norm, r, previous);
    r.swap(previous);
    previous_norm = norm;
  }
  if (diagonal.empty())
    return {};
  const Interval ritz{compute_eigenvalue(diagonal, off_diagonal, 0),
                      compute_eigenvalue(diagonal, off_diagonal, diagonal.size() - 1)};
  if (!(ritz.lower > -1e-3 * ritz.upper && ritz.upper > 0))
    fail_not_positive(A, r.layout(),
                      "preconditioned, it has an eigenvalue of " + std::to_string(ritz.lower) + " or less");
  return ritz;
}

template void fail_not_positive(const ApplyFunction<float> &, const std::shared_ptr<const Layout> &,
                                const std::string &);
template void fail_not_positive(const ApplyFunction<double> &, const std::shared_ptr<const Layout> &,
                                const std::string &);
template Interval estimate_spectrum(const ApplyFunction<float> &, const ApplyFunction<float> &, Vector<float>,
                                    int);
template Interval estimate_spectrum(const ApplyFunction<double> &, const ApplyFunction<double> &,
                                    Vector<double>, int);

} // namespace quadrille::detail
