/// @file
/// Transfer of quadrature point data across refinement, coarsening and repartitioning.
#pragma once

#include <quadrille/dealii/space.h>

#include <memory>

namespace quadrille {

/// Transfers quadrature point data to a changed mesh, as dealii::SolutionTransfer does for DoF vectors.
///
/// It evaluates the polynomial that interpolates the values of each old cell at the new quadrature points.
/// The values of a cell that is neither refined nor coarsened are unchanged. It supports isotropic refinement
/// of a serial triangulation or a dealii::parallel::distributed::Triangulation. It is not copyable.
/// @ingroup dealii
/// @tparam dim The dimension of the mesh, 2 or 3.
template <int dim>
class PointTransfer {
public:
  /// Copies the values on the old mesh. Call it after prepare_coarsening_and_refinement(), immediately before
  /// execute_coarsening_and_refinement() or repartition(). Collective.
  /// @param space The space on the old mesh.
  /// @param state Coefficients of `space` with a value at each quadrature point.
  /// @throws Error if the mesh is on several ranks and is not a parallel::distributed::Triangulation, has
  /// already been refined, or has an anisotropic refinement flag; or if an entry of `state` has no value per
  /// quadrature point, is stale, or belongs to another space.
  PointTransfer(const Space<dim> &space, const Coefficients &state);
  PointTransfer(const PointTransfer &) = delete;
  PointTransfer &operator=(const PointTransfer &) = delete;
  /// Releases the copied values.
  ~PointTransfer();

  /// Interpolates the values to the new mesh. It can be called once. Collective.
  /// @param space The space on the new mesh, with the quadrature rule of the old one.
  /// @return One coefficient of `space` for each entry of the constructor's `state`.
  /// @throws Error if it was already called, or if `space` has a different triangulation or quadrature rule,
  /// or was not reinitialized after the mesh changed.
  Coefficients interpolate(const Space<dim> &space);

private:
  struct TransferData;
  std::unique_ptr<TransferData> data_; ///< Null after interpolate().
};

} // namespace quadrille
