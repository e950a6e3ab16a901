#include <quadrille/solvers/detail/chebyshev_smoother.h>

#include "vector_range.h"

#include <quadrille/blas/detail/random_probes.h>
#include <quadrille/blas/kernels.h>

namespace quadrille::detail {
using blas::reads;
using blas::Uniform;
using blas::updates;
using blas::writes;

namespace {

/// The estimate is a lower bound, and the iteration diverges for eigenvalues slightly above its interval.
constexpr int lanczos_steps = 15;
constexpr double eigenvalue_safety_factor = 1.1;

/// Scales a random residual so that all eigenvectors have similar weights in it, for any cell sizes.
struct ScaleRandomResidual {
  template <typename Number>
  QUADRILLE_FUNCTION void operator()(Number d, Number &r) const {
    r = d > 0 ? r / std::sqrt(d) : 0;
  }
};

template <typename Number>
struct FirstStep {
  Number length;
  QUADRILLE_FUNCTION void operator()(Number d, Number b, Number &x) const { x = length * d * b; }
  QUADRILLE_FUNCTION void operator()(Number d, double scale, double source, Number &b, Number &x) const {
    b = static_cast<Number>(scale * source);
    (*this)(d, b, x);
  }
};

/// Moves 7 values per DoF, or 6 if the previous iterate is zero. It resets `product` to zero for the next
/// application of the operator.
template <typename Number>
struct NextStep {
  Number momentum, length;
  template <typename Out>
  QUADRILLE_FUNCTION void operator()(Number d, Number b, Number &product, Number x, Number previous,
                                     Out scale, Out &next) const {
    next = scale * (x + momentum * (x - previous) + length * d * (b - product));
    product = 0;
  }
};

template <typename Number>
Vector<Number> invert_unconstrained(const CellSpace &space, Vector<Number> diagonal) {
  Vector<Number> inverse = Jacobi(std::move(diagonal)).get_inverse_diagonal();
  space.set_zero(inverse);
  return inverse;
}

template <typename Number>
ApplyFunction<Number> make_product_action(const Operator<Number> &A) {
  return [copy = std::make_shared<Operator<Number>>(A.copy())](
             Vector<Number> &dst, const Vector<Number> &src) { copy->vmult_into_zeros(dst, src); };
}

} // namespace

std::vector<ChebyshevStep> compute_chebyshev_steps(Interval interval, int degree) {
  const double center = (interval.upper + interval.lower) / 2, radius = (interval.upper - interval.lower) / 2;
  std::vector<ChebyshevStep> steps{{0, 1 / center}};
  for (double rho = radius / center; static_cast<int>(steps.size()) < degree;) {
    const double next = radius / (2 * center - radius * rho);
    steps.push_back({next * rho, 2 / (2 * center - radius * rho)});
    rho = next;
  }
  return steps;
}

template <typename Number>
ChebyshevSmoother<Number>::ChebyshevSmoother(ApplyFunction<Number> apply_operator,
                                             Vector<Number> inverse_diagonal, const ChebyshevOptions &options)
    : apply_operator_(std::move(apply_operator)), inverse_diagonal_(std::move(inverse_diagonal)) {
  require(options.degree >= 1 && options.range > 1 && std::isfinite(options.range),
          "Chebyshev: the degree is ", options.degree, " and the range ", options.range,
          ". Give a degree from 1, and a range above 1.");
  const ApplyFunction<Number> A = [&](auto &dst, const auto &src) { apply_operator_(dst = 0, src); };
  if (!(compute_nonzero_range(inverse_diagonal_).lower > 0))
    fail_not_positive(A, layout(), "its diagonal has a negative entry");
  Vector<Number> residual;
  layout()->get_communicator().collectively([&] { residual.reinit(layout()); });
  fill_with_random_values(residual, 1);
  blas::transform("quadrille: scale random residual", nullptr, ScaleRandomResidual{},
                  reads(inverse_diagonal_), updates(residual));
  largest_eigenvalue_ = estimate_spectrum<Number>(
                            A, [&](auto &dst, const auto &src) { dst.product(inverse_diagonal_, src); },
                            std::move(residual), lanczos_steps)
                            .upper;
  const double upper = eigenvalue_safety_factor * largest_eigenvalue_;
  steps_ = compute_chebyshev_steps({upper / options.range, upper}, options.degree);
  layout()->get_communicator().collectively([&] {
    second_iterate_.reinit(layout());
    product_.reinit(layout());
  });
}

template <typename Number>
ChebyshevSmoother<Number>::ChebyshevSmoother(const Operator<Number> &A, Vector<Number> diagonal,
                                             const ChebyshevOptions &options)
    : ChebyshevSmoother(make_product_action(A), invert_unconstrained(*A.get_space(), std::move(diagonal)),
                        options) {}

template <typename Number>
ChebyshevSmoother<Number>::ChebyshevSmoother(const Operator<Number> &A,
                                             const ChebyshevSmoother<float> &float_smoother)
    : apply_operator_(make_product_action(A)), largest_eigenvalue_(float_smoother.largest_eigenvalue_),
      steps_(float_smoother.steps_) {
  A.layout()->get_communicator().collectively([&] {
    inverse_diagonal_ = float_smoother.inverse_diagonal_;
    second_iterate_.reinit(layout());
    product_.reinit(layout());
  });
}

template <typename Number>
Vector<Number> &ChebyshevSmoother<Number>::compute_product(const Vector<Number> &x) {
  apply_operator_(product_, x);
  return product_;
}

// The iterates alternate between x and second_iterate_. write_last(step) calls step(scale, destination).
template <typename Number>
template <typename Write>
void ChebyshevSmoother<Number>::run_steps(std::size_t first_step, Vector<Number> &x, const Vector<Number> &b,
                                          const Write &write_last) {
  Vector<Number> *current = &x, *previous = &second_iterate_;
  for (std::size_t k = first_step; k < steps_.size(); ++k, std::swap(current, previous)) {
    const NextStep<Number> functor{Number(steps_[k].momentum), Number(steps_[k].length)};
    const auto step = [&](const auto &scale, auto &next) {
      const auto sweep = [&](const auto &previous_entries) {
        blas::transform("quadrille: Chebyshev step", nullptr, functor, reads(inverse_diagonal_), reads(b),
                        updates(compute_product(*current)), reads(*current), previous_entries, scale,
                        writes(next));
      };
      k == first_step ? sweep(Uniform<Number>(0)) : sweep(reads(*previous));
    };
    if (k + 1 < steps_.size())
      step(Uniform<Number>(1), *previous);
    else
      write_last(step);
  }
}

template <typename Number>
void ChebyshevSmoother<Number>::apply_with_zero_guess(Vector<Number> &x, const Vector<Number> &b) {
  blas::transform("quadrille: Chebyshev start", nullptr, FirstStep<Number>{Number(steps_[0].length)},
                  reads(inverse_diagonal_), reads(b), writes(x));
  run_steps(1, x, b, [&](const auto &step) { step(Uniform<Number>(1), x); });
}

template <typename Number>
void ChebyshevSmoother<Number>::convert_and_presmooth(Vector<Number> &x, Vector<Number> &b,
                                                      const Vector<double> &source, const double *scale) {
  blas::transform("quadrille: Chebyshev start", nullptr, FirstStep<Number>{Number(steps_[0].length)},
                  reads(inverse_diagonal_), Uniform<double>({1, {}, blas::on_device(scale)}), reads(source),
                  writes(b), writes(x));
  run_steps(1, x, b, [&](const auto &step) { step(Uniform<Number>(1), x); });
}

template <typename Number>
void ChebyshevSmoother<Number>::apply_with_initial_guess(Vector<Number> &x, const Vector<Number> &b) {
  run_steps(0, x, b, [&](const auto &step) { step(Uniform<Number>(1), x); });
}

template <typename Number>
void ChebyshevSmoother<Number>::postsmooth_and_convert(Vector<Number> &x, const Vector<Number> &b,
                                                       Vector<double> &result, const double *scale) {
  run_steps(0, x, b, [&](const auto &step) { step(Uniform<double>(blas::on_device(scale)), result); });
}

template class ChebyshevSmoother<float>;
template class ChebyshevSmoother<double>;

} // namespace quadrille::detail
