/// @file
/// FEValues without the reuse of the previous cell's Jacobians.
#pragma once

#include <deal.II/fe/fe_values.h>

namespace quadrille {

/// A dealii::FEValues that evaluates the mapping on every cell.
///
/// On one thread, dealii::FEValues keeps the previous cell's Jacobians if the Triangulation's vertices of the
/// two cells differ by a translation (CellSimilarity). deal.II 9.4 does so even for a MappingQCache of degree
/// 1, which moves those vertices. FEFaceValues and FESubfaceValues never reuse Jacobians.
/// @ingroup dealii
/// @tparam dim The dimension of the mesh.
template <int dim>
class CellValues : public dealii::FEValues<dim> {
public:
  using dealii::FEValues<dim>::FEValues;

  /// Evaluates the mapping and the element on a cell. Not collective. It hides dealii::FEValues::reinit(),
  /// which is not virtual.
  /// @tparam CellIterator A cell iterator of a Triangulation or a DoFHandler.
  /// @param cell The cell.
  template <typename CellIterator>
  void reinit(const CellIterator &cell) {
    this->cell_similarity = dealii::CellSimilarity::invalid_next_cell;
    dealii::FEValues<dim>::reinit(cell);
  }
};

} // namespace quadrille
