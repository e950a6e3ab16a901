/// @file
/// A physics on faces without a test function.
#pragma once

#include <quadrille/matrix_free/execution/face_operator.h>

#include <memory>

namespace quadrille {

/// An expression to integrate over faces, or an update of the coefficients at their quadrature points. Create
/// it with make_functional(). A face between two ranks is integrated once.
/// @ingroup operators
class FaceFunctional {
public:
  /// Allocates the buffers for a term. Collective.
  /// @param term The faces, the physics and its coefficients.
  /// @throws Error if the physics has a test function, or if a coefficient is not valid on the faces.
  explicit FaceFunctional(const FaceTerm &term);

  /// Integrates the value that the physics returns, and waits for the device. Collective.
  /// @param u The finite-element function. Its constraints are applied, with their inhomogeneities. Omit it
  ///          if the physics does not read it.
  /// @return The integral over the faces of all ranks.
  /// @throws Error if the physics returns nothing, if it reads `u` and `u` has another size or partition than
  ///         the space, if a coefficient is not valid on the faces, or after Space::reinit().
  double integrate(const Vector<double> &u = {}) const;

  /// Calls the physics at each quadrature point, so that it updates the coefficients that it writes.
  /// Collective.
  /// @param u The finite-element function, as in integrate().
  /// @throws Error if the physics reads `u` and `u` has another size or partition than the space, if a
  ///         coefficient is not valid on the faces, or after Space::reinit().
  void update(const Vector<double> &u = {}) const;

private:
  void evaluate_physics(const char *action, const Vector<double> &u) const;

  std::unique_ptr<detail::FaceOperator<double>> face_operator_;
  std::unique_ptr<detail::Pipeline<double>> pipeline_;
  mutable Vector<double> integrands_;
  Vector<double> weights_;
};

} // namespace quadrille
