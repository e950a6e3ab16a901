// The members of SparseMatrix that choose among the variants of its product.
#include <quadrille/sparse/matrix.h>

#include "instantiate.h"
#include "product.h"

#include <quadrille/sparse/detail/measure.h>

#include <algorithm>
#include <array>
#include <limits>

namespace quadrille {
using namespace detail::sparse;

std::string Variant::name() const {
  const std::string text =
      std::array{"rows", "packed", "packed_float", "tiles", "cusparse", "cusparse_alg2"}[int(kernel)];
  return kernel >= Kernel::tiles ? text : text + '/' + std::to_string(lanes);
}

template <typename T>
std::vector<Variant> SparseMatrix<T>::variants(Rounding rounding) const {
  const Variant default_variant = product_->get_default_variant();
  std::vector<Variant> list{default_variant};
  const int lanes = get_default_lane_count(*pattern_);
  // On a GPU, lane counts near the default are candidates. Packed rows, whose loads are always coalesced,
  // need fewer.
  const auto add_variants = [&](Kernel kernel, int min_lanes, int max_lanes) {
    for (int n = std::max(min_lanes, 1);
         n <= (on_gpu ? std::clamp(max_lanes, 1, 32) : 1) && product_->supports_kernel(kernel); n *= 2)
      if (!(Variant{kernel, n} == default_variant))
        list.push_back({kernel, n});
  };
  add_variants(Kernel::rows, lanes / 2, 2 * lanes);
  add_variants(Kernel::packed, lanes / 8, lanes / 2);
  if (rounding == Rounding::to_float)
    add_variants(Kernel::packed_float, lanes / 8, lanes / 2);
  for (const Kernel kernel : {Kernel::tiles, Kernel::cusparse, Kernel::cusparse_alg2})
    add_variants(kernel, 1, 1);
  return list;
}

template <typename T>
Variant SparseMatrix<T>::get_variant() const {
  return product_->get_variant();
}

template <typename T>
void SparseMatrix<T>::use(Variant variant) {
  pattern_->get_communicator().collectively([&] {
    require(product_->supports_kernel(variant.kernel) && variant.lanes >= 1 && variant.lanes <= 32 &&
                (variant.lanes & (variant.lanes - 1)) == 0,
            "this ", name(pattern_->view().format), " matrix has no variant ", variant.name(),
            ". Choose from variants().");
    product_->use(variant);
  });
}

template <typename T>
std::vector<Timing> SparseMatrix<T>::tune(Rounding rounding) {
  const Communicator &communicator = pattern_->get_communicator();
  Vector<T> x(shape().columns), y(shape().rows), expected;
  const std::vector<double> probe = detail::make_probe_values(*shape().columns, 0);
  x.from_host(std::vector<T>(probe.begin(), probe.end()));

  std::vector<Timing> timings;
  const Variant previous_variant = get_variant();
  try {
    for (const Variant candidate : variants(rounding)) {
      use(candidate);
      const double seconds = detail::measure_seconds_per_call(communicator, [&] { vmult(y, x); });
      if (timings.empty())
        expected = y;
      y -= expected;
      const double error = y.l1_norm(), difference = error == 0 ? 0 : error / expected.l1_norm();
      const bool is_rounded = candidate.kernel == Kernel::packed_float;
      if (difference <= 1000 * (is_rounded ? std::numeric_limits<float>::epsilon()
                                           : std::numeric_limits<blas::Real<T>>::epsilon()))
        timings.push_back({candidate, seconds, difference});
      else // Values outside the range of float only rule out rounding.
        require(is_rounded, "tune: ", candidate.name(), " differs from the untuned product by ", difference,
                ". Check that all of the matrix's values are finite.");
    }
  } catch (const Error &) {
    use(previous_variant);
    throw;
  }
  std::ranges::stable_sort(timings, [](const Timing &a, const Timing &b) { return a.seconds < b.seconds; });
  use(timings[0].variant);
  return timings;
}

#define QUADRILLE_INSTANTIATE(T)                                                                             \
  template std::vector<Variant> SparseMatrix<T>::variants(Rounding) const;                                   \
  template Variant SparseMatrix<T>::get_variant() const;                                                     \
  template void SparseMatrix<T>::use(Variant);                                                               \
  template std::vector<Timing> SparseMatrix<T>::tune(Rounding);
QUADRILLE_FOR_EACH_NUMBER(QUADRILLE_INSTANTIATE)
#undef QUADRILLE_INSTANTIATE

} // namespace quadrille
