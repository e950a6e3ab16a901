/// @file
/// A physics without a test function: an expression to integrate, or an update of point state.
#pragma once

#include <quadrille/matrix_free/operator.h>

namespace quadrille {

/// Evaluates a physics on all cells. make_functional() creates it.
/// @ingroup operators
class Functional {
public:
  /// Integrates the number that the physics returns, and waits for the device. Collective.
  /// @param u The function, which may be omitted if the physics does not read it. Its constrained entries are
  ///          taken from the constraints, with their inhomogeneities.
  /// @return The integral over the domain.
  /// @throws Error if the physics returns no number, or if `u` does not have the layout of the space.
  double integrate(const Vector<double> &u = {}) const;
  /// Integrates the number that the physics returns over each cell. Collective.
  /// @param u As for integrate().
  /// @return The integral on each locally owned cell, in deal.II's order. The next call overwrites it.
  /// @throws Error as integrate().
  const Vector<double> &integrate_cells(const Vector<double> &u = {}) const;

  /// Calls the physics at each quadrature point, so that it updates the coefficients that it writes.
  /// Collective.
  /// @param u As for integrate().
  /// @throws Error if `u` does not have the layout of the space.
  void update(const Vector<double> &u = {}) const;

  /// @cond INTERNAL
  /// Collective.
  explicit Functional(detail::OperatorDescriptor descriptor);
  /// @endcond

private:
  void run(const char *action, const Vector<double> &u) const;

  Operator<double> operator_;
  int batch_size_ = 0;
  DeviceArray<int> cells_;
  DeviceArray<char> is_node_;
  std::unique_ptr<detail::Pipeline<double>> pipeline_;
  mutable DeviceArray<double> cell_vectors_;
  mutable Vector<double> integrals_;
};

} // namespace quadrille
