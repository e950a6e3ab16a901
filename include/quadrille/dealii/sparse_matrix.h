/// @file
/// Conversion between Quadrille's sparse matrices and deal.II's native, Trilinos and PETSc matrices.
///
/// With this header, compare() also accepts those matrices, and operators on deal.II's distributed vectors.
/// It does not include deal.II's Trilinos and PETSc wrappers; include the one that you use.
#pragma once

#include <quadrille/dealii/vector.h>
#include <quadrille/sparse/compare.h>
#include <quadrille/sparse/matrix.h>

#include <deal.II/base/index_set.h>
#include <deal.II/lac/dynamic_sparsity_pattern.h>
#include <deal.II/lac/sparse_matrix.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace quadrille {
namespace detail {

/// Converts a partition into contiguous ranges to a Layout. Collective.
inline std::shared_ptr<const Layout> make_layout(const dealii::IndexSet &owned,
                                                 const Communicator &communicator) {
  auto layout = std::make_shared<const Layout>(communicator, owned.n_elements());
  communicator.collectively([&] {
    require(layout->size() == GlobalIndex(owned.size()) &&
                (owned.n_elements() == 0 ||
                 (owned.is_contiguous() && GlobalIndex(*owned.begin()) == layout->get_first_owned())),
            "the locally owned indices must be one contiguous range per rank, in rank order. Do not renumber "
            "by component.");
  });
  return layout;
}

template <typename T>
MatrixShape make_matrix_shape(const dealii::SparseMatrix<T> &matrix) {
  return MatrixShape::even(matrix.m(), matrix.n());
}
template <typename Matrix>
  requires requires { &Matrix::locally_owned_range_indices; }
MatrixShape make_matrix_shape(const Matrix &matrix) {
  const Communicator communicator(matrix.get_mpi_communicator());
  return {make_layout(matrix.locally_owned_range_indices(), communicator),
          make_layout(matrix.locally_owned_domain_indices(), communicator)};
}

template <typename T>
std::size_t get_row_length(const dealii::SparseMatrix<T> &matrix, GlobalIndex row) {
  return matrix.get_row_length(row);
}
template <typename Matrix>
  requires requires { &Matrix::row_length; }
std::size_t get_row_length(const Matrix &matrix, GlobalIndex row) {
  return matrix.row_length(row);
}

/// Calls reinit_matrix(pattern), which must initialize `dst` with that pattern, and then copies the values.
template <typename Matrix, typename T, typename ReinitFunction>
void export_matrix_entries(Matrix &dst, const SparseMatrix<T> &src, const ReinitFunction &reinit_matrix) {
  const Triplets<T> triplets = src.to_host();
  const auto &[rows, columns] = triplets.coordinates;
  dealii::DynamicSparsityPattern pattern(src.m(), src.n(), make_owned_index_set(*src.shape().rows));
  for (std::size_t k = 0; k < triplets.size(); ++k)
    pattern.add(rows[k], columns[k]);
  reinit_matrix(pattern);
  for (std::size_t k = 0; k < triplets.size(); ++k)
    dst.set(rows[k], columns[k], triplets.values[k]);
  dst.compress(dealii::VectorOperation::insert);
}

} // namespace detail

/// Copies a deal.II matrix to the device, as in `from_dealii<Csr>(matrix)`. Collective.
/// @ingroup dealii
/// @tparam As The storage format of the result, such as Csr.
/// @tparam Matrix dealii::SparseMatrix, TrilinosWrappers::SparseMatrix or PETScWrappers::MPI::SparseMatrix.
/// @param matrix The assembled matrix.
/// @param block_size The number of rows and columns of a block, for the block formats.
/// @return A matrix with the entries and the partition of `matrix`.
/// @throws Error if the locally owned rows or columns are not one contiguous range per rank, in rank order;
/// or if the format cannot represent the matrix.
template <template <typename> class As, typename Matrix>
As<typename Matrix::value_type> from_dealii(const Matrix &matrix, int block_size = 1) {
  const MatrixShape shape = detail::make_matrix_shape(matrix);
  Triplets<typename Matrix::value_type> triplets{shape.rows->size(), shape.columns->size(), {}, {}};
  const GlobalIndex first_row = shape.rows->get_first_owned();
  for (GlobalIndex row = first_row; row < first_row + shape.rows->n_owned(); ++row) {
    std::size_t remaining_count = detail::get_row_length(matrix, row);
    if (remaining_count == 0)
      continue;
    // PETSc's iterators fail if they are incremented past the last local entry.
    for (auto entry = matrix.begin(row);; ++entry) {
      triplets.add(row, entry->column(), entry->value());
      if (--remaining_count == 0)
        break;
    }
  }
  return {shape, triplets, block_size};
}

/// Copies the sparsity pattern and the values of a serial matrix to a dealii::SparseMatrix. Not collective.
/// @ingroup dealii
/// @tparam U The number type of `dst`.
/// @tparam T The number type of `src`.
/// @param dst The destination, which is reinitialized.
/// @param pattern Receives the sparsity pattern. It must outlive `dst`.
/// @param src The source.
/// @throws Error if `src` is distributed over several ranks.
template <typename U, typename T>
void copy(dealii::SparseMatrix<U> &dst, dealii::SparsityPattern &pattern, const SparseMatrix<T> &src) {
  require(src.pattern()->get_communicator().size() == 1,
          "copy: a dealii::SparseMatrix cannot be distributed over several ranks. Copy to a Trilinos or "
          "PETSc matrix.");
  detail::export_matrix_entries(dst, src, [&](const dealii::DynamicSparsityPattern &dynamic_pattern) {
    dst.clear();
    pattern.copy_from(dynamic_pattern);
    dst.reinit(pattern);
  });
}

/// Copies the sparsity pattern and the values of a matrix to a Trilinos or PETSc matrix. Collective.
/// @ingroup dealii
/// @tparam Matrix TrilinosWrappers::SparseMatrix or PETScWrappers::MPI::SparseMatrix.
/// @tparam T The number type of `src`.
/// @param dst The destination, which is reinitialized with the partition of `src`.
/// @param src The source.
/// @param communicator The communicator for `dst`.
/// @throws Error if `communicator` does not have the ranks of `src` in the same order.
template <typename Matrix, typename T>
void copy(Matrix &dst, const SparseMatrix<T> &src, MPI_Comm communicator) {
  int comparison = MPI_UNEQUAL;
  MPI_Comm_compare(communicator, src.pattern()->get_communicator().handle(), &comparison);
  require(comparison == MPI_IDENT || comparison == MPI_CONGRUENT,
          "copy: communicator is not congruent with that of src. Pass the communicator that src was created "
          "with.");
  detail::export_matrix_entries(dst, src, [&](const dealii::DynamicSparsityPattern &dynamic_pattern) {
    dst.reinit(detail::make_owned_index_set(*src.shape().rows),
               detail::make_owned_index_set(*src.shape().columns), dynamic_pattern, communicator);
  });
}

namespace detail {

/// Lets compare() accept the matrix types of from_dealii().
template <typename Matrix>
  requires requires(const Matrix &matrix) { detail::make_matrix_shape(matrix); }
struct HostOperatorFactory<Matrix> {
  static HostOperator create(const Matrix &matrix) {
    using CsrMatrix = Csr<typename Matrix::value_type>;
    const auto csr_matrix = std::make_shared<CsrMatrix>(from_dealii<Csr>(matrix));
    HostOperator result = HostOperatorFactory<CsrMatrix>::create(*csr_matrix);
    result.apply = [csr_matrix, apply = result.apply](const std::vector<double> &x) { return apply(x); };
    return result;
  }
};

/// Lets compare() accept operators on deal.II's distributed vectors, such as those of its MatrixFree.
template <typename Operator>
  requires(
      !InitializesVector<Operator, Vector<typename Operator::value_type>> &&
      InitializesVector<Operator, dealii::LinearAlgebra::distributed::Vector<typename Operator::value_type>>)
struct HostOperatorFactory<Operator> {
  static HostOperator create(const Operator &A) {
    const auto x =
        std::make_shared<dealii::LinearAlgebra::distributed::Vector<typename Operator::value_type>>();
    A.initialize_dof_vector(*x);
    const auto layout =
        detail::make_layout(x->locally_owned_elements(), Communicator(x->get_mpi_communicator()));
    const auto apply = [&A, x](const std::vector<double> &owned) {
      auto y = *x;
      std::copy(owned.begin(), owned.end(), x->begin());
      A.vmult(y, *x);
      return ComplexHostVector(y.begin(), y.end());
    };
    return {layout, layout, apply, {}, {}};
  }
};

} // namespace detail
} // namespace quadrille
