// The Chebyshev iteration on D⁻¹A, with one pass over the vectors for each application of A.
#pragma once

#include <quadrille/solvers/detail/spectrum.h>
#include <quadrille/solvers/jacobi.h>
#include <quadrille/solvers/multigrid/level_smoother.h>

namespace quadrille::detail {

/// x_(k+1) = x_k + momentum (x_k - x_(k-1)) + length M (b - A x_k)
struct ChebyshevStep {
  double momentum, length;
};
/// The steps whose error polynomial has the smallest maximum on an interval of the spectrum of M A.
std::vector<ChebyshevStep> compute_chebyshev_steps(Interval interval, int degree);

/// Works on the unconstrained rows, and keeps the other entries of an initial guess. Only the constructors
/// allocate and wait for the device. All but the getters are collective.
template <typename Number>
class ChebyshevSmoother final : public LevelSmoother<Number> {
public:
  /// `apply_operator` gets a dst of zeros. Rows whose inverse diagonal is zero count as constrained.
  ChebyshevSmoother(ApplyFunction<Number> apply_operator, Vector<Number> inverse_diagonal,
                    const ChebyshevOptions &options);
  /// Takes the operator's diagonal, and shares its tables.
  ChebyshevSmoother(const Operator<Number> &A, Vector<Number> diagonal, const ChebyshevOptions &options);
  /// Takes the diagonal and the eigenvalue estimate from a smoother of the same operator in float.
  ChebyshevSmoother(const Operator<Number> &A, const ChebyshevSmoother<float> &float_smoother);

  void apply_with_zero_guess(Vector<Number> &x, const Vector<Number> &b) override;
  void apply_with_initial_guess(Vector<Number> &x, const Vector<Number> &b) override;
  /// The conversions of these two functions are fused into the first and the last pass.
  void convert_and_presmooth(Vector<Number> &x, Vector<Number> &b, const Vector<double> &source,
                             const double *scale) override;
  void postsmooth_and_convert(Vector<Number> &x, const Vector<Number> &b, Vector<double> &result,
                              const double *scale) override;
  Vector<Number> &compute_product(const Vector<Number> &x) override;

  const std::shared_ptr<const Layout> &layout() const { return inverse_diagonal_.layout(); }
  double get_largest_eigenvalue() const { return largest_eigenvalue_; }

private:
  template <typename Other>
  friend class ChebyshevSmoother;

  template <typename Write>
  void run_steps(std::size_t first_step, Vector<Number> &x, const Vector<Number> &b, const Write &write_last);

  ApplyFunction<Number> apply_operator_;
  /// `product_` is zero between steps.
  Vector<Number> inverse_diagonal_, second_iterate_, product_;
  double largest_eigenvalue_ = 1;
  std::vector<ChebyshevStep> steps_;
};

} // namespace quadrille::detail
