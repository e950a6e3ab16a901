// The linearization point of a nonlinear face term.
#pragma once

#include <quadrille/matrix_free/execution/face_operator.h>

#include <memory>

namespace quadrille::detail {

/// Stores the inputs of the physics at each quadrature point. They are zero until the first update().
class FaceState {
public:
  /// Collective.
  explicit FaceState(const FaceTerm &term);

  /// The derivative at the argument of the latest update().
  const FaceTerm &get_linearized_term() const { return linearized_term_; }
  /// Collective.
  void update(const Vector<double> &u);

private:
  FaceTerm linearized_term_;
  std::unique_ptr<FaceOperator<double>> recorder_;
  std::unique_ptr<Pipeline<double>> pipeline_;
};

} // namespace quadrille::detail
