#include <quadrille/blas/detail/random_probes.h>

#include <quadrille/blas/detail/hash_index.h>
#include <quadrille/blas/kernels.h>

#include <array>

namespace quadrille::detail {
namespace {

struct RandomEntry {
  std::uint64_t seed;
  template <typename Number>
  QUADRILLE_FUNCTION void operator()(std::int64_t index, Number &x) const {
    x = static_cast<Number>(static_cast<std::int32_t>(hash_index(index, seed))) * Number(0x1p-31);
  }
};

template <typename Number, int count>
std::array<Vector<Number>, count> allocate_vectors(const std::shared_ptr<const Layout> &layout) {
  std::array<Vector<Number>, count> vectors;
  layout->get_communicator().collectively([&] {
    for (Vector<Number> &vector : vectors)
      vector.reinit(layout);
  });
  return vectors;
}

double divide_by_norm(double error, double norm) {
  return !std::isfinite(norm) ? std::numeric_limits<double>::quiet_NaN() : norm == 0 ? 0 : error / norm;
}

} // namespace

template <typename Number>
void fill_with_random_values(Vector<Number> &x, unsigned seed) {
  blas::transform("quadrille: random vector", nullptr, RandomEntry{seed},
                  blas::Indices{x.layout()->get_first_owned()}, blas::writes(x));
}

template <typename Number>
double measure_transpose_error(const ApplyFunction<Number> &A, const ApplyFunction<Number> &B,
                               Vector<Number> &u, Vector<Number> &v, Vector<Number> &product) {
  fill_with_random_values(u, 1);
  fill_with_random_values(v, 2);
  A(product, u);
  const double forward = v * product, forward_norm = product.l2_norm();
  B(product, v);
  const double backward = u * product;
  return divide_by_norm(std::abs(forward - backward), forward_norm + product.l2_norm());
}

template <typename Number>
double measure_transpose_error(const ApplyFunction<Number> &A, const ApplyFunction<Number> &B,
                               const std::shared_ptr<const Layout> &layout) {
  auto [u, v, product] = allocate_vectors<Number, 3>(layout);
  return measure_transpose_error(A, B, u, v, product);
}

template <typename Number>
double measure_nonlinearity(const ApplyFunction<Number> &A, const std::shared_ptr<const Layout> &layout) {
  const Number factor = std::is_same_v<Number, float> ? -0x1p10F : -0x1p30F;
  auto [u, v, product, sum] = allocate_vectors<Number, 4>(layout);
  fill_with_random_values(u, 1);
  fill_with_random_values(v, 2);
  A(sum, u);
  A(product, v);
  const double norm = (sum += product).l2_norm();
  u.sadd(factor, factor, v);
  A(product, u);
  sum.add(-1 / factor, product);
  const double error = sum.l2_norm();
  return divide_by_norm(std::isnan(error) ? HUGE_VAL : error, norm == 0 ? error : norm);
}

#define QUADRILLE_INSTANTIATE_PROBES(T)                                                                      \
  template void fill_with_random_values(Vector<T> &, unsigned);                                              \
  template double measure_transpose_error(const ApplyFunction<T> &, const ApplyFunction<T> &, Vector<T> &,   \
                                          Vector<T> &, Vector<T> &);                                         \
  template double measure_transpose_error(const ApplyFunction<T> &, const ApplyFunction<T> &,                \
                                          const std::shared_ptr<const Layout> &);                            \
  template double measure_nonlinearity(const ApplyFunction<T> &, const std::shared_ptr<const Layout> &);
QUADRILLE_INSTANTIATE_PROBES(float)
QUADRILLE_INSTANTIATE_PROBES(double)
#undef QUADRILLE_INSTANTIATE_PROBES

} // namespace quadrille::detail
