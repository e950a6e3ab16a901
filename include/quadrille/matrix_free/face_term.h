/// @file
/// A physics on a set of faces, with its coefficients.
#pragma once

#include <quadrille/matrix_free/execution/bound_physics.h>
#include <quadrille/matrix_free/space/face_set.h>

#include <functional>
#include <memory>
#include <vector>

namespace quadrille {

/// An integral over faces that `+=` adds to an Operator or a Jacobian. Create it with make_term().
///
/// Copies share the faces and the coefficients, so one term can be added to several operators.
/// @ingroup operators
struct FaceTerm {
  /// The faces to integrate over.
  std::shared_ptr<const detail::FaceSet> faces;
  /// The physics and its kernels.
  detail::BoundPhysics physics;
  /// The coefficients of the physics, with tensors flattened to their components.
  std::vector<Coefficient> coefficients;
  /// Returns the derivative of the physics. Empty unless the physics is declared `nonlinear`.
  std::function<detail::BoundPhysics()> bind_linearized = {};
  /// Marks `coefficients` as in use while the term exists; see Coefficient::operator=().
  detail::CoefficientBinding binding = {};
};

} // namespace quadrille
