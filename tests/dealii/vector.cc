// GoogleMock must precede deal.II, whose Assert is a macro.
#include "support.h"
#include "user_kokkos.h"

#include <quadrille/dealii/vector.h>

#include <quadrille/base/runtime.h>

#include <deal.II/lac/diagonal_matrix.h>
#include <deal.II/lac/precondition.h>
#include <deal.II/lac/solver_bicgstab.h>
#include <deal.II/lac/solver_cg.h>
#include <deal.II/lac/solver_gmres.h>
#include <deal.II/lac/solver_minres.h>

namespace {
using Vector = quadrille::Vector<double>;
using DistributedVector = dealii::LinearAlgebra::distributed::Vector<double>;

/// CTest runs this program both with and without QUADRILLE_TEST_USER_STARTS_KOKKOS. Any output at exit is a
/// failure.
struct UserKokkosEnvironment : testing::Environment {
  bool is_requested = std::getenv("QUADRILLE_TEST_USER_STARTS_KOKKOS") != nullptr;
  void SetUp() override {
    ASSERT_FALSE(quadrille::runtime::is_running());
    if (is_requested)
      initialize_user_kokkos();
  }
  void TearDown() override {
    if (is_requested)
      finalize_user_kokkos();
    EXPECT_EQ(quadrille::runtime::is_running(), !is_requested);
  }
};
const auto *const environment = testing::AddGlobalTestEnvironment(new UserKokkosEnvironment);

constexpr int n_owned = 21;

/// Returns a vector whose local entry i is 1 + i mod 7.
Vector make_periodic_vector() {
  Vector x(std::make_shared<quadrille::Layout>(quadrille::Communicator(MPI_COMM_WORLD), n_owned));
  std::vector<double> entries(n_owned);
  for (int i = 0; i < n_owned; ++i)
    entries[i] = 1 + i % 7;
  x.from_host(entries);
  return x;
}

struct SevenEigenvalueOperator {
  Vector diagonal = make_periodic_vector();
  void vmult(Vector &dst, const Vector &src) const { dst.product(diagonal, src); }
};

/// Solves A x = 1, checks x, and returns the number of iterations.
template <typename Solver, typename Preconditioner = dealii::PreconditionIdentity>
unsigned int count_iterations(const Preconditioner &preconditioner = {}) {
  const SevenEigenvalueOperator A;
  Vector x(A.diagonal.layout()), b(x);
  b = 1;
  dealii::SolverControl control(50, 1e-11);
  Solver(control).solve(A, x, b, preconditioner);
  const auto solution = x.to_host();
  for (int i = 0; i < n_owned; ++i)
    EXPECT_NEAR(solution[i], 1.0 / (1 + i % 7), 1e-11);
  return control.last_step();
}

TEST(DealiiSolvers, TakeOneStepForEachEigenvalue) {
  EXPECT_EQ(count_iterations<dealii::SolverCG<Vector>>(), 7);
  // From deal.II 9.6 on, GMRES delays the orthogonalization by one step, and rounding can add an iteration.
  EXPECT_THAT(count_iterations<dealii::SolverGMRES<Vector>>(), testing::AnyOf(7, 8));
  EXPECT_EQ(count_iterations<dealii::SolverMinRes<Vector>>(), 7);
  EXPECT_LE(count_iterations<dealii::SolverBicgstab<Vector>>(), 7);
}

TEST(DealiiSolvers, JacobiSolvesADiagonalSystemInOneStep) {
  dealii::DiagonalMatrix<Vector> jacobi;
  jacobi.get_vector() = make_periodic_vector();
  jacobi.get_vector().reciprocal();
  EXPECT_EQ(count_iterations<dealii::SolverCG<Vector>>(jacobi), 1);
}

TEST(DealiiSolvers, LeaveDeviceVectorsInThePoolUntilExit) {
  count_iterations<dealii::SolverCG<Vector>>();
  dealii::GrowingVectorMemory<Vector> pool;
  EXPECT_EQ(dealii::VectorMemory<Vector>::Pointer(pool)->locally_owned_size(), n_owned);
}

TEST(DealiiCopy, ConvertsPrecisionBothWays) {
  const Vector x = make_periodic_vector();
  dealii::Vector<float> dealii_vector(n_owned);
  quadrille::copy(dealii_vector, x);
  EXPECT_THAT(std::vector<double>(dealii_vector.begin(), dealii_vector.end()),
              testing::ContainerEq(x.to_host()));
  Vector round_trip(x.layout());
  quadrille::copy(round_trip, dealii_vector);
  EXPECT_EQ(round_trip.to_host(), x.to_host());
}

TEST(DealiiCopy, UpdatesGhostsThatOnlyOneRankHas) {
  const Vector x = make_periodic_vector();
  const auto first_owned_index = static_cast<unsigned int>(x.layout()->get_first_owned());
  const auto last_index = static_cast<unsigned int>(x.size() - 1);
  dealii::IndexSet owned(last_index + 1), ghosts(last_index + 1);
  owned.add_range(first_owned_index, first_owned_index + n_owned);
  if (first_owned_index == 0)
    ghosts.add_index(last_index);
  DistributedVector dealii_vector(owned, ghosts, MPI_COMM_WORLD);
  quadrille::copy(dealii_vector, x);
  if (first_owned_index == 0) {
    EXPECT_EQ(std::as_const(dealii_vector)(last_index), 7);
  }
  Vector round_trip(x.layout());
  quadrille::copy(round_trip, dealii_vector);
  EXPECT_EQ(round_trip.to_host(), x.to_host());
}

// deal.II's solvers require these members of every vector type.
TEST(BlockVector, HasTheNormsAndTheMeanOfAllItsBlocks) {
  quadrille::BlockVector<double> x(3);
  x.block(0).reinit(2);
  x.block(0).from_host({1, -6});
  x.block(2).reinit(1);
  x.add(1);
  x.compress(dealii::VectorOperation::add);
  EXPECT_EQ(x.l1_norm(), 8);
  EXPECT_EQ(x.linfty_norm(), 5);
  EXPECT_DOUBLE_EQ(x.mean_value(), -2. / 3);
  EXPECT_EQ(x.get_mpi_communicator(), x.block(0).get_mpi_communicator());
}

TEST(DealiiCopy, AWrongSizeOnOneRankThrowsOnAllAndWritesNothing) {
  Vector x = make_periodic_vector();
  dealii::Vector<double> dealii_vector(x.layout()->get_first_owned() == 0 ? n_owned + 1 : n_owned);
  EXPECT_ERROR(quadrille::copy(x, dealii_vector), "owns 22 entries");
  EXPECT_ERROR(quadrille::copy(dealii_vector, x), "owns 22 entries");
  EXPECT_EQ(x.to_host(), make_periodic_vector().to_host());
  EXPECT_TRUE(dealii_vector.all_zero());
}

} // namespace
