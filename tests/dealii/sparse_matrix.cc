#include "support.h"

#include <quadrille/dealii/sparse_matrix.h>
#include <quadrille/sparse/jacobi.h>

#include <deal.II/lac/petsc_sparse_matrix.h>
#include <deal.II/lac/petsc_vector.h>
#include <deal.II/lac/solver_cg.h>
#include <deal.II/lac/trilinos_sparse_matrix.h>
#include <deal.II/lac/trilinos_vector.h>

using namespace quadrille;

namespace {

// Rows 3 and 9 are empty.
double get_sample_entry(GlobalIndex i, GlobalIndex j) {
  return i != 3 && i != 9 && (i + 2 * j) % 3 == 0 ? 1 + i + 0.125 * j : 0;
}

template <template <typename> class As>
As<double> make_sample_matrix(int column_count, MPI_Comm communicator) {
  const MatrixShape shape = MatrixShape::even(10, column_count, Communicator(communicator));
  Triplets<double> triplets{10, column_count, {}, {}};
  for (int k = 0; k < 10 * column_count && shape.rows->get_communicator().rank() == 0; ++k)
    if (get_sample_entry(k / column_count, k % column_count) != 0)
      triplets.add(k / column_count, k % column_count, get_sample_entry(k / column_count, k % column_count));
  return {shape, triplets};
}

// Checks the product of the deal.II matrix, and its conversion with from_dealii().
template <typename DealiiMatrix, typename DealiiVector>
void expect_equal_matrices(const DealiiMatrix &dealii_matrix, const SparseMatrix<double> &quadrille_matrix,
                           DealiiVector x, DealiiVector y) {
  for (const auto j : x.locally_owned_elements())
    x[j] = 1. + j;
  x.compress(dealii::VectorOperation::insert);
  dealii_matrix.vmult(y, x);
  for (const auto i : y.locally_owned_elements()) {
    double expected = 0;
    for (unsigned j = 0; j < x.size(); ++j)
      expected += get_sample_entry(i, j) * (1 + j);
    EXPECT_EQ(std::as_const(y)[i], expected);
  }
  EXPECT_LT(compare(from_dealii<Csr>(dealii_matrix), quadrille_matrix).relative_difference, 1e-15);
  EXPECT_LT(compare(quadrille_matrix, dealii_matrix).relative_difference, 1e-15);
}

template <typename DealiiMatrix, typename DealiiVector>
void expect_distributed_round_trip() {
  const auto check_round_trip = [](const SparseMatrix<double> &quadrille_matrix) {
    DealiiMatrix dealii_matrix;
    copy(dealii_matrix, quadrille_matrix, MPI_COMM_WORLD);
    expect_equal_matrices(dealii_matrix, quadrille_matrix,
                          DealiiVector(dealii_matrix.locally_owned_domain_indices(), MPI_COMM_WORLD),
                          DealiiVector(dealii_matrix.locally_owned_range_indices(), MPI_COMM_WORLD));
  };
  check_round_trip(make_sample_matrix<Csr>(7, MPI_COMM_WORLD));
  check_round_trip(make_sample_matrix<EdgeMatrix>(10, MPI_COMM_WORLD));
}

TEST(Conversion, SparseMatrixRoundTrips) {
  for (const int column_count : {7, 10}) {
    const auto quadrille_matrix = make_sample_matrix<Csr>(column_count, MPI_COMM_SELF);
    dealii::SparsityPattern pattern;
    dealii::SparseMatrix<double> dealii_matrix;
    copy(dealii_matrix, pattern, quadrille_matrix);
    expect_equal_matrices(dealii_matrix, quadrille_matrix, dealii::Vector<double>(column_count),
                          dealii::Vector<double>(10));
    dealii_matrix.add(6, 3, 1e-3);
    EXPECT_EQ(compare(quadrille_matrix, dealii_matrix).worst_row, 6);
  }
}

#ifdef DEAL_II_WITH_TRILINOS
TEST(Conversion, TrilinosMatrixRoundTrips) {
  expect_distributed_round_trip<dealii::TrilinosWrappers::SparseMatrix,
                                dealii::TrilinosWrappers::MPI::Vector>();
}
#endif

#if defined(DEAL_II_WITH_PETSC) && !defined(PETSC_USE_COMPLEX)
TEST(Conversion, PetscMatrixRoundTrips) {
  PetscInitializeNoArguments();
  expect_distributed_round_trip<dealii::PETScWrappers::MPI::SparseMatrix,
                                dealii::PETScWrappers::MPI::Vector>();
  PetscFinalize();
}
#endif

// diag(1, 2, 3, ...), with the interface of an operator based on deal.II's MatrixFree.
struct DiagonalOperator {
  using value_type = double;
  using Vector = dealii::LinearAlgebra::distributed::Vector<double>;
  void initialize_dof_vector(Vector &x) const { x.reinit(owned, MPI_COMM_WORLD); }
  void vmult(Vector &y, const Vector &x) const {
    for (const auto i : owned)
      y[i] = (1. + i) * x[i];
  }
  dealii::IndexSet owned;
};

// Returns diag(1, 2, 3, ...) plus a symmetric coupling of each even row with the next.
Msr<double> make_coupled_matrix(double coupling) {
  const MatrixShape shape = MatrixShape::even(60, 60, Communicator(MPI_COMM_WORLD), 2);
  Triplets<double> triplets{60, 60, {}, {}};
  for (GlobalIndex i = shape.rows->get_first_owned(), end = i + shape.rows->n_owned(); i < end; ++i) {
    triplets.add(i, i, 1. + i);
    triplets.add(i, i ^ 1, coupling);
  }
  return {shape, triplets};
}

TEST(Compare, AcceptsOperatorsOnDistributedVectors) {
  const DiagonalOperator dealii_operator{detail::make_owned_index_set(*make_coupled_matrix(0).shape().rows)};
  EXPECT_EQ(compare(make_coupled_matrix(0), dealii_operator).relative_difference, 0);
  EXPECT_GT(compare(dealii_operator, make_coupled_matrix(1)).relative_difference, 1e-2);
}

TEST(Solvers, CgAcceptsAMatrixAndJacobi) {
  const Msr<double> matrix = make_coupled_matrix(1);
  const auto count_iterations = [&](int block_size) {
    Vector<double> u(matrix.shape().rows), ones(u), b(u);
    ones = 1;
    matrix.vmult(b, ones);
    dealii::SolverControl control(100, 1e-11);
    dealii::SolverCG<Vector<double>>(control).solve(matrix, u, b, BlockJacobi<double>(matrix, block_size));
    u -= ones;
    EXPECT_LT(u.linfty_norm(), 1e-10);
    return control.last_step();
  };
  EXPECT_GT(count_iterations(1), 1U);
  EXPECT_EQ(count_iterations(2), 1U);
}

} // namespace
