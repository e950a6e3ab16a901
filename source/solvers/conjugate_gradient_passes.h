// The passes of conjugate gradients over the vectors. The residual r is scaled to start with norm 1; z is the
// preconditioned residual, p the direction and q = A p. For device sources.
#pragma once

#include <quadrille/blas/kernels.h>

namespace quadrille::detail::cg {

using OneSum = blas::Sums<double, 1>;
using TwoSums = blas::Sums<double, 2>;

/// The inner products of one iteration, in device memory. TwoSums that one pass computes are adjacent.
enum InnerProduct { r_z, r_r, p_q, q_z, n_products };

/// An operand that computes alpha and beta from the inner products, once for all of a thread's entries. If
/// the system is not positive, both are zero.
template <typename Number>
struct StepLengths {
  struct Value {
    Number alpha, beta;
  };
  const double *products;
  Value value = {};

  /// With a diagonal preconditioner D, q_z holds q·Dq, which gives the next r·z before r has changed
  /// (Meurant, 1987). The pass then computes r·z itself, so the error of this prediction does not accumulate.
  QUADRILLE_FUNCTION StepLengths start() const {
    const double alpha = products[p_q] > 0 && products[r_z] > 0 ? products[r_z] / products[p_q] : 0;
    const double beta = alpha * products[q_z] / products[p_q] - 1;
    return {products, {Number(alpha), Number(beta > 0 ? beta : 0)}};
  }
  QUADRILLE_FUNCTION Value load(std::int64_t) const { return value; }
  QUADRILLE_FUNCTION void store(std::int64_t, const Value &) const {}
};

struct ComputeResidual {
  template <typename N>
  QUADRILLE_FUNCTION void operator()(N b, N q, N &r) const {
    r = b - q;
  }
};

// With a diagonal preconditioner, or none.

struct InitializeDirection {
  double scale;
  template <typename N>
  QUADRILLE_FUNCTION TwoSums operator()(N d, N &r, N &p) const {
    r = N(scale * r);
    p = d * r;
    return {{double(r) * p, double(r) * r}};
  }
};

/// Moves 2 values per DoF.
struct ComputeDiagonalProducts {
  template <typename N>
  QUADRILLE_FUNCTION TwoSums operator()(N d, N p, N q) const {
    return {{double(p) * q, double(q) * d * q}};
  }
};

/// Moves 5 values per DoF, or 8 on every second step, which adds the last two directions to x.
template <typename N>
struct UpdateVectors {
  using Step = typename StepLengths<N>::Value;
  N scale, previous_alpha;

  QUADRILLE_FUNCTION TwoSums operator()(Step step, N d, N q, N &r, N p, N &next) const {
    r -= step.alpha * q;
    const N z = d * r;
    next = z + step.beta * p;
    return {{double(r) * z, double(r) * r}};
  }
  QUADRILLE_FUNCTION TwoSums operator()(Step step, N d, N q, N &r, N p, N &previous_then_next, N &x) const {
    x += scale * (previous_alpha * previous_then_next + step.alpha * p);
    return (*this)(step, d, q, r, p, previous_then_next);
  }
};

// With any other preconditioner.

struct ComputeInnerProducts {
  template <typename N>
  QUADRILLE_FUNCTION OneSum operator()(N x, N y) const {
    return {{double(x) * y}};
  }
  template <typename N>
  QUADRILLE_FUNCTION TwoSums operator()(N r, N q, N z) const {
    return {{double(r) * z, double(q) * z}};
  }
};

/// Also adds the previous step to x, since it reads p anyway.
template <typename N>
struct UpdateDirection {
  N previous_length;
  QUADRILLE_FUNCTION void operator()(double beta, N z, N &p, N &x) const {
    x += previous_length * p;
    p = z + N(beta) * p;
  }
};

struct UpdateResidual {
  template <typename N>
  QUADRILLE_FUNCTION OneSum operator()(double alpha, N q, N &r) const {
    r -= N(alpha) * q;
    return {{double(r) * r}};
  }
};

} // namespace quadrille::detail::cg
