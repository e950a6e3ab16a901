/// @file
/// The derivative of a residual, as an operator.
#pragma once

#include <quadrille/matrix_free/execution/face_state.h>
#include <quadrille/matrix_free/operator.h>
#include <quadrille/matrix_free/point_values.h>

namespace quadrille {

/// The derivative of Operator::residual(). make_jacobian() creates it. It stores at each quadrature point
/// what the physics reads of the linearization point, which is zero until the first linearize_at().
/// @tparam Number `double` or `float`.
/// @ingroup operators
template <typename Number = double>
class Jacobian : public Operator<Number> {
public:
  /// Adds the derivative of a term on faces. That of a load is zero. Collective.
  /// @param term A result of make_term(), as the residual has it.
  /// @return This Jacobian.
  /// @throws Error as Operator::operator+=(), or if the term is nonlinear and not declared so.
  Jacobian &operator+=(const FaceTerm &term) {
    if (term.physics.linear || !term.physics.is_form) {
      Operator<Number>::operator+=(term);
    } else if (term.physics.reads_input()) {
      detail::FaceState state(term);
      Operator<Number>::operator+=(state.get_linearized_term());
      face_states_.push_back(std::move(state));
    }
    return *this;
  }

  /// Sets the linearization point. Collective.
  /// @param u The function, as Operator::residual() takes it.
  /// @throws Error if `u` does not have the layout of the space.
  void linearize_at(const Vector<double> &u) {
    if (state_)
      state_->update(u);
    for (detail::FaceState &state : face_states_)
      state.update(u);
  }

  /// @cond INTERNAL
  /// Collective. Takes a Linearized physics with the residual's coefficients; or a linear physics, which is
  /// its own derivative.
  explicit Jacobian(const detail::OperatorDescriptor &descriptor)
      : Jacobian(descriptor, make_state(descriptor)) {}
  /// @endcond

private:
  using State = std::optional<PointValues>;

  Jacobian(const detail::OperatorDescriptor &descriptor, State &&state)
      : Operator<Number>(append_state(descriptor, state)), state_(std::move(state)) {}

  static State make_state(const detail::OperatorDescriptor &descriptor) {
    const detail::BoundPhysics &physics = descriptor.physics;
    if (physics.n_state == 0)
      return {};
    return PointValues(descriptor.space, descriptor.space,
                       !physics.reads_gradient ? Parts::values
                       : physics.reads_value   ? Parts::both
                                               : Parts::gradients,
                       physics.sample);
  }

  static detail::OperatorDescriptor append_state(detail::OperatorDescriptor descriptor, const State &state) {
    std::vector<Coefficient> &coefficients = descriptor.coefficients;
    if (state && descriptor.physics.reads_value)
      coefficients.insert(coefficients.end(), state->values().begin(), state->values().end());
    if (state && descriptor.physics.reads_gradient)
      coefficients.insert(coefficients.end(), state->gradients().begin(), state->gradients().end());
    return descriptor;
  }

  State state_;
  std::vector<detail::FaceState> face_states_;
};

} // namespace quadrille
