#include "support.h"
#include "user_kernels.h"

#include <quadrille/sparse/compare.h>
#include <quadrille/sparse/coo_assembly.h>
#include <quadrille/sparse/jacobi.h>

#include <random>

using namespace quadrille;

namespace {

using Complex = std::complex<double>;

Communicator get_world() { return Communicator(MPI_COMM_WORLD); }

struct FormatCase {
  Format format;
  int b = 1;
};
const std::vector<FormatCase> format_cases{
    {Format::csr},          {Format::msr},          {Format::block_diagonal_msr, 3},
    {Format::block_msr, 1}, {Format::block_msr, 2}, {Format::block_msr, 3},
    {Format::block_msr, 5}, {Format::edge},         {Format::symmetric_edge}};

// The reference, replicated on every rank. Its entries are small multiples of 1/8, so products are exact in
// float.
struct DenseMatrix {
  DenseMatrix(int m, int n) : m(m), n(n), entries(m * n) {}
  Complex &operator()(int i, int j) { return entries[i * n + j]; }
  Complex operator()(int i, int j) const { return entries[i * n + j]; }
  int m, n;
  std::vector<Complex> entries;
};

Complex draw_entry(std::mt19937 &random, bool complex) {
  const auto part = [&] { return (random() % 2 == 0 ? 0.125 : -0.125) * (1 + random() % 8); };
  return {part(), complex ? part() : 0};
}

// Block row 1 is empty, every third diagonal block is missing, and block row 2 is full.
DenseMatrix make_sample_matrix(FormatCase format_case, int block_rows, int block_columns, bool complex) {
  std::mt19937 random(block_rows);
  const int b = format_case.b;
  DenseMatrix A(block_rows * b, block_columns * b);
  for (int i = 0; i < block_rows; ++i)
    for (int j = 0; j < block_columns; ++j) {
      if (i == 1 || j == 1 || (i == j ? i % 3 == 0 : i != 2 && random() % 50 != 0))
        continue;
      const bool is_scalar = format_case.format == Format::block_diagonal_msr && i != j;
      const Complex scalar = draw_entry(random, complex);
      for (int r = 0; r < b; ++r)
        for (int c = 0; c < b; ++c)
          A(i * b + r, j * b + c) = is_scalar ? (r == c ? scalar : 0) : draw_entry(random, complex);
      if (format_case.format == Format::symmetric_edge)
        A(j, i) = A(i, j);
    }
  return A;
}

DenseMatrix make_tridiagonal(int n, double below, double diagonal, double above) {
  DenseMatrix A(n, n);
  for (int i = 0; i < n; ++i) {
    A(i, i) = diagonal;
    if (i > 0) {
      A(i, i - 1) = below;
      A(i - 1, i) = above;
    }
  }
  return A;
}

template <typename T>
T convert_to(Complex value) {
  if constexpr (std::is_floating_point_v<T>)
    return static_cast<T>(value.real());
  else
    return T(value);
}

// Splits each entry into two halves, contributed by ranks that are unrelated to the owner of its row.
template <typename T = double>
Triplets<T> make_scattered_triplets(const DenseMatrix &A, const Communicator &communicator = get_world()) {
  Triplets<T> triplets{A.m, A.n, {}, {}};
  for (int k = 2 * A.m * A.n - 1; k >= 0; --k)
    if (A.entries[k / 2] != 0.0 && k % 7 % communicator.size() == communicator.rank())
      triplets.add(k / 2 / A.n, k / 2 % A.n, convert_to<T>(A.entries[k / 2] / 2.0));
  return triplets;
}

template <typename T = double>
SparseMatrix<T> make_matrix(FormatCase format_case, const DenseMatrix &A) {
  return {format_case.format, MatrixShape::even(A.m, A.n, get_world(), format_case.b),
          make_scattered_triplets<T>(A), format_case.b};
}

template <typename T>
void expect_entries(const SparseMatrix<T> &matrix, const DenseMatrix &A) {
  const Triplets<T> triplets = matrix.to_host();
  DenseMatrix remainder = A;
  for (std::size_t k = 0; k < triplets.size(); ++k)
    remainder(triplets.coordinates.rows[k], triplets.coordinates.columns[k]) -= Complex(triplets.values[k]);
  const Layout &rows = *matrix.shape().rows;
  const auto begin = remainder.entries.begin() + rows.get_first_owned() * A.n;
  EXPECT_EQ(std::count(begin, begin + rows.n_owned() * A.n, 0.0), rows.n_owned() * A.n);
}

// Sets the ghost entries to their correct values if `current_ghosts` is set, and to 1e6 otherwise.
template <typename T>
Vector<T> make_vector(const detail::ComplexHostVector &global_values,
                      const std::shared_ptr<const Layout> &layout, bool current_ghosts) {
  std::vector<T> local;
  local.reserve(layout->n_owned());
  for (GlobalIndex i = 0; i < layout->n_owned(); ++i)
    local.push_back(convert_to<T>(global_values[layout->get_first_owned() + i]));
  for (const GlobalIndex ghost : layout->get_ghosts())
    local.push_back(convert_to<T>(current_ghosts ? global_values[ghost] : 1e6));
  Vector<T> vector(layout);
  upload(vector.data(), local.data(), local.size());
  return vector;
}

detail::ComplexHostVector compute_dense_product(const DenseMatrix &A, int b, Complex alpha,
                                                const detail::ComplexHostVector &x, Complex beta,
                                                detail::ComplexHostVector y, Multiply options) {
  const bool transpose = has_option(options, Multiply::transpose);
  for (int i = 0; i < static_cast<int>(y.size()); ++i) {
    y[i] = beta == 0.0 ? 0 : beta * y[i];
    for (int j = 0; j < static_cast<int>(x.size()); ++j)
      if (const Complex entry = transpose ? A(j, i) : A(i, j);
          entry != 0.0 && !(has_option(options, Multiply::exclude_diagonal) && i / b == j / b))
        y[i] += alpha * entry * x[j];
  }
  return y;
}

template <typename T>
void expect_product(const SparseMatrix<T> &matrix, const DenseMatrix &A, Multiply options, Complex beta) {
  constexpr bool complex = !std::is_floating_point_v<T>;
  const bool transpose = has_option(options, Multiply::transpose);
  const auto &in = transpose ? matrix.shape().rows : matrix.shape().columns;
  const auto &out = transpose ? matrix.shape().columns : matrix.shape().rows;
  std::mt19937 random(1);
  detail::ComplexHostVector x(in->size()), y(out->size());
  std::ranges::generate(x, [&] { return draw_entry(random, complex); });
  std::ranges::generate(y, [&] { return beta == 0.0 ? NAN : draw_entry(random, complex); });
  const Complex alpha(2, complex ? -1 : 0);
  Vector<T> result = make_vector<T>(y, out, false);
  matrix.apply(convert_to<T>(alpha), make_vector<T>(x, in, has_option(options, Multiply::ghosts_are_current)),
               convert_to<T>(beta), result, options);
  y = compute_dense_product(A, matrix.pattern()->view().block_size, alpha, x, beta, y, options);
  const std::vector<T> owned = result.to_host();
  EXPECT_TRUE(std::equal(owned.begin(), owned.end(), y.begin() + out->get_first_owned(),
                         [](T a, Complex b) { return Complex(a) == b; }))
      << name(matrix.pattern()->view().format) << ", blocks of " << matrix.pattern()->view().block_size
      << ", " << matrix.get_variant().name() << ", " << A.m << " rows, options " << unsigned(options)
      << ", beta " << beta;
}

template <typename T>
std::vector<Variant> list_variants_with_many_lanes(const SparseMatrix<T> &matrix) {
  std::vector<Variant> variants = matrix.variants(Rounding::to_float);
  for (const Variant variant : matrix.variants(Rounding::to_float))
    if (variant.lanes == 1 && variant.kernel < Kernel::tiles)
      variants.insert(variants.end(), {{variant.kernel, 4}, {variant.kernel, 32}});
  return variants;
}

template <typename T>
class Formats : public testing::Test {
protected:
  static constexpr bool complex = !std::is_floating_point_v<T>;
};
using NumberTypes = testing::Types<float, double, std::complex<float>, std::complex<double>>;
TYPED_TEST_SUITE(Formats, NumberTypes);

TYPED_TEST(Formats, EveryOptionAndVariantEqualsTheDenseProduct) {
  // One block leaves ranks empty; with 90, the full row has a tail.
  for (const int size : {0, 1, 90})
    for (const FormatCase format_case : format_cases) {
      const DenseMatrix A = make_sample_matrix(format_case, size, size, this->complex);
      auto matrix = make_matrix<TypeParam>(format_case, A);
      for (unsigned options = 0; options < 8; ++options)
        for (const double beta : {0.0, -0.5})
          expect_product(matrix, A, Multiply(options), beta);
      for (const Variant variant : size == 1 ? matrix.variants() : list_variants_with_many_lanes(matrix)) {
        matrix.use(variant);
        expect_product(matrix, A, Multiply::plain, 0);
        expect_product(matrix, A, Multiply::exclude_diagonal | Multiply::ghosts_are_current, -0.5);
      }
    }
}

TYPED_TEST(Formats, CsrMayBeRectangular) {
  for (const auto &[m, n] : {std::pair{7, 1500}, {5000, 5}, {0, 4}, {4, 0}}) {
    const DenseMatrix A = make_sample_matrix({Format::csr}, m, n, this->complex);
    auto matrix = make_matrix<TypeParam>({Format::csr}, A);
    for (const Variant variant : list_variants_with_many_lanes(matrix)) {
      matrix.use(variant);
      expect_product(matrix, A, Multiply::plain, 2);
      expect_product(matrix, A, Multiply::transpose, 0);
    }
  }
}

TYPED_TEST(Formats, BlockJacobiInvertsTheDiagonalBlocks) {
  // The blocks are cyclic shifts, so every one needs pivoting.
  DenseMatrix A(12, 12), inverse(12, 12);
  for (int i = 0; i < 12; ++i) {
    const int j = i / 3 * 3 + (i + 1) % 3;
    A(i, j) = this->complex ? Complex(0, 1 << i % 4) : 1 << i % 4;
    inverse(j, i) = 1.0 / A(i, j);
    A(i, (i + 6) % 12) = 1;
  }
  for (const FormatCase format_case : format_cases) {
    if (format_case.b % 3 != 0 && (format_case.b > 1 || format_case.format == Format::symmetric_edge))
      continue;
    const SparseMatrix<TypeParam> matrix(format_case.format, MatrixShape::even(12, 12, get_world(), 3),
                                         make_scattered_triplets<TypeParam>(A), format_case.b);
    const detail::ComplexHostVector x{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    Vector<TypeParam> y(matrix.shape().rows);
    BlockJacobi<TypeParam>(matrix, 3).vmult(y, make_vector<TypeParam>(x, y.layout(), false));
    y -= make_vector<TypeParam>(compute_dense_product(inverse, 1, 1, x, 0, x, Multiply::plain), y.layout(),
                                false);
    EXPECT_TRUE(y.all_zero()) << name(format_case.format);
    EXPECT_ERROR(BlockJacobi<TypeParam>{matrix}, "diagonal entry at row ");
  }
}

TEST(Matrix, EveryFormatConvertsToEveryOther) {
  DenseMatrix A = make_sample_matrix({Format::block_diagonal_msr, 3}, 12, 12, false);
  for (int i = 0; i < A.m; ++i)
    for (int j = 0; j < i; ++j)
      A(i, j) = A(j, i);
  const MatrixShape shape = MatrixShape::even(A.m, A.n, get_world(), 3);
  for (const FormatCase from : format_cases) {
    const SparseMatrix<double> matrix(from.format, shape, make_scattered_triplets(A), 3);
    expect_entries(Csr<double>(matrix), A);
    expect_entries(Msr<double>(matrix), A);
    expect_entries(BlockDiagonalMsr<double>(matrix, 3), A);
    expect_entries(BlockMsr<double>(matrix, 3), A);
    expect_entries(EdgeMatrix<double>(matrix), A);
    expect_entries(SymmetricEdgeMatrix<double>(matrix), A);
  }
}

TEST(Matrix, AFormatRejectsMatricesThatItCannotRepresent) {
  const DenseMatrix A = make_tridiagonal(12, 1, 2, 3);
  EXPECT_ERROR(make_matrix({Format::symmetric_edge}, A), "not symmetric at (");
  EXPECT_ERROR(make_matrix({Format::block_diagonal_msr, 2}, A), "not a multiple of the identity");
  EXPECT_ERROR(make_matrix({Format::block_msr, 5}, A), "blocks of size 5 do not fit");
  EXPECT_ERROR(make_matrix({Format::msr}, DenseMatrix(3, 4)), "3 x 4. Use Csr");
  EXPECT_ERROR(Csr<double>(MatrixShape::even(3, 3, get_world()), Coordinates{{1}, {3}}),
               "(1, 3) is outside the 3 x 3");
}

TEST(Matrix, SizesPastTheIndexLimitThrowBeforeAllocation) {
  EXPECT_ERROR(Csr<double>(MatrixShape::even(3'000'000'000, 1), Coordinates()), "Use more ranks");
  EXPECT_ERROR(BlockMsr<double>(MatrixShape::even(50'000, 50'000), Coordinates(), 50'000),
               "2500000000 values");
  EXPECT_ERROR(BlockMsr<double>(MatrixShape::even(60'000, 60'000), Coordinates{{0}, {30'000}}, 30'000),
               "2700000000 values");
}

TEST(Matrix, InvalidVectorsAndOptionsThrow) {
  auto matrix = make_matrix({Format::msr}, make_tridiagonal(9, 1, 2, 3));
  Vector<double> x(matrix.shape().rows), y(x), wrong(4);
  EXPECT_ERROR(matrix.vmult(y, wrong), "x has 4 entries, the matrix expects 9");
  EXPECT_ERROR(matrix.vmult(wrong, x), "y has 4 entries");
  EXPECT_ERROR(matrix.vmult(x, x), "same memory");
  EXPECT_ERROR(matrix.apply(1, x, 0, y, Multiply::ghosts_are_current), "initialize_dof_vector");
  EXPECT_ERROR(matrix.use({Kernel::rows, 3}), "no variant rows/3");
}

TEST(Matrix, VectorsThatWrapOverlappingMemoryThrow) {
  const Csr<double> matrix(make_scattered_triplets(make_tridiagonal(4, 1, 2, 3), Communicator()));
  DeviceArray<double> memory("memory", std::vector<double>(8, 1));
  const auto wrap_at = [&](int first) { return Vector<double>::wrap({memory.data() + first, 4}); };
  Vector<double> y = wrap_at(0);
  EXPECT_ERROR(matrix.vmult(y, wrap_at(0)), "overlap");
  EXPECT_ERROR(matrix.vmult(y, wrap_at(3)), "overlap");
  matrix.vmult(y, wrap_at(4));
  EXPECT_THAT(y.to_host(), testing::ElementsAre(5, 6, 6, 3));
}

TEST(Matrix, MisalignedComplexVectorsThrow) {
  using Complex = std::complex<double>;
  Triplets<Complex> entries{1, 1, {}, {}};
  entries.add(0, 0, {0, 1});
  const Csr<Complex> matrix(entries);
  DeviceArray<double> memory("memory", std::vector<double>{1, 2, 3, 4});
  const auto wrap_at = [&](int first) {
    return Vector<Complex>::wrap({reinterpret_cast<Complex *>(memory.data() + first), 1});
  };
  Vector<Complex> y(1);
  EXPECT_ERROR(matrix.vmult(y, wrap_at(1)), "multiple of 16 bytes");
  matrix.vmult(y, wrap_at(2));
  EXPECT_THAT(y.to_host(), testing::ElementsAre(Complex(-4, 3)));
}

TEST(Matrix, WithCurrentGhostsNothingIsSent) {
  const auto matrix = make_matrix({Format::csr}, make_tridiagonal(9, 1, 0, 1));
  Vector<double> x, y;
  matrix.initialize_dof_vector(x);
  matrix.initialize_range_vector(y);
  x = 1;
  matrix.apply(1, x, 0, y, Multiply::ghosts_are_current);
  EXPECT_EQ(y.l1_norm(), 16 - 2 * (get_world().size() - 1));
}

TEST(Matrix, PackedRowsSupportDistantColumns) {
  constexpr int m = 200, n = 200'000;
  Triplets<double> triplets{m, n, {}, {}};
  // Early rows touch few pages of columns, and later ones too many.
  for (int i = 0; i < m; ++i)
    for (int k = 0; k < 20; ++k)
      triplets.add(i, (k * 9973 + (i < 100 ? i : i * 4099)) % n, 1 + k);
  Csr<double> plain(triplets), packed(triplets);
  for (const int lanes : {1, 8}) {
    packed.use({Kernel::packed, lanes});
    EXPECT_EQ(compare(plain, packed).relative_difference, 0);
  }
}

TEST(Tune, KeepsTheFastestAndRoundsOnlyWhenAllowed) {
  const DenseMatrix A = make_sample_matrix({Format::msr}, 90, 90, false);
  auto matrix = make_matrix({Format::msr}, A);
  const auto timings = matrix.tune();
  ASSERT_EQ(timings.size(), matrix.variants().size());
  EXPECT_TRUE(matrix.get_variant() == timings[0].variant);
  for (const Timing &timing : timings) {
    EXPECT_LE(timings[0].seconds, timing.seconds);
    EXPECT_NE(timing.variant.kernel, Kernel::packed_float);
  }
  expect_product(matrix, A, Multiply::plain, 1);
}

TEST(Tune, DropsRoundingThatOverflowsAndRejectsNonFiniteValues) {
  auto huge = make_matrix({Format::csr}, make_tridiagonal(9, 1e60, 1, 1));
  EXPECT_EQ(huge.tune(Rounding::to_float).size(), huge.variants().size());
  EXPECT_ERROR(make_matrix({Format::csr}, make_tridiagonal(9, NAN, 1, 1)).tune(), "finite");
}

TEST(Borrow, RefreshesEveryVariantOnReturn) {
  for (const FormatCase format_case : format_cases) {
    if (format_case.format == Format::block_diagonal_msr || format_case.format == Format::symmetric_edge)
      continue;
    auto matrix = make_matrix(format_case, make_tridiagonal(30, 1, 2, 3));
    double above = 3;
    for (const Variant variant : matrix.variants(Rounding::to_float)) {
      matrix.use(variant);
      matrix.borrow([](const MatrixView<double> &view) { add_band(view, 1, 30, 0.5); });
      expect_product(matrix, make_tridiagonal(30, 1, 2, above += 0.5), Multiply::plain, 0);
    }
  }
}

TEST(Borrow, TheArraysOfTheEdgeFormatCanBeWrittenDirectly) {
  EdgeMatrix<double> matrix(MatrixShape::even(3, 3), Coordinates{{2, 0}, {1, 2}});
  matrix.borrow(set_edge_values);
  DenseMatrix A(3, 3);
  A.entries = {0, 0, 2, 0, 101, 102, 200, 201, 202};
  expect_entries(matrix, A);
}

TEST(Borrow, AddingOutsideThePatternIsReportedOnEveryRank) {
  auto matrix = make_matrix({Format::msr}, make_tridiagonal(9, 1, 2, 3));
  EXPECT_ERROR(matrix.borrow([](const MatrixView<double> &view) { add_band(view, 8, 9, 1); }),
               "(0, 8) was added outside");
  expect_entries(matrix, make_tridiagonal(9, 1, 2, 3));
}

TEST(CooAssembly, ReassemblesWithOnePattern) {
  for (const FormatCase format_case : format_cases) {
    DenseMatrix A = make_sample_matrix(format_case, 20, 20, false);
    const Coordinates coordinates = make_scattered_triplets(A).coordinates;
    SparseMatrix<double> matrix(
        std::make_shared<Pattern>(format_case.format, MatrixShape::even(A.m, A.n, get_world(), format_case.b),
                                  coordinates, format_case.b));
    CooAssembly<double> assembly(matrix.pattern(), coordinates);
    matrix.use(matrix.variants().back());
    for (int round = 0; round < 3; ++round) {
      for (Complex &entry : A.entries)
        entry *= -2;
      assembly.set_values(matrix, {"values", make_scattered_triplets(A).values});
      expect_product(matrix, A, Multiply::plain, 0);
    }
  }
}

TEST(CooAssembly, ErrorsLeaveTheMatrixUnchanged) {
  const DenseMatrix A = make_tridiagonal(9, 1, 2, 1);
  auto matrix = make_matrix({Format::symmetric_edge}, A);
  const bool is_last = get_world().rank() == get_world().size() - 1;
  EXPECT_ERROR(CooAssembly<double>(matrix.pattern(), is_last ? Coordinates{{0}, {5}} : Coordinates()),
               "(0, 5) is outside the pattern");
  CooAssembly<double> assembly(matrix.pattern(), make_scattered_triplets(A).coordinates);
  EXPECT_ERROR(assembly.set_values(matrix, DeviceArray<double>("values", 1)), "1 values for");
  EXPECT_ERROR(
      assembly.set_values(matrix, {"values", make_scattered_triplets(make_tridiagonal(9, 1, 2, 3)).values}),
      "not symmetric");
  expect_entries(matrix, A);
}

TEST(CooAssembly, AViewWithADifferentValueLayoutThrows) {
  const DenseMatrix A = make_tridiagonal(9, 1, 2, 1);
  auto matrix = make_matrix({Format::symmetric_edge}, A),
       other = make_matrix({Format::edge}, make_tridiagonal(9, 0, 2, 0));
  CooAssembly<double> assembly(matrix.pattern(), make_scattered_triplets(A).coordinates);
  const DeviceArray<double> values("values", make_scattered_triplets(A).values);
  const auto add = [&](const MatrixView<double> &view) { assembly.add_values(view, values.data()); };
  EXPECT_ERROR(matrix.borrow(add), "inside assemble()");
  EXPECT_ERROR(other.assemble(add), "this CooAssembly's pattern");
  expect_entries(matrix, A);
}

TEST(Compare, FindsAPerturbedEntry) {
  DenseMatrix A = make_sample_matrix({Format::symmetric_edge}, 60, 60, false);
  const auto reference = make_matrix({Format::symmetric_edge}, A);
  const Comparison same = compare(make_matrix<float>({Format::csr}, A), reference);
  EXPECT_LT(same.relative_difference, 1e-6);
  EXPECT_LT(same.asymmetry_b, 1e-14);

  A(47, 3) += 0x1p-20;
  const Comparison wrong = compare(make_matrix({Format::msr}, A), reference);
  EXPECT_EQ(wrong.worst_row, 47);
  EXPECT_NEAR(std::abs(wrong.worst_a - wrong.worst_b), 0.75 * 0x1p-20, 0.25 * 0x1p-20);
  EXPECT_GT(wrong.relative_difference, 1e-8);
  EXPECT_GT(wrong.asymmetry_a, 1e-10);
  std::ostringstream text;
  text << wrong;
  EXPECT_THAT(text.str(), testing::HasSubstr("worst row 47"));

  A(5, 5) = NAN;
  EXPECT_EQ(compare(make_matrix({Format::msr}, A), reference).worst_row, 5);
  EXPECT_ERROR(compare(make_matrix({Format::csr}, DenseMatrix(3, 4)), reference),
               "A is 3 x 4 but B is 60 x 60");
}

} // namespace
