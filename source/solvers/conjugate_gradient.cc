#include <quadrille/solvers/conjugate_gradient.h>

#include "async_readback.h"
#include "conjugate_gradient_passes.h"

#include <quadrille/blas/detail/random_probes.h>

namespace quadrille {
namespace cg = detail::cg;
using blas::on_device;
using blas::reads;
using blas::Uniform;
using blas::updates;
using blas::writes;

template <typename Number>
class ConjugateGradient<Number>::Implementation {
public:
  explicit Implementation(const std::shared_ptr<const Layout> &layout)
      : r_(layout), p_(layout), q_(layout), z_(layout) {}

  bool has_layout(const Layout &layout) const { return r_.layout().get() == &layout; }

  SolverStatus solve(const System &system, Vector<Number> &x, const Vector<Number> &b,
                     const Monitor &monitor) {
    const auto [b_norm, x_norm] = blas_.norms({b, x});
    require(std::isfinite(b_norm), "CG: the right-hand side holds NaN or infinity.");
    require(std::isfinite(x_norm) || b_norm == 0,
            "CG: the start vector holds NaN or infinity. Set it to zero.");
    require_symmetric(system);
    if (b_norm == 0)
      x = 0;
    double residual = b_norm;
    if (x_norm == 0 || b_norm == 0)
      r_ = b;
    else
      residual = compute_residual(system.A, x, b);

    step_ = 0;
    smallest_residual_ = residual;
    SolverStatus status = SolverStatus::converged;
    try {
      status = iterate(system, x, b, monitor, residual);
    } catch (const Breakdown &) {
      if (is_inconsistent(system, x, b))
        return SolverStatus::inconsistent;
      throw;
    }
    // With an inconsistent right-hand side the residual falls to its null-space component, and then grows.
    const bool has_diverged = status != SolverStatus::converged && residual > 10 * smallest_residual_;
    return has_diverged && is_inconsistent(system, x, b) ? SolverStatus::inconsistent : status;
  }

  double get_null_space_component() const { return null_space_component_; }

private:
  static constexpr double epsilon = std::numeric_limits<Number>::epsilon();
  using ContinuePredicate = std::function<bool(double reduction)>;

  /// Thrown if an inner product that must be positive is not.
  struct Breakdown : Error {
    using Error::Error;
  };

  /// Starts from r_, whose norm is `residual`, and updates `residual`. The recursively updated residual keeps
  /// decreasing after rounding errors have stalled the true one. So each run ends by computing the true
  /// residual, and if the monitor does not accept it, the iteration restarts from it.
  SolverStatus iterate(const System &system, Vector<Number> &x, const Vector<Number> &b,
                       const Monitor &monitor, double &residual) {
    IterationState state = monitor(0, residual);
    for (bool is_restart = false; state == IterationState::iterate; is_restart = true) {
      if (residual == 0)
        return SolverStatus::stalled;
      const double start = residual;
      run_steps(system, x, start, [&](double reduction) {
        const IterationState step_state = monitor(++step_, start * reduction);
        smallest_residual_ = std::min(smallest_residual_, start * reduction);
        return reduction > epsilon / 100 &&
               (step_state == IterationState::iterate ||
                (step_state == IterationState::success && is_restart && reduction > 0.25));
      });
      residual = compute_residual(system.A, x, b);
      state = monitor(step_, residual);
      if (state == IterationState::iterate && residual > start / 2)
        return SolverStatus::stalled;
    }
    return state == IterationState::success ? SolverStatus::converged : SolverStatus::not_converged;
  }

  void run_steps(const System &system, Vector<Number> &x, double residual,
                 const ContinuePredicate &should_continue) {
    if (system.preconditioner)
      run_preconditioned(system.A, system.preconditioner, x, residual, should_continue);
    else if (system.inverse_diagonal != nullptr)
      run_fused(system.A, reads(*system.inverse_diagonal), x, residual, should_continue);
    else
      run_fused(system.A, Uniform<Number>(1), x, residual, should_continue);
  }

  /// After a failed solve, looks for a vector z with A z = 0 to rounding, by solving that equation from the
  /// last iterate, in which the null space dominates. No residual can be smaller than |z·b| / |z|.
  bool is_inconsistent(const System &system, const Vector<Number> &x, const Vector<Number> &b) {
    Vector<Number> null_vector, zero;
    b.layout()->get_communicator().collectively([&] {
      null_vector.reinit(b.layout());
      zero.reinit(b.layout());
    });
    null_vector = x.all_zero() ? b : x;
    const unsigned max_steps = step_ + 100;
    try {
      for (int pass = 0; pass < 3; ++pass) {
        const double norm = null_vector.l2_norm();
        if (!std::isnormal(Number(norm)))
          return false;
        null_vector /= Number(norm);
        // Rounding errors in A z are proportional to A times z with random signs.
        detail::fill_with_random_values(p_, 1);
        p_.scale(null_vector);
        system.A(q_, p_);
        const double rounding_level = 100 * epsilon * q_.l2_norm();
        const double residual = compute_residual(system.A, null_vector, zero);
        if (residual <= rounding_level) {
          null_space_component_ = std::abs(null_vector * b);
          return null_space_component_ > 100 * epsilon * b.l2_norm();
        }
        unsigned steps = 0;
        run_steps(system, null_vector, residual, [&](double reduction) {
          return ++steps < max_steps && reduction * residual > rounding_level / 3;
        });
      }
    } catch (const Breakdown &) {
      // The system is indefinite.
    }
    return false;
  }

  template <typename Functor, typename... Operands>
  void reduce(const char *label, double *results, const Functor &functor, const Operands &...operands) {
    constexpr int n =
        detail::vector_kernels::n_parts_of<detail::vector_kernels::ResultOf<Functor, Operands...>>;
    blas::reduce_on_device(label, blas_.workspace(), blas::Span<double>(results, n), functor, operands...);
  }

  double compute_residual(const ApplyFunction<Number> &A, const Vector<Number> &x, const Vector<Number> &b) {
    A(q_, x);
    blas::transform("quadrille: residual", nullptr, cg::ComputeResidual{}, reads(b), reads(q_), writes(r_));
    const double norm = blas_.nrm2(r_);
    require_finite(norm, "operator");
    return norm;
  }

  void require_finite(double value, const char *source_name) const {
    require(std::isfinite(value), "CG: the ", source_name,
            " gives NaN or infinity. Check the physics and the coefficients.");
  }

  void require_symmetric(const System &system) {
    const double asymmetry = system.asymmetry
                                 ? *system.asymmetry
                                 : detail::measure_transpose_error(system.A, system.A, p_, z_, q_);
    require_finite(asymmetry, "operator");
    require(asymmetry <= std::sqrt(epsilon),
            "CG: the operator is not symmetric; it differs from its transpose by about ", asymmetry,
            " of its norm. Use SolverGMRES or SolverBicgstab.");
  }

  static bool are_products_valid(double rz, double pq) { return rz > 0 && pq > 0 && std::isfinite(rz + pq); }

  [[noreturn]] void throw_breakdown(double rz, double pq) const {
    require_finite(rz, "preconditioner");
    const std::string step = std::to_string(step_ + 1);
    if (!(rz > 0))
      throw Breakdown("CG: the preconditioner is not positive definite, as step " + step +
                      " shows. Check the signs of the coefficients, or use SolverGMRES.");
    require_finite(pq, "operator");
    throw Breakdown("CG: the operator is indefinite, as step " + step +
                    " shows. Check the signs of the coefficients, or use SolverMinRes or SolverGMRES.");
  }

  /// Two passes for each step. Directions alternate between p_ and z_, and inner products between the halves
  /// of products_. The host reads the results of a step while the device applies A for the next.
  template <typename Diagonal>
  void run_fused(const ApplyFunction<Number> &A, const Diagonal &d, Vector<Number> &x, double scale,
                 const ContinuePredicate &should_continue) {
    Vector<Number> *p = &p_, *previous = &z_;
    const auto compute_products = [&](double *products) {
      A(q_, *p);
      reduce("quadrille: CG, products", products + cg::p_q, cg::ComputeDiagonalProducts{}, d, reads(*p),
             reads(q_));
    };
    reduce("quadrille: CG, start", products_.data(), cg::InitializeDirection{1 / scale}, d, updates(r_),
           writes(*p));
    compute_products(products_.data());
    double alpha = 0;
    for (int current = 0, next = cg::n_products;; std::swap(current, next)) {
      const bool updates_x = current != 0;
      const auto update_vectors = [&](const auto &...operands) {
        reduce("quadrille: CG, update", products_.data() + next,
               cg::UpdateVectors<Number>{Number(scale), Number(alpha)},
               cg::StepLengths<Number>{products_.data() + current}, d, reads(q_), updates(r_), reads(*p),
               operands...);
      };
      updates_x ? update_vectors(updates(*previous), updates(x)) : update_vectors(writes(*previous));
      readback_.start_copy(products_.data());
      std::swap(p, previous);
      compute_products(products_.data() + next);

      const double *products = readback_.wait_for_values();
      if (!are_products_valid(products[current + cg::r_z], products[current + cg::p_q]))
        throw_breakdown(products[current + cg::r_z], products[current + cg::p_q]);
      alpha = products[current + cg::r_z] / products[current + cg::p_q];
      if (!should_continue(std::sqrt(products[next + cg::r_r]))) {
        if (!updates_x)
          x.add(Number(scale * alpha), *previous);
        return;
      }
    }
  }

  /// β = -q·z / p·q keeps directions conjugate even where rounding in float makes M vary from step to step.
  void run_preconditioned(const ApplyFunction<Number> &A, const ApplyFunction<Number> &M, Vector<Number> &x,
                          double scale, const ContinuePredicate &should_continue) {
    enum { rz, qz, pq, rr };
    double *products = products_.data();
    r_ *= Number(1 / scale);
    M(p_, r_);
    reduce("quadrille: CG, products", products + rz, cg::ComputeInnerProducts{}, reads(r_), reads(p_));
    while (true) {
      A(q_, p_);
      reduce("quadrille: CG, products", products + pq, cg::ComputeInnerProducts{}, reads(p_), reads(q_));
      reduce("quadrille: CG, residual", products + rr, cg::UpdateResidual{},
             Uniform<double>({1, on_device(products + rz), on_device(products + pq)}), reads(q_),
             updates(r_));
      readback_.start_copy(products);
      const double *host_products = readback_.wait_for_values();
      if (!are_products_valid(host_products[rz], host_products[pq]))
        throw_breakdown(host_products[rz], host_products[pq]);
      const auto length = Number(scale * host_products[rz] / host_products[pq]);
      if (!should_continue(std::sqrt(host_products[rr])))
        return x.add(length, p_);
      M(z_, r_);
      reduce("quadrille: CG, products", products + rz, cg::ComputeInnerProducts{}, reads(r_), reads(q_),
             reads(z_));
      blas::transform("quadrille: CG, direction", nullptr, cg::UpdateDirection<Number>{length},
                      Uniform<double>({-1, on_device(products + qz), on_device(products + pq)}), reads(z_),
                      updates(p_), updates(x));
    }
  }

  Vector<Number> r_, p_, q_, z_;
  DeviceArray<double> products_{"CG products", std::vector<double>(2 * cg::n_products)};
  detail::AsyncReadback readback_{products_.size()};
  blas::Handle<Number> blas_;
  unsigned step_ = 0;
  double smallest_residual_ = 0, null_space_component_ = 0;
};

template <typename Number>
ConjugateGradient<Number>::ConjugateGradient() = default;
template <typename Number>
ConjugateGradient<Number>::ConjugateGradient(ConjugateGradient &&) noexcept = default;
template <typename Number>
ConjugateGradient<Number> &ConjugateGradient<Number>::operator=(ConjugateGradient &&) noexcept = default;
template <typename Number>
ConjugateGradient<Number>::~ConjugateGradient() = default;

template <typename Number>
SolverStatus ConjugateGradient<Number>::solve(const System &system, Vector<Number> &x,
                                              const Vector<Number> &b, const Monitor &monitor) {
  detail::require_distinct_vectors("CG", *b.layout(), x, b);
  b.layout()->get_communicator().collectively([&] {
    if (!implementation_ || !implementation_->has_layout(*b.layout())) {
      implementation_.reset();
      implementation_ = std::make_unique<Implementation>(b.layout());
    }
  });
  return implementation_->solve(system, x, b, monitor);
}

template <typename Number>
double ConjugateGradient<Number>::get_null_space_component() const {
  return implementation_->get_null_space_component();
}

template class ConjugateGradient<float>;
template class ConjugateGradient<double>;

} // namespace quadrille
