/// @file
/// A finite-element function as coefficients.
#pragma once

#include <quadrille/matrix_free/coefficient.h>
#include <quadrille/matrix_free/execution/pipeline.h>
#include <quadrille/matrix_free/pointwise.h>

namespace quadrille {

/// The values and gradients of a function of one space, at the quadrature points of that space or of another
/// with the same cells and points. Space::point_values() creates it. They are zero until the first update().
/// After Space::update_geometry() of the source, a use of the gradients throws until the next update().
/// @ingroup operators
class PointValues {
public:
  /// Evaluates a function. Operators that have the coefficients use the new values. Collective.
  /// @param u A vector of the source space. Its constrained entries are taken from the constraints, with
  ///          their inhomogeneities.
  /// @throws Error if `u` has another layout, after Space::reinit(), or if one of the coefficients was
  ///         assigned a constant or a value for each cell.
  void update(const Vector<double> &u);

  /// @return One coefficient for each component.
  /// @throws Error if only gradients were requested.
  const Coefficients &values() const;
  /// @return `dim` coefficients for each component.
  /// @throws Error if only values were requested.
  const Coefficients &gradients() const;

  /// @cond INTERNAL
  /// Collective. `sample`, if set, replaces the library's own kernel of Sample.
  PointValues(std::shared_ptr<const detail::CellSpace> source,
              std::shared_ptr<const detail::CellSpace> target, Parts parts,
              detail::CellKernel<double> sample = {});
  /// @endcond

private:
  struct Tables {
    Coefficients values, gradients;
  };

  std::shared_ptr<const detail::CellSpace> source_, target_;
  detail::CellKernel<double> sample_;
  std::unique_ptr<detail::Pipeline<double>> pipeline_;
  /// The same object if the source is the target.
  std::shared_ptr<const Tables> sampled_, result_;
  DeviceArray<int> source_indices_; ///< For each table index of the target, that of its cell in the source.
};

} // namespace quadrille
