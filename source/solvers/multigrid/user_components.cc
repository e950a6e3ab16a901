#include "user_components.h"

#include <quadrille/blas/kernels.h>

namespace quadrille::detail::multigrid {
namespace {

struct ScaleAndConvert {
  template <typename From, typename To>
  QUADRILLE_FUNCTION void operator()(double factor, From source, To &result) const {
    result = static_cast<To>(factor * source);
  }
};

template <typename Number>
class UserSmoother final : public LevelSmoother<Number> {
public:
  UserSmoother(Operator<Number> A, const SmootherFactory &factory)
      : A_(std::move(A)), smoother_(factory.make_smoother(A_)) {
    A_.layout()->get_communicator().collectively([&] {
      require(smoother_ != nullptr, "Multigrid: make_smoother returned a null pointer.");
      product_.reinit(A_.layout());
    });
  }

  void apply_with_zero_guess(Vector<Number> &x, const Vector<Number> &b) override {
    smoother_->apply_with_zero_guess(x, b);
    A_.get_space()->set_zero(x);
  }
  void apply_with_initial_guess(Vector<Number> &x, const Vector<Number> &b) override {
    smoother_->apply_with_initial_guess(x, b);
    A_.get_space()->set_zero(x);
  }
  void convert_and_presmooth(Vector<Number> &x, Vector<Number> &b, const Vector<double> &source,
                             const double *scale) override {
    blas::transform("quadrille: convert right-hand side", nullptr, ScaleAndConvert{},
                    blas::Uniform<double>({1, {}, blas::on_device(scale)}), blas::reads(source),
                    blas::writes(b));
    apply_with_zero_guess(x, b);
  }
  void postsmooth_and_convert(Vector<Number> &x, const Vector<Number> &b, Vector<double> &result,
                              const double *scale) override {
    apply_with_initial_guess(x, b);
    blas::transform("quadrille: convert result", nullptr, ScaleAndConvert{},
                    blas::Uniform<double>(blas::on_device(scale)), blas::reads(x), blas::writes(result));
  }
  Vector<Number> &compute_product(const Vector<Number> &x) override {
    A_.vmult_into_zeros(product_, x);
    return product_;
  }

private:
  Operator<Number> A_; ///< Declared first, so that it outlives `smoother_`.
  std::unique_ptr<Smoother<Number>> smoother_;
  Vector<Number> product_;
};

class UserCoarseSolver final : public CoarseSolver {
public:
  UserCoarseSolver(Operator<double> A, const MultigridOptions &options)
      : A_(std::move(A)), solver_(options.make_coarse_solver(A_)) {
    A_.layout()->get_communicator().collectively(
        [&] { require(solver_ != nullptr, "Multigrid: make_coarse_solver returned a null pointer."); });
  }

  void solve(Vector<double> &x, const Vector<double> &b) override {
    solver_->solve(x, b);
    A_.get_space()->set_zero(x);
  }

private:
  Operator<double> A_; ///< Declared first, so that it outlives `solver_`.
  std::unique_ptr<CoarseSolver> solver_;
};

} // namespace

template <typename Number>
std::shared_ptr<LevelSmoother<Number>> make_user_smoother(Operator<Number> A,
                                                          const MultigridOptions &options) {
  return std::make_shared<UserSmoother<Number>>(std::move(A), options.make_smoother);
}

std::shared_ptr<CoarseSolver> make_user_coarse_solver(Operator<double> A, const MultigridOptions &options) {
  return std::make_shared<UserCoarseSolver>(std::move(A), options);
}

template std::shared_ptr<LevelSmoother<float>> make_user_smoother(Operator<float>, const MultigridOptions &);
template std::shared_ptr<LevelSmoother<double>> make_user_smoother(Operator<double>,
                                                                   const MultigridOptions &);

} // namespace quadrille::detail::multigrid
