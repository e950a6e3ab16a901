#include "support.h"

#include <quadrille/sparse/matrix.h>
#include <quadrille/sparse/matrix_market.h>

#include <bit>
#include <cstring>
#include <fstream>
#include <numeric>
#include <random>

#include <unistd.h>

using namespace quadrille;
using namespace quadrille::matrix_market;

namespace {

using Complex = std::complex<double>;

class MatrixMarket : public testing::Test {
protected:
  ~MatrixMarket() override { std::filesystem::remove(path); }

  template <typename T = Complex>
  Triplets<T> parse(const std::string &text) {
    std::ofstream(path, std::ios::binary) << text;
    return read<T>(path);
  }

  const std::filesystem::path path = testing::TempDir() + "quadrille-" + std::to_string(getpid()) + "-a.mtx";
};

// Row by row.
std::vector<Complex> to_dense(const Triplets<Complex> &matrix) {
  std::vector<Complex> entries(matrix.m * matrix.n);
  for (std::size_t k = 0; k < matrix.size(); ++k)
    entries[matrix.coordinates.rows[k] * matrix.n + matrix.coordinates.columns[k]] += matrix.values[k];
  return entries;
}

const std::string general = "%%MatrixMarket matrix coordinate real general\n";

TEST_F(MatrixMarket, FormattingVariantsGiveTheSameMatrix) {
  for (const std::string &text : std::vector<std::string>{
           general + "2 2 2\n1 2 1.5\n2 1 -20\n", general + "2 2 2\n1 2 1.5\n2 1 -20",
           "%%MatrixMarket matrix coordinate real general\r\n2 2 2\r\n1 2 1.5\r\n2 1 -20\r\n",
           "%%MatrixMarket matrix coordinate real general\r2 2 2\r1 2 1.5\r2 1 -20\r",
           "\xEF\xBB\xBF\n%%matrixMARKET Matrix COORDINATE Real General \n2 2 2\n1 2 1.5\n2 1 -20\n",
           general + "% a\n\n  % b\n\t2\t2\t2\n\n 1  2\t1.5 % c\n% d\n2 1 -20\n\n \n% e",
           general + "2 2 2\n+1 02 +1.5D+00\n2 1 -.2d2\n", general + "2 2 3\n1 2 1\n2 1 -20.\n1 2 5E-1\n"})
    EXPECT_EQ(to_dense(parse(text)), (std::vector<Complex>{0, 1.5, -20, 0})) << text;
}

TEST_F(MatrixMarket, FieldsOfSciPyAreRead) {
  EXPECT_EQ(
      to_dense(parse(
          "%%MatrixMarket matrix coordinate unsigned-integer general\n%\n2 2 3\n1 1 4\n2 1 1\n2 2 7\n")),
      (std::vector<Complex>{4, 0, 1, 7}));
  EXPECT_EQ(read_banner(path).field, Field::integer);
  EXPECT_EQ(parse<double>("%%MatrixMarket matrix array unsigned-integer general\n1 1\n18446744073709551615\n")
                .values[0],
            0x1p64);
  EXPECT_EQ(parse<double>("%%MatrixMarket matrix array double general\n1 1\n0.5\n").values[0], 0.5);
}

TEST_F(MatrixMarket, UnderflowGivesZeroAndOverflowAnError) {
  EXPECT_EQ(to_dense(parse(general + "2 2 3\n1 1 1\n2 1 1e-400\n2 2 4.9e-324\n")),
            (std::vector<Complex>{1, 0, 0, 0x1p-1074}));
  const std::string header = general + "1 1 1\n1 1 ", zeros(400, '0');
  for (const std::string &number :
       std::vector<std::string>{"1D-400", "+2e-324", "1e-99999999999999999999", "0." + zeros + "1e+5"})
    EXPECT_EQ(parse<double>(header + number).values[0], 0) << number;
  EXPECT_TRUE(std::signbit(parse<double>(header + "-1e-400").values[0]));
  for (const std::string &number : std::vector<std::string>{"1D400", "-1.8e308", "1" + zeros + "e-5"})
    EXPECT_ERROR(parse<double>(header + number), "does not fit in 64 bits");
  EXPECT_ERROR(parse<double>(header + "1e-400x"), "expected the value");

  EXPECT_EQ(parse<float>(header + "1e-60").values[0], 0);
  EXPECT_EQ(parse<float>(header + "1.4e-45").values[0], 0x1p-149F);
  EXPECT_EQ(parse<float>(header + "3.4028235e38").values[0], 0x1.fffffep127F);
  EXPECT_ERROR(parse<float>(header + "3.4028236e38"), "too large for float");
}

TEST_F(MatrixMarket, TrianglesAreMirrored) {
  const auto expect_entries = [&](const std::string &rest, const std::vector<Complex> &expected) {
    EXPECT_EQ(to_dense(parse("%%MatrixMarket matrix " + rest)), expected) << rest;
  };
  expect_entries("array integer general\n2 3\n1\n2\n3\n4\n5\n6\n", {1, 3, 5, 2, 4, 6});
  expect_entries("array real symmetric\n2 2\n1\n2\n3\n", {1, 2, 2, 3});
  expect_entries("array real skew-symmetric\n3 3\n1\n2\n3\n", {0, -1, -2, 1, 0, -3, 2, 3, 0});
  expect_entries("array complex hermitian\n2 2\n1 0\n2 3\n4 0\n", {1, {2, -3}, {2, 3}, 4});
  expect_entries("coordinate complex symmetric\n2 2 1\n1 2 2 3\n", {0, {2, 3}, {2, 3}, 0});
  expect_entries("coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", {0, 1, 1, 1});
  expect_entries("array real general\n0 3\n", {});
}

TEST_F(MatrixMarket, ErrorsNameTheFileAndTheLine) {
  const std::string symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";
  for (const auto &[text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "a.mtx:1: the file does not start with"},
           {"%%MatrixMarket matrix coordinate quaternion general\n", "a.mtx:1: the banner has 'quaternion'"},
           {general, "a.mtx:1: the file ends before the line with the size"},
           {general + "2 2 2\n1 1 1\n", "a.mtx:3: the file ends after 1 of the header's 2"},
           {general + "2 2 2\n1 1 1\n2 2", "a.mtx:4: the line ends before the value"},
           {general + "2 2 1\n1 1 1\r\n\r\n2 2 1\n", "a.mtx:5: the file continues after"},
           {general + "% a\n2 2 1\n0 1 1\n", "a.mtx:4: row 0 is out of range; Matrix Market counts from 1"},
           {general + "2 2 1\n1 3 1\n", "a.mtx:3: column 3 is out of range"},
           {general + "2 2 1\n1 1 1,5\n", "a.mtx:3: expected the value, found '1,5'"},
           {general + "2 2 1\n1 1 1 2\n", "a.mtx:3: '2' is an extra token"},
           {general + "2 2 1\n1 1 1e999\n", "a.mtx:3: the value 1e999 does not fit"},
           {general + "2 -2 0\n", "a.mtx:2: a size cannot be negative"},
           {general + "9 9 900000000000\n1 1 1\n", "a.mtx:2: the header declares"},
           {"%%MatrixMarket matrix array real general\n9000000000 9000000000\n1\n",
            "a.mtx:2: the header declares"},
           {symmetric + "2 3 0\n", "a.mtx:2: a matrix that is not square"},
           {symmetric + "2 2 2\n2 1 1\n1 2 1\n", "a.mtx:4: entries lie on both sides"},
           {general + std::string(3 << 20, '1'), "over 1 MiB"}}) {
    const std::string &content = text;
    EXPECT_ERROR(parse(content), message);
  }
  EXPECT_ERROR(parse<double>("%%MatrixMarket matrix array complex general\n0 0\n"),
               "Read it as std::complex");
  EXPECT_ERROR(parse<float>(general + "1 1 1\n1 1 1e60\n"), "too large for float");
  EXPECT_ERROR(read<double>(path / "absent"), "absent: ");
}

TEST_F(MatrixMarket, LinesAreCountedAcrossTheChunksOfALargeFile) {
  // Each shift puts another character of a line at the end of a chunk.
  for (int shift = 0; shift < 7; ++shift) {
    std::string text = general + std::string(shift, ' ') + "1 1 200001\r\n";
    for (int k = 0; k < 200'000; ++k)
      text += "1 1 1\r\n";
    EXPECT_ERROR(parse(text + "1 2 1"), "a.mtx:200003: column 2");
  }
}

TEST_F(MatrixMarket, DoublesRoundTripExactly) {
  std::mt19937_64 random(1);
  Triplets<double> matrix{100'000, 1, {}, {}};
  for (const double value : {5e-324, 1.7976931348623157e308, -0.0, 0.1})
    matrix.add(matrix.size(), 0, value);
  while (matrix.size() < 100'000) {
    const auto value = std::bit_cast<double>(std::uint64_t{random()});
    if (std::isfinite(value))
      matrix.add(matrix.size(), 0, value);
  }
  write(path, matrix);
  const Triplets<double> result = read<double>(path);
  EXPECT_TRUE(result.values == matrix.values);
  EXPECT_TRUE(std::signbit(result.values[2]));
}

TEST_F(MatrixMarket, EveryBannerRoundTrips) {
  for (const Listing listing : {Listing::coordinate, Listing::array})
    for (const Field field : {Field::real, Field::integer, Field::complex, Field::pattern})
      for (const Symmetry symmetry :
           {Symmetry::general, Symmetry::symmetric, Symmetry::skew_symmetric, Symmetry::hermitian}) {
        const bool skew = symmetry == Symmetry::skew_symmetric;
        if (field == Field::pattern && (listing == Listing::array || skew))
          continue;
        const Complex value = std::vector<Complex>{0.3, 3e9, {2, 0.7}, 1}[int(field)];
        Triplets<Complex> matrix{3, 3, {}, {}};
        matrix.add(2, 0, value);
        matrix.add(0, 2, skew ? -value : symmetry == Symmetry::hermitian ? std::conj(value) : value);
        matrix.add(1, 1, skew ? 0 : 0.5);
        matrix.add(1, 1, skew ? 0 : 0.5);
        write(path, matrix, {listing, field, symmetry});
        EXPECT_EQ(to_dense(read<Complex>(path)), to_dense(matrix));
        const Banner banner = read_banner(path);
        EXPECT_TRUE(banner.listing == listing && banner.field == field && banner.symmetry == symmetry);
      }
}

TEST_F(MatrixMarket, AnInconsistentBannerLeavesTheFileUnchanged) {
  const Triplets<Complex> matrix = parse(general + "2 2 1\n1 2 1.5\n");
  EXPECT_ERROR(write(path, matrix, {Listing::array, Field::real, Symmetry::symmetric}), "(0, 1) breaks");
  EXPECT_ERROR(write(path, matrix, {Listing::array, Field::integer}), "not an integer");
  EXPECT_ERROR(write(path, matrix, {Listing::coordinate, Field::pattern}), "is not 1");
  EXPECT_EQ(to_dense(read<Complex>(path)), to_dense(matrix));
}

TEST_F(MatrixMarket, PublishedMatricesGiveTheirKnownProducts) {
  if (!std::filesystem::exists(get_test_data_path("matrices")))
    GTEST_SKIP() << "the external matrices are absent";
  struct Reference {
    std::string name;
    std::size_t m, n, entries;
    double sum, norm;
  };
  for (const Reference &reference : std::vector<Reference>{
           {"1138_bus", 1138, 1138, 4054, 1460.0402679, 37993917.87248},
           {"ani4", 3081, 3081, 20971, 73.80158931257, 11749.624343},
           {"LFAT5", 14, 14, 46, 12581499.90737, 88857949.11619},
           {"LUNDA", 147, 147, 2449, 18825992055.57, 155387952181.8},
           {"lp_afiro", 27, 51, 102, 44.37, 723.9971572265},
           {"jagmesh7", 1138, 1138, 7450, 7450, 145128.6622242},
           {"west0067", 67, 67, 294, 34.3087486, 783.5793691818},
           {"full_symmetric", 4, 4, 16, 282.2043402195, 350.2793386942},
           {"m_05_05_crk", 5, 5, 8, 0, 257.283889896},
           {"mhd1280b", 1280, 1280, 22778, 617.4006735374, 10333.00731622},
           {"windows_lineendings_nist_ex1_more_freeformat", 5, 5, 8, 33.335, 457.527881145}}) {
    SCOPED_TRACE(reference.name);
    const auto triplets = read<Complex>(get_test_data_path("matrices/" + reference.name + ".mtx"));
    EXPECT_EQ(triplets.size(), reference.entries);
    EXPECT_LE(
        std::abs(std::accumulate(triplets.values.begin(), triplets.values.end(), Complex()) - reference.sum),
        1e-10 * reference.sum);
    std::vector<Complex> ascending_values(reference.n);
    std::ranges::generate(ascending_values, [k = 0.0]() mutable { return ++k; });
    Vector<Complex> x(reference.n), y(reference.m);
    x.from_host(ascending_values);
    for (const Format format : {Format::csr, Format::msr, Format::edge})
      if (format == Format::csr || reference.m == reference.n) {
        SparseMatrix<Complex>(format, MatrixShape::even(triplets.m, triplets.n), triplets).vmult(y, x);
        EXPECT_NEAR(y.l2_norm(), reference.norm, 1e-12 * reference.norm);
      }
  }
}

} // namespace
