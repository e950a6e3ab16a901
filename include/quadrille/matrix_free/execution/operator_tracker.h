// Lets an object that is derived from an operator detect changes of its coefficients and geometry.
#pragma once

#include <quadrille/matrix_free/execution/face_operator.h>

namespace quadrille {

template <typename Number>
class Operator;

namespace detail {

/// What defines an operator, without its buffers and its precision.
struct OperatorDescriptor {
  std::shared_ptr<const CellSpace> space;
  BoundPhysics physics;
  std::vector<Coefficient> coefficients;
  std::vector<FaceTerm> terms = {};

  /// Collective.
  template <typename Number>
  Operator<Number> make_operator() const {
    return Operator<Number>(*this);
  }

  /// A sum of counters, which increases whenever the geometry or a coefficient changes or a term is added.
  std::uint64_t get_version() const {
    std::uint64_t version = space->get_geometry_version() + terms.size();
    for (const Coefficient &coefficient : coefficients)
      version += coefficient.get_version();
    for (const FaceTerm &term : terms)
      for (const Coefficient &coefficient : term.coefficients)
        version += coefficient.get_version();
    return version;
  }
};

/// Records the version of an operator's inputs from which an object was computed.
class OperatorTracker {
public:
  /// The object counts as computed from the present inputs.
  explicit OperatorTracker(OperatorDescriptor descriptor)
      : descriptor_(std::move(descriptor)), binding_(descriptor_.space, descriptor_.coefficients),
        version_(descriptor_.get_version()) {}

  const OperatorDescriptor &get_descriptor() const { return descriptor_; }

  /// Calls recompute(descriptor) if the inputs have changed, or if `force`. If that throws, the object stays
  /// stale. Throws after reinit() of the space, naming `action`.
  template <typename Recompute>
  void refresh(const char *action, const Recompute &recompute, bool force = false) {
    descriptor_.space->require_current(action);
    if (const std::uint64_t version = descriptor_.get_version(); force || version != version_) {
      recompute(std::as_const(descriptor_));
      version_ = version;
    }
  }

private:
  OperatorDescriptor descriptor_;
  CoefficientBinding binding_;
  std::uint64_t version_;
};

} // namespace detail
} // namespace quadrille
