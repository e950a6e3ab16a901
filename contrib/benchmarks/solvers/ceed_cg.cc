#include "../ceed_operator.h"
#include "iterations.h"

#if QUADRILLE_GPU
#include <cublas_v2.h>
#else
#include <cblas.h>
#endif

namespace quadrille::bench {
namespace {

/// The vendor's BLAS on device memory.
class PeerBlas {
public:
#if QUADRILLE_GPU
  explicit PeerBlas(int n) : n_(n) {
    require(cublasCreate(&handle_) == CUBLAS_STATUS_SUCCESS, "cublasCreate failed.");
  }
  PeerBlas(const PeerBlas &) = delete;
  ~PeerBlas() { cublasDestroy(handle_); }
  double dot(const double *x, const double *y) const {
    double sum = 0;
    cublasDdot(handle_, n_, x, 1, y, 1, &sum);
    return sum;
  }
  void axpy(double a, const double *x, double *y) const { cublasDaxpy(handle_, n_, &a, x, 1, y, 1); }
  /// y = x + b y, in one pass.
  void xpby(const double *x, double b, double *y) const {
    const double one = 1;
    cublasDgeam(handle_, CUBLAS_OP_N, CUBLAS_OP_N, n_, 1, &one, x, n_, &b, y, n_, y, n_);
  }

private:
  cublasHandle_t handle_{};
#else
  explicit PeerBlas(int n) : n_(n) {}
  double dot(const double *x, const double *y) const { return cblas_ddot(n_, x, 1, y, 1); }
  void axpy(double a, const double *x, double *y) const { cblas_daxpy(n_, a, x, 1, y, 1); }
  void xpby(const double *x, double b, double *y) const { cblas_daxpby(n_, 1, x, 1, b, y, 1); }

private:
#endif
  int n_;
};

class CeedCg {
public:
  CeedCg(const std::string &backend, const PlainMesh &mesh, Rule rule)
      : context_(backend, QUADRILLE_CEED_HEADERS), operator_(context_, mesh, rule, false),
        in_(context_, mesh.n_dofs), out_(context_, mesh.n_dofs), blas_(mesh.n_dofs) {
    Vector<double> x(mesh.n_dofs), y(x);
    apply(y, x); // Triggers the JIT compilation.
  }

  void solve(Vector<double> &x, const Vector<double> &b, unsigned step_count) {
    q_.reinit(b, true);
    p_ = r_ = b;
    double rr = blas_.dot(r_.data(), r_.data());
    for (unsigned step = 0; step < step_count; ++step) {
      apply(q_, p_);
      const double alpha = rr / blas_.dot(p_.data(), q_.data());
      blas_.axpy(alpha, p_.data(), x.data());
      blas_.axpy(-alpha, q_.data(), r_.data());
      const double previous_rr = std::exchange(rr, blas_.dot(r_.data(), r_.data()));
      blas_.xpby(r_.data(), rr / previous_rr, p_.data());
    }
    apply(q_, x);
    q_ += r_;
    require((q_ -= b).l2_norm() < 1e-8 * b.l2_norm(),
            "the recursive residual of the libCEED CG differs from the true residual.");
  }

private:
  void apply(Vector<double> &dst, Vector<double> &src) {
    const CeedMemType memory_type = on_gpu ? CEED_MEM_DEVICE : CEED_MEM_HOST;
    CeedVectorSetArray(in_, memory_type, CEED_USE_POINTER, src.data());
    CeedVectorSetArray(out_, memory_type, CEED_USE_POINTER, dst.data());
    CeedOperatorApply(operator_, in_, out_, CEED_REQUEST_IMMEDIATE);
  }

  ceed::Context context_;
  ceed::Operator operator_;
  ceed::Vector in_, out_;
  PeerBlas blas_;
  Vector<double> r_, p_, q_;
};

} // namespace

std::vector<FixedStepSolver> make_ceed_solvers(const Problem &problem, Rule rule, std::launch launch) {
  std::vector<std::future<FixedStepSolver>> pending;
  for (const std::string &backend : ceed::get_default_backends())
    for (const bool lexicographic : {false, true})
      pending.push_back(std::async(launch, [&, backend, lexicographic]() -> FixedStepSolver {
        std::vector<int> dof_indices;
        return [cg = std::make_shared<CeedCg>(backend, problem.make_plain_mesh(lexicographic, dof_indices),
                                              rule)](auto &x, const auto &b, unsigned step_count) {
          cg->solve(x, b, step_count);
        };
      }));
  std::vector<FixedStepSolver> solvers(pending.size());
  std::transform(pending.begin(), pending.end(), solvers.begin(), [](auto &solver) { return solver.get(); });
  return solvers;
}

} // namespace quadrille::bench
