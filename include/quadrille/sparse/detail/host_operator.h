// Type erasure of the arguments of compare().
#pragma once

#include <quadrille/blas/vector.h>
#include <quadrille/sparse/detail/measure.h>

#include <functional>
#include <string>

namespace quadrille::detail {

/// An operator on host vectors.
struct HostOperator {
  std::shared_ptr<const Layout> rows, columns;
  /// Collective. Maps the locally owned entries of x to those of A x.
  std::function<ComplexHostVector(const std::vector<double> &)> apply;
  /// Returns the cell and the position of a locally owned row. May be empty.
  std::function<std::string(GlobalIndex)> describe_row;
  /// The local indices of the constrained, locally owned DoFs.
  std::vector<int> constrained;
};

/// Its create(A) returns the HostOperator of A. <quadrille/dealii/sparse_matrix.h> adds deal.II's types.
template <typename Operator>
struct HostOperatorFactory;

/// The parameter type of a fallback overload. Any other overload is a better match, even one for a base
/// class.
struct AnyOperator {
  template <typename Operator>
  AnyOperator(const Operator & /*A*/) {} // NOLINT(google-explicit-constructor)
};

/// Sets `describe_row` and `constrained`. Overloads are found by argument-dependent lookup.
inline void annotate(AnyOperator /*A*/, HostOperator & /*host_operator*/) {}

template <typename Operator, typename V>
concept InitializesVector = requires(const Operator &A, V &vector) { A.initialize_dof_vector(vector); };

template <typename Operator>
  requires InitializesVector<Operator, Vector<typename Operator::value_type>>
struct HostOperatorFactory<Operator> {
  static HostOperator create(const Operator &A) {
    using T = typename Operator::value_type;
    const auto x = std::make_shared<Vector<T>>();
    A.initialize_dof_vector(*x);
    std::shared_ptr<const Layout> rows = x->layout();
    if constexpr (requires { A.shape().rows; })
      rows = A.shape().rows;
    const auto apply = [&A, x, rows](const std::vector<double> &owned) {
      x->from_host(std::vector<T>(owned.begin(), owned.end()));
      Vector<T> y(rows);
      A.vmult(y, *x);
      const std::vector<T> result = y.to_host();
      return ComplexHostVector(result.begin(), result.end());
    };
    HostOperator host_operator{rows, x->layout(), apply, {}, {}};
    annotate(A, host_operator);
    return host_operator;
  }
};

} // namespace quadrille::detail
