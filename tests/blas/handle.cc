#include "reference.h"
#include "user_kernels.h"

#include <quadrille/base/macros.h>
#include <quadrille/blas/handle.h>

#include <thread>

namespace {
using namespace quadrille;
using testing::ElementsAre;

int mpi_reduction_count = 0;

/// The last size gives each GPU block more than one tile in double, and a CPU several blocks.
constexpr std::size_t sizes[] = {0, 1, 7, 1001, 70001, on_gpu ? 2500003 : 400003};

template <typename T>
class Blas : public testing::Test {
protected:
  using R = blas::Real<T>;
  blas::Handle<T> blas;
  const T a = round_to<T>({0.75, -0.5}), b = round_to<T>({-1.25, 0.25});
};
TYPED_TEST_SUITE(Blas, NumberTypes);

TYPED_TEST(Blas, UpdatesMatchLongDouble) {
  using T = TypeParam;
  const auto &blas = this->blas;
  const Exact a = this->a, b = this->b;
  for (const std::size_t n : sizes) {
    SCOPED_TRACE(n);
    const ExactVector x = make_random_entries<T>(n, 1), y = make_random_entries<T>(n, 2);
    const Vector<T> dx = make_distributed_vector<T>(x), dy = make_distributed_vector<T>(y);
    Vector<T> z = dy;
    const auto expect = [&](const char *name, double tolerance,
                            const std::function<Exact(std::size_t)> &entry) {
      EXPECT_LE(compute_error(z, entry), tolerance) << name;
      z = dy;
    };
    blas.fill(this->a, z);
    expect("fill", 0, [&](std::size_t) { return a; });
    blas.copy(dx, z);
    expect("copy", 0, [&](std::size_t i) { return x[i]; });
    blas.scal(this->a, z);
    expect("scal", 4, [&](std::size_t i) { return a * y[i]; });
    blas.axpy(this->a, dx, z);
    expect("axpy", 4, [&](std::size_t i) { return a * x[i] + y[i]; });
    blas.axpy(this->a, z, z);
    expect("axpy in place", 4, [&](std::size_t i) { return a * y[i] + y[i]; });
    blas.axpby(this->a, dx, this->b, z);
    expect("axpby", 8, [&](std::size_t i) { return a * x[i] + b * y[i]; });
    blas.multiply(dx, z, z);
    expect("multiply", 8, [&](std::size_t i) { return x[i] * y[i]; });
    blas.divide(dx, dy, z);
    expect("divide", 12, [&](std::size_t i) { return x[i] / y[i]; });

    Vector<T> w = dx;
    blas.swap(w, z);
    EXPECT_EQ(w.to_host(), dy.to_host());
    expect("swap", 0, [&](std::size_t i) { return x[i]; });

    using Other = blas::OtherPrecision<T>;
    const ExactVector other = make_random_entries<Other>(n, 3);
    blas.copy(make_distributed_vector<Other>(other), z);
    expect("convert", 0, [&](std::size_t i) { return Exact(round_to<T>(other[i])); });
  }
}

TYPED_TEST(Blas, ReductionsMatchLongDoubleOnHostAndDevice) {
  using T = TypeParam;
  auto &blas = this->blas;
  DeviceArray<T> number("number", 1);
  DeviceArray<blas::Real<T>> real("real", 1);
  DeviceArray<GlobalIndex> index("index", 1);
  for (const std::size_t n : sizes) {
    SCOPED_TRACE(n);
    const ExactVector x = make_random_entries<T>(n, 1), y = make_random_entries<T>(n, 2);
    const Vector<T> dx = make_distributed_vector<T>(x), dy = make_distributed_vector<T>(y);
    const auto expect = [](const char *name, auto value, const auto &device_result, Exact exact,
                           long double scale) {
      EXPECT_LE(compute_error(value, exact, scale), 40) << name;
      EXPECT_TRUE(device_result.to_host()[0] == value) << name;
    };
    const auto magnitude = [&](std::size_t i) { return std::abs(x[i].real()) + std::abs(x[i].imag()); };
    const long double norm = compute_exact_norm(x);
    blas.dot(dx, dy, number);
    expect("dot", blas.dot(dx, dy), number, compute_exact_dot(x, y), 4 * norm);
    blas.dotu(dx, dy, number);
    expect("dotu", blas.dotu(dx, dy), number,
           compute_exact_sum(n, [&](std::size_t i) { return x[i] * y[i]; }), 4 * norm);
    blas.asum(dx, real);
    expect("asum", blas.asum(dx), real, compute_exact_sum(n, magnitude), n / 4.0L);
    blas.nrm2(dx, real);
    expect("nrm2", blas.nrm2(dx), real, norm, norm / 4);

    GlobalIndex largest = n == 0 ? -1 : 0;
    for (std::size_t i = 1; i < n; ++i)
      if (round_to<blas::Real<T>>(magnitude(i)) > round_to<blas::Real<T>>(magnitude(largest)))
        largest = i;
    blas.iamax(dx, index);
    EXPECT_THAT((std::vector{blas.iamax(dx), index.to_host()[0]}), ElementsAre(largest, largest));
  }
}

TYPED_TEST(Blas, TuplesMatchLongDoubleAndTakeOneMpiReduction) {
  using T = TypeParam;
  auto &blas = this->blas;
  for (const std::size_t n : {0, 1, 1001, 300001}) {
    SCOPED_TRACE(n);
    std::array<ExactVector, 4> v;
    std::array<Vector<T>, 4> d;
    for (int i = 0; i < 4; ++i)
      d[i] = make_distributed_vector<T>(v[i] = make_random_entries<T>(n, i));
    const auto expect = [&](const auto &results, const std::vector<std::array<int, 2>> &pairs) {
      ASSERT_EQ(results.size(), pairs.size());
      for (std::size_t p = 0; p < pairs.size(); ++p) {
        const Exact exact = compute_exact_dot(v[pairs[p][0]], v[pairs[p][1]]);
        EXPECT_LE(compute_error(results[p], exact, std::abs(exact) + 30 * std::sqrt(n)), 20)
            << p << " of " << pairs.size();
      }
    };
    mpi_reduction_count = 0;
    expect(blas.dots({{d[0], d[0]}, {d[0], d[1]}, {d[1], d[1]}}), {{0, 0}, {0, 1}, {1, 1}});
    EXPECT_EQ(mpi_reduction_count, get_world().size() > 1 ? 1 : 0);
    expect(blas.dots({{d[2], d[2]}}), {{2, 2}});
    expect(blas.dots({{d[0], d[1]}, {d[2], d[0]}}), {{0, 1}, {2, 0}});
    DeviceArray<T> five("five", 5);
    blas.dots({{d[0], d[1]}, {d[2], d[3]}, {d[3], d[1]}, {d[0], d[3]}, {d[1], d[2]}}, five);
    expect(five.to_host(), {{0, 1}, {2, 3}, {3, 1}, {0, 3}, {1, 2}});

    const auto two = blas.norms({d[0], d[1]});
    const auto three = blas.norms({d[1], d[2], d[3]});
    const auto four = blas.norms({d[3], d[2], d[1], d[0]});
    for (const auto &[norm, i] :
         {std::pair{two[0], 0}, {two[1], 1}, {three[0], 1}, {three[2], 3}, {four[1], 2}, {four[3], 0}})
      EXPECT_LE(compute_error(norm, compute_exact_norm(v[i]), compute_exact_norm(v[i])), 10) << i;

    const auto update = [&] {
      for (std::size_t i = 0; i < n; ++i)
        v[1][i] = Exact(this->a) * v[0][i] - v[1][i];
    };
    update();
    expect(blas.axpby_dots(this->a, d[0], -1, d[1], {{d[1], d[1]}}), {{1, 1}});
    update();
    expect(blas.axpby_dots(this->a, d[0], -1, d[1], {{d[2], d[1]}, {d[1], d[0]}}), {{2, 1}, {1, 0}});
    update();
    blas.axpby_dots(this->a, d[0], -1, d[1], {{d[1], d[2]}, {d[3], d[1]}}, {five.data(), 2});
    expect(std::array{five.to_host()[0], five.to_host()[1]}, {{1, 2}, {3, 1}});
    EXPECT_LE(compute_error(d[1], [&](std::size_t i) { return v[1][i]; }), 12);
  }
}

TYPED_TEST(Blas, ScalarsOnTheDeviceActLikeTheirValues) {
  using T = TypeParam;
  using blas::on_device;
  const ExactVector x = make_random_entries<T>(1001, 1);
  const DeviceArray<T> numbers("numbers", {this->a, this->b});
  const Exact a = this->a, b = this->b;
  Vector<T> y = make_distributed_vector<T>(x);
  this->blas.axpby({-2, on_device(numbers.data()), on_device(numbers.data() + 1)},
                   make_distributed_vector<T>(x), on_device(numbers.data()), y);
  EXPECT_LE(compute_error(y, [&](std::size_t i) { return (-2.0L * a / b + a) * x[i]; }), 16);

  DeviceArray<blas::Real<T>> norm("norm", 1);
  this->blas.nrm2(y, norm);
  this->blas.scal({1, {}, on_device(norm.data())}, y);
  EXPECT_LE(compute_error(this->blas.nrm2(y), 1, 1), 8);
}

TYPED_TEST(Blas, Nrm2NeitherOverflowsNorUnderflows) {
  using T = TypeParam;
  // The exponents include those at which entries straddle two of the scaled sums.
  const auto exponents =
      sizeof(blas::Real<T>) == 4 ? std::vector{-30, 30} : std::vector{-300, -200, -154, 146, 200, 300};
  for (const int exponent : exponents) {
    ExactVector x = make_random_entries<T>(70001, 1);
    for (Exact &entry : x)
      entry = round_to<T>(entry * (1.5L * std::pow(10.0L, exponent)));
    EXPECT_LE(compute_error(this->blas.nrm2(make_distributed_vector<T>(x)), compute_exact_norm(x),
                            compute_exact_norm(x)),
              10)
        << exponent;
  }
}

TYPED_TEST(Blas, NanAndInfinityPropagate) {
  using T = TypeParam;
  auto &blas = this->blas;
  for (const std::size_t nan_index : {0, 40000, 70000}) {
    ExactVector x = make_random_entries<T>(70001, 1);
    x[5] = HUGE_VAL;
    EXPECT_EQ(blas.nrm2(make_distributed_vector<T>(x)), HUGE_VAL);
    x[70000] = -std::nan("1");
    x[nan_index] = NAN;
    Vector<T> dx = make_distributed_vector<T>(x), y(dx.layout());
    EXPECT_EQ(blas.iamax(dx), nan_index);
    EXPECT_FALSE(dx.all_zero());
    blas.axpy(0, dx, y);
    for (const auto result :
         {blas.nrm2(dx), blas.asum(dx), std::real(blas.dot(dx, dx)), dx.linfty_norm(), blas.asum(y)})
      EXPECT_TRUE(std::isnan(result));
  }
}

TYPED_TEST(Blas, AZeroFactorInAxpbyDiscardsNan) {
  using T = TypeParam;
  const DeviceArray<T> zero("zero", std::vector<T>{0});
  const Vector<T> x = make_distributed_vector<T>(make_random_entries<T>(101, 1));
  for (const blas::Scalar<T> b : {blas::Scalar<T>(0), blas::Scalar<T>(blas::on_device(zero.data()))}) {
    Vector<T> y = make_distributed_vector<T>(ExactVector(101, NAN));
    this->blas.axpby(1, x, b, y);
    EXPECT_EQ(y.to_host(), x.to_host());
  }
}

TYPED_TEST(Blas, IamaxPicksTheFirstOfEqualEntries) {
  std::minstd_rand generator(1);
  for (int trial = 0; trial < 20; ++trial) {
    ExactVector x(2 + generator() % (trial < 15 ? 3000 : 200000), trial % 2);
    const std::size_t i = generator() % x.size(), j = generator() % x.size();
    EXPECT_EQ(this->blas.iamax(make_distributed_vector<TypeParam>(x)), 0);
    x[i] = 2;
    x[j] = -2;
    EXPECT_EQ(this->blas.iamax(make_distributed_vector<TypeParam>(x)), std::min(i, j));
  }
}

TYPED_TEST(Blas, ResultsAreBitwiseEqualAtEveryAlignment) {
  using T = TypeParam;
  using R = blas::Real<T>;
  const Vector<T> x = make_distributed_vector<T>(make_random_entries<T>(300001, 1)),
                  y = make_distributed_vector<T>(make_random_entries<T>(300001, 2));
  const std::size_t n = x.locally_owned_size();
  const T first = this->blas.dot({x.data(), n}, {y.data(), n});
  for (std::size_t shift = 0; shift < 8; ++shift) {
    // A complex array too may start at any multiple of its real type.
    const std::size_t parts = n * blas::n_parts<T>;
    DeviceArray<R> padded("padded", std::vector<R>(parts + 8, 9));
    const blas::Span shifted(reinterpret_cast<T *>(padded.data() + shift), n);
    this->blas.copy({x.data(), n}, shifted);
    EXPECT_TRUE(blas::Handle<T>().dot(shifted, {y.data(), n}) == first) << shift;
    const auto all = padded.to_host();
    EXPECT_EQ(std::ranges::count(all, 9), 8) << "entries outside the span were written";
  }
}

TEST(BlasInput, InvalidOperandsThrowBeforeAnythingIsWritten) {
  blas::Handle<double> blas;
  const std::vector<double> before = {1, 2, 3, 4, 5, 6, 7, 8};
  DeviceArray<double> array("array", before);
  const auto part = [&](int first, std::size_t n) { return blas::Span(array.data() + first, n); };
  const auto x = part(0, 4), y = part(4, 4);
  EXPECT_ERROR(blas.axpy(1, x, part(4, 3)), "axpy: the operands have 4 and 3 entries");
  EXPECT_ERROR(blas.dot(x, part(4, 3)), "4 and 3 entries");
  EXPECT_ERROR(blas.axpby_dots(1, x, 1, y, {{y, part(0, 3)}}), "4 and 3 entries");
  EXPECT_ERROR(blas.copy(x, part(3, 4)), "partly overlaps");
  EXPECT_ERROR(blas.swap(part(1, 4), x), "partly overlaps");
  EXPECT_ERROR(blas.multiply(x, part(1, 4), y), "partly overlaps");
  EXPECT_ERROR(blas.axpby_dots(1, x, 1, y, {{y, part(2, 4)}}), "partly overlaps");
  EXPECT_ERROR(blas.scal(blas::on_device(array.data() + 1), x), "scalar on the device overlaps");
  EXPECT_ERROR(blas.dot(x, y, part(0, 1)), "result overlaps");
  EXPECT_ERROR(blas.dots({{x, x}, {x, x}}, part(4, 1)), "result array has 1 entries, expected 2");
  EXPECT_ERROR(blas.dots({{part(0, 1), part(1, 1)}, {part(2, 1), part(3, 1)}, {part(4, 1), part(0, 1)}}),
               "4 distinct vectors");
  EXPECT_ERROR(blas.norms({x, x, x, x, x}), "takes 4 vectors");
  EXPECT_ERROR(blas.fill(1, {static_cast<double *>(nullptr), 3}), "null pointer");
  EXPECT_ERROR(blas.fill(1, part(0, -1)), "size cannot be -1");
  const DeviceArray<std::complex<double>> complex("complex", 1);
  EXPECT_ERROR(blas.scal(blas::on_device(complex.data()), x), "complex scalar");
  EXPECT_EQ(array.to_host(), before);
  EXPECT_EQ(blas.dot(x, part(1, 4)), 40) << "inputs may overlap each other";
}

TEST(BlasWorkspace, GrowsOnDemandAndCanBeReleased) {
  blas::Handle<double> blas;
  const Vector<double> x = make_distributed_vector<double>(ExactVector(1000000, 2));
  EXPECT_EQ(blas.workspace().get_bytes(), 0);
  EXPECT_EQ(blas.asum(x), 2e6);
  EXPECT_GT(blas.workspace().get_bytes(), 0);
  blas.workspace().release();
  EXPECT_EQ(blas.workspace().get_bytes(), 0);
  EXPECT_EQ(blas.nrm2(x), 2000);
}

TEST(BlasWorkspace, SupportsConcurrentThreads) {
  blas::Handle<double> blas;
  std::array<int, 2> error_counts{};
  std::array<Vector<double>, 2> x = {Vector<double>(300000), Vector<double>(300000)};
  const auto function = [&](int t) {
    blas.fill(t + 1, x[t]);
    for (int round = 0; round < 1000; ++round)
      error_counts[t] += blas.asum(x[t]) == 300000.0 * (t + 1) ? 0 : 1;
  };
  std::thread other(function, 1);
  function(0);
  other.join();
  EXPECT_THAT(error_counts, ElementsAre(0, 0));
}

TEST(BlasKernels, AUserFunctorReceivesEveryEntryOfEveryRank) {
  ExactVector x(200001, 1);
  x[150000] = -3;
  EXPECT_THAT(compute_moments_and_maximum(make_distributed_vector<double>(x)),
              ElementsAre(199997, 200009, 150000 * 3));
}

TEST(BlasKernels, ConjugateGradientsRunOnDeviceScalarsAlone) {
  ExactVector diagonal(1001);
  for (std::size_t i = 0; i < diagonal.size(); ++i)
    diagonal[i] = 1 + i % 5;
  DiagonalCg cg(make_distributed_vector<double>(diagonal));
  cg.iterate(5);
  EXPECT_LE(compute_error(cg.x, [&](std::size_t i) { return 1.0L / diagonal[i]; }), 100);
}

TEST(BlasKernels, KokkosComplexArraysPassWithoutACast) {
  EXPECT_EQ(compute_dot_of_kokkos_views(), std::complex(25.0, -50.0));
}

} // namespace

/// MPI's profiling interface lets a program count the calls that a library makes.
extern "C" int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                             MPI_Comm comm) {
  ++mpi_reduction_count;
  return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}
