#include "reference.h"

namespace {
using namespace quadrille;
using testing::ElementsAre;

template <typename T>
class Vectors : public testing::Test {};
TYPED_TEST_SUITE(Vectors, NumberTypes);

TYPED_TEST(Vectors, ArithmeticFollowsDealii) {
  using T = TypeParam;
  constexpr std::size_t n = 1001;
  const ExactVector x = make_random_entries<T>(n, 1), y = make_random_entries<T>(n, 2),
                    z = make_random_entries<T>(n, 3);
  const Vector<T> dx = make_distributed_vector<T>(x), dy = make_distributed_vector<T>(y),
                  dz = make_distributed_vector<T>(z);
  const Exact a = round_to<T>({0.75, -0.5}), b = round_to<T>({-1.25, 0.25});
  const T ta = round_to<T>(a), tb = round_to<T>(b);
  Vector<T> v = dz;
  const auto expect = [&](const char *name, const std::function<Exact(std::size_t)> &entry) {
    EXPECT_LE(compute_error(v, entry), 16) << name;
    v = dz;
  };
  ((v *= ta) += dx) /= tb;
  v -= dy;
  expect("operators", [&](std::size_t i) { return (a * z[i] + x[i]) / b - y[i]; });
  v.add(ta);
  v.add(ta, dx, tb, dy);
  expect("add", [&](std::size_t i) { return z[i] + a + a * x[i] + b * y[i]; });
  v.sadd(ta, tb, dx);
  v.sadd(ta, dy);
  expect("sadd", [&](std::size_t i) { return a * (a * z[i] + b * x[i]) + y[i]; });
  v.equ(ta, dx);
  v.scale(dy);
  expect("equ, scale", [&](std::size_t i) { return a * x[i] * y[i]; });
  v.ratio(dx, dy);
  v.reciprocal();
  expect("ratio, reciprocal", [&](std::size_t i) { return y[i] / x[i]; });
  EXPECT_LE(
      compute_error(v.add_and_dot(ta, dx, dy), compute_exact_dot(y, z) + a * compute_exact_dot(y, x), n), 1);
  expect("add_and_dot", [&](std::size_t i) { return z[i] + a * x[i]; });

  long double largest = 0;
  for (const Exact entry : x)
    largest = std::max(largest, std::abs(entry));
  EXPECT_LE(compute_error(dx * dy, compute_exact_dot(y, x), n), 1);
  EXPECT_LE(compute_error(dx.norm_sqr(), compute_exact_dot(x, x), n), 8);
  EXPECT_LE(
      compute_error(dx.l1_norm(), compute_exact_sum(n, [&](std::size_t i) { return std::abs(x[i]); }), n), 8);
  EXPECT_LE(compute_error(dx.linfty_norm(), largest, largest), 4);
  EXPECT_LE(
      compute_error(dx.mean_value(), compute_exact_sum(n, [&](std::size_t i) { return x[i]; }) / Exact(n), 1),
      1);
  EXPECT_TRUE(Vector<T>(dx.layout()).all_zero());
}

/// Two locally owned entries per rank. With several ranks, the first entry of the next rank is a ghost.
std::shared_ptr<const Layout> make_ghosted_layout() {
  std::vector<GlobalIndex> ghosts;
  if (get_world().size() > 1)
    ghosts.push_back((get_world().rank() + 1) % get_world().size() * 2);
  return std::make_shared<Layout>(get_world(), 2, ghosts);
}

TEST(Vector, ArithmeticIgnoresGhostEntries) {
  const auto layout = make_ghosted_layout();
  std::vector<double> local(2 + layout->n_ghosts(), 5);
  DeviceArray<double> memory("memory", local);
  auto x = Vector<double>::wrap(memory, layout);
  Vector<double> plain(std::make_shared<Layout>(get_world(), 2));
  plain = x;
  x += plain;
  local[0] = local[1] = 10;
  EXPECT_EQ(memory.to_host(), local);
  EXPECT_EQ(x.l1_norm(), 20 * get_world().size());
  EXPECT_EQ(plain.layout()->n_ghosts(), 0);
  x = 3;
  local = {3, 3};
  local.resize(memory.size());
  EXPECT_EQ(memory.to_host(), local);
}

TEST(Vector, ReinitKeepsMemoryOfTheSameSize) {
  Vector<double> x(3);
  x.from_host({1, 2, 3.1});
  const double *memory = x.data();
  const Vector<float> single(x);
  EXPECT_THAT(single.to_host(), ElementsAre(1, 2, 3.1F));
  x.reinit(single, true);
  EXPECT_THAT(x.to_host(), ElementsAre(1, 2, 3.1));
  x.reinit(single);
  EXPECT_THAT(x.to_host(), ElementsAre(0, 0, 0));
  EXPECT_EQ(x.data(), memory);

  Vector<double> y(std::move(x));
  EXPECT_EQ(y.data(), memory);
  EXPECT_EQ(x.size(), 0); // NOLINT(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  swap(x, y);
  EXPECT_EQ(x.data(), memory);
}

TEST(Vector, WrappedMemoryStaysWithItsVector) {
  DeviceArray<double> memory("memory", {1, 2});
  {
    auto x = Vector<double>::wrap(memory);
    Vector<double> y(2), longer(3);
    y.equ(10, x);
    y.swap(x);
    EXPECT_EQ(x.data(), memory.data());
    EXPECT_THAT(y.to_host(), ElementsAre(1, 2));
    EXPECT_NE(Vector<double>(x).data(), memory.data());
    EXPECT_ERROR(x = longer, "wraps 2 entries cannot hold 3");
    EXPECT_ERROR(x.swap(longer), "2 and 3 entries");
    EXPECT_ERROR(Vector<double>::wrap(memory, longer.layout()), "holds 2 entries");
  }
  EXPECT_THAT(memory.to_host(), ElementsAre(10, 20));
}

TEST(Vector, MismatchesThrowOnEveryRank) {
  // Only the locally owned size of rank 0 differs.
  Vector<double> x(make_ghosted_layout()),
      y(std::make_shared<Layout>(get_world(), get_world().rank() == 0 ? 3 : 2));
  EXPECT_ERROR(x += y, "Call reinit() on one of them");
  EXPECT_ERROR(static_cast<void>(x * y), "entries");
  EXPECT_ERROR(y.from_host({1, 2}), "2 values for 3 owned entries");
  EXPECT_ERROR(Vector<double>().mean_value(), "empty");
  if (get_world().size() > 1) {
    EXPECT_ERROR(x += Vector<double>(2), "distributed over several ranks");
  }
  EXPECT_TRUE(x.all_zero() && y.all_zero());
}

/// Constructed before the runtime starts, and therefore destroyed after it is finalized.
Vector<double> static_vector;

TEST(Vector, MayOutliveTheRuntime) {
  static_vector.reinit(1000000);
  static_vector = 1;
  EXPECT_EQ(static_vector.l2_norm(), 1000);
}

TEST(Vector, FusedDotProductsSupportRanksWithoutEntries) {
  const auto layout = std::make_shared<const Layout>(get_world(), get_world().rank() == 0 ? 4 : 0);
  Vector<double> x(layout), y(layout), z(layout);
  x = 1;
  y = 2;
  z = 5;
  EXPECT_EQ(x.add_and_dot(3, y, z), 4 * 7 * 5);
  EXPECT_EQ(x.add_and_dot(1, y, x), 4 * 9 * 9);
}

} // namespace
