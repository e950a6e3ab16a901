#include "support.h"

#include <quadrille/base/device_array.h>
#include <quadrille/blas/matrix.h>

#include <numeric>
#include <random>
#include <set>

namespace {
using namespace quadrille;
using blas::MatrixSpan;

/// Small integers, whose products are exact.
template <typename T>
std::vector<T> make_sequence(std::size_t n, int first) {
  std::vector<T> entries(n);
  for (std::size_t i = 0; i < n; ++i) {
    entries[i] = static_cast<blas::Real<T>>(first + i % 1009);
    if constexpr (blas::is_complex<T>)
      entries[i].imag(i % 7);
  }
  return entries;
}

template <typename T>
class Matrices : public testing::Test {};
using Types = testing::Types<float, double, std::complex<float>, std::complex<double>, int>;
TYPED_TEST_SUITE(Matrices, Types);

TYPED_TEST(Matrices, CopiesAndProductsModifyOnlyTheirBlock) {
  using T = TypeParam;
  struct Shape {
    int rows, columns, gap;
  };
  for (const Shape shape : {Shape{0, 0, 0},
                            {0, 3, 1},
                            {3, 0, 1},
                            {1, 1, 0},
                            {1, 9, 2},
                            {9, 1, 2},
                            {7, 5, 0},
                            {7, 5, 3},
                            {301, 257, 1}}) {
    const int rows = shape.rows, columns = shape.columns, gap = shape.gap;
    SCOPED_TRACE(testing::Message() << rows << " x " << columns << ", gap " << gap);
    // The block starts at (gap, 1) in a, and at (0, 2) in b.
    const int lda = rows + gap, ldb = rows + 2 * gap;
    const std::vector<T> a = make_sequence<T>(lda * (columns + 1), 1),
                         b = make_sequence<T>(ldb * (columns + 3), 2000);
    const auto in_a = [&](const T *data) {
      return MatrixSpan(data, lda, columns + 1).block(gap, 1, rows, columns);
    };
    const auto in_b = [&](T *data) {
      return MatrixSpan(data, rows, columns + 3, ldb).block(0, 2, rows, columns);
    };
    std::vector<T> copied = b, product = b;
    for (int j = 0; j < columns; ++j)
      for (int i = 0; i < rows; ++i) {
        copied[i + (j + 2) * ldb] = a[gap + i + (j + 1) * lda];
        product[i + (j + 2) * ldb] *= a[gap + i + (j + 1) * lda];
      }

    const DeviceArray<T> device_a("a", a);
    DeviceArray<T> set("set", b), inserted("inserted", b), multiplied("multiplied", b);
    std::vector<T> downloaded = b;
    blas::set_matrix(in_a(a.data()), in_b(set.data()));
    blas::get_matrix(in_a(device_a.data()), in_b(downloaded.data()));
    blas::copy_matrix(in_a(device_a.data()), in_b(inserted.data()));
    blas::multiply_entries(in_a(device_a.data()), in_b(multiplied.data()), in_b(multiplied.data()));
    EXPECT_TRUE(set.to_host() == copied);
    EXPECT_TRUE(downloaded == copied);
    EXPECT_TRUE(inserted.to_host() == copied);
    EXPECT_TRUE(multiplied.to_host() == product);
  }
}

TEST(MatrixInput, InvalidOperandsThrowBeforeAnythingIsWritten) {
  const std::vector<int> before = make_sequence<int>(12, 1), host(12);
  DeviceArray<int> array("array", before);
  const MatrixSpan a(array.data(), 3, 4);
  constexpr auto huge = std::numeric_limits<std::int64_t>::max();
  EXPECT_ERROR(MatrixSpan(array.data(), 3, 4, 2), "leading dimension 2 is less than the 3 rows");
  EXPECT_ERROR(MatrixSpan(array.data(), -1, 4, 2), "cannot be -1 x 4");
  EXPECT_ERROR(MatrixSpan(array.data(), 3, huge), "address space");
  EXPECT_ERROR(a.block(1, 0, 3, 4), "3 x 4 block at (1, 0) is out of range");
  EXPECT_ERROR(a.block(0, -1, 1, 1), "out of range");
  EXPECT_ERROR(a.block(0, huge, 1, 2), "out of range");
  EXPECT_ERROR(blas::set_matrix(MatrixSpan(host.data(), 4, 3), a),
               "set_matrix: the matrices are 4 x 3 and 3 x 4");
  EXPECT_ERROR(blas::multiply_entries(a, a.block(0, 0, 2, 4), a), "2 x 4 and 3 x 4");
  EXPECT_ERROR(blas::multiply_entries(a.block(0, 0, 2, 2), a.block(1, 1, 2, 2), a.block(0, 0, 2, 2)),
               "partly overlaps");
  EXPECT_EQ(array.to_host(), before);
}

TEST(MatrixInput, ACopyThrowsExactlyIfItsBlocksPartlyOverlap) {
  DeviceArray<int> array("array", std::vector<int>(64));
  std::minstd_rand generator(1);
  const auto draw_below = [&](int n) { return static_cast<int>(generator() % n); };
  for (int trial = 0; trial < 2000; ++trial) {
    const int rows = 1 + draw_below(3), columns = 1 + draw_below(4);
    const int first[] = {draw_below(16), draw_below(16)},
              leading[] = {rows + draw_below(6), rows + draw_below(6)};
    std::set<int> indices;
    bool same = true;
    for (int j = 0; j < columns; ++j)
      for (int i = 0; i < rows; ++i) {
        const int from = first[0] + i + j * leading[0], to = first[1] + i + j * leading[1];
        indices.insert({from, to});
        same = same && from == to;
      }
    bool has_thrown = false;
    try {
      blas::copy_matrix(MatrixSpan(array.data() + first[0], rows, columns, leading[0]),
                        MatrixSpan(array.data() + first[1], rows, columns, leading[1]));
    } catch (const Error &) {
      has_thrown = true;
    }
    ASSERT_EQ(has_thrown, !same && static_cast<int>(indices.size()) < 2 * rows * columns) << trial;
  }
}

} // namespace
