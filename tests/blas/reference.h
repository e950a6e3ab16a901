// Vectors on the host in long double, and their counterparts on the device.
#pragma once

#include "support.h"

#include <quadrille/blas/vector.h>

#include <random>

using Exact = std::complex<long double>;
using ExactVector = std::vector<Exact>;
using NumberTypes = testing::Types<float, double, std::complex<float>, std::complex<double>>;

template <typename T>
inline constexpr long double epsilon = std::numeric_limits<quadrille::blas::Real<T>>::epsilon();

template <typename T>
T round_to(Exact x) {
  if constexpr (quadrille::blas::is_complex<T>)
    return T(x);
  else
    return static_cast<T>(x.real());
}

/// Returns entries that T represents exactly, whose real and imaginary parts have magnitudes between 1/2 and
/// 3/2.
template <typename T>
ExactVector make_random_entries(std::size_t n, unsigned int seed) {
  std::minstd_rand generator(seed * 7919 + 1);
  const auto part = [&] {
    const long double x = static_cast<long double>(generator()) / (1 << 30) - 1;
    return x + (x < 0 ? -0.5L : 0.5L);
  };
  ExactVector x(n);
  for (Exact &entry : x)
    entry = round_to<T>({part(), part()});
  return x;
}

/// Returns the first of `n` entries that `rank` owns. The ranges are unequal, and some are empty if `n` is
/// small.
inline std::size_t get_first_owned_index(std::size_t n, int rank, int ranks) {
  return n * rank * rank / (ranks * ranks);
}

inline const quadrille::Communicator &get_world() {
  static const quadrille::Communicator communicator(MPI_COMM_WORLD);
  return communicator;
}

/// Distributes `x` over all ranks.
template <typename T>
quadrille::Vector<T> make_distributed_vector(const ExactVector &x) {
  const std::size_t begin = get_first_owned_index(x.size(), get_world().rank(), get_world().size());
  const std::size_t end = get_first_owned_index(x.size(), get_world().rank() + 1, get_world().size());
  quadrille::Vector<T> vector(std::make_shared<quadrille::Layout>(get_world(), end - begin));
  std::vector<T> owned(end - begin);
  std::transform(x.begin() + begin, x.begin() + end, owned.begin(), round_to<T>);
  vector.from_host(owned);
  return vector;
}

/// Returns the largest error of a locally owned entry i from expected(i), in units of T's epsilon. NaN
/// propagates.
template <typename T>
double compute_error(const quadrille::Vector<T> &x, const std::function<Exact(std::size_t)> &expected) {
  long double largest = 0;
  std::size_t i = x.layout()->get_first_owned();
  for (const T entry : x.to_host())
    if (const long double square = std::norm(Exact(entry) - expected(i++));
        square > largest || std::isnan(square))
      largest = square;
  return static_cast<double>(std::sqrt(largest) / epsilon<T>);
}

/// Returns the error of `x` in units of T's epsilon times `scale`.
template <typename T>
double compute_error(T x, Exact expected, long double scale) {
  return Exact(x) == expected ? 0 : static_cast<double>(std::abs(Exact(x) - expected) / (scale * epsilon<T>));
}

inline Exact compute_exact_sum(std::size_t n, const std::function<Exact(std::size_t)> &term) {
  Exact total = 0;
  for (std::size_t i = 0; i < n; ++i)
    total += term(i);
  return total;
}

inline Exact compute_exact_dot(const ExactVector &x, const ExactVector &y) {
  return compute_exact_sum(x.size(), [&](std::size_t i) { return std::conj(x[i]) * y[i]; });
}

inline long double compute_exact_norm(const ExactVector &x) {
  return std::sqrt(compute_exact_dot(x, x).real());
}
