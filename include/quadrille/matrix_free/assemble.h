/// @file
/// The sparse matrix of a matrix-free operator, computed by the same cell kernel.
#pragma once

#include <quadrille/matrix_free/operator.h>
#include <quadrille/sparse/compare.h>
#include <quadrille/sparse/coo_assembly.h>

namespace quadrille {

namespace detail {

/// Collective. The entries that the cells and `terms` couple, once constraints are eliminated. A cell couples
/// its components in sets of `n_coupled_components`. The block size is the number of components.
std::shared_ptr<const Pattern> make_pattern(Format format, const CellSpace &space, int n_coupled_components,
                                            std::span<const FaceTerm> terms = {});

} // namespace detail

/// Stores the destination of each entry of each cell matrix, so that assembling again costs only the kernels.
/// @tparam Number `double` or `float`.
/// @ingroup operators
template <typename Number>
class Assembler {
public:
  /// Locates the entries. Collective.
  /// @param A The operator.
  /// @param matrix A matrix whose sparsity pattern contains that of `A`, such as a result of assemble().
  /// @throws Error if `matrix` has another size or partition than `A`.
  Assembler(const Operator<Number> &A, const SparseMatrix<Number> &matrix);

  /// Replaces the values of a matrix. Collective.
  /// @param A An operator on the constructor's space that couples the same components.
  /// @param matrix A matrix with the constructor's sparsity pattern.
  /// @throws Error if either differs, or if `A` is not linear.
  void assemble(const Operator<Number> &A, SparseMatrix<Number> &matrix);

private:
  template <typename Visit>
  void for_each_batch(const Visit &visit);

  std::shared_ptr<const detail::CellSpace> space_;
  std::shared_ptr<const Pattern> pattern_;
  int n_cell_components_, n_coupled_components_, cells_per_batch_ = 0;
  DeviceArray<int> indices_, slots_;
  /// For each batch, whether constraints or ghosts give it entries without a slot.
  std::vector<bool> has_indirect_;
  DeviceArray<Number> unit_vectors_, cell_matrices_;
  /// The rows of ghosts, which are sent to their owners.
  DeviceArray<GlobalIndex> ghosts_, ghost_columns_;
  DeviceArray<int> ghost_offsets_;
  DeviceArray<Number> ghost_values_;
  std::optional<CooAssembly<Number>> ghost_assembly_;
};

/// Assembles an operator, as in `assemble<Csr>(A)`. Collective.
/// @tparam As The matrix format, such as Csr.
/// @tparam Number `double` or `float`.
/// @param A The operator.
/// @return Its matrix. Constrained rows are those of the identity.
/// @throws Error if `A` is not linear, or if a rank would have 2³¹ entries or more.
/// @ingroup operators
template <template <typename> class As, typename Number>
As<Number> assemble(const Operator<Number> &A) {
  As<Number> matrix(
      detail::make_pattern(As<Number>::format, *A.get_space(), A.n_coupled_components(), A.get_terms()));
  Assembler<Number>(A, matrix).assemble(A, matrix);
  return matrix;
}

} // namespace quadrille
