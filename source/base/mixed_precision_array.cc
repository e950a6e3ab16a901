#include <quadrille/base/detail/mixed_precision_array.h>

#include <quadrille/base/kokkos.h>

#include <cfloat>
#include <cmath>

namespace quadrille::detail {

bool fits_float(double value) { return value == 0 || std::isnormal(static_cast<float>(value)); }

MixedPrecisionArray::MixedPrecisionArray(const char *label, const std::vector<double> &values)
    : label_(label), doubles_(label, values) {}

MixedPrecisionArray::MixedPrecisionArray(const char *label, std::size_t size)
    : label_(label), doubles_(label, size) {
  doubles_.set_zero();
}

void MixedPrecisionArray::refresh() const {
  if (!floats_)
    return;
  const double *doubles = doubles_.data();
  float *floats = floats_->data();
  for_each_index(
      "quadrille: convert to float", static_cast<std::int64_t>(size()),
      KOKKOS_LAMBDA(std::int64_t i) { floats[i] = static_cast<float>(doubles[i]); });
}

// Values that are negligible relative to the largest may round to zero.
void MixedPrecisionArray::require_float_range() const {
  const double *doubles = doubles_.data();
  // Whether some value underflows, is in range, or overflows. Zeros set no flag.
  DeviceArray<int> device_flags("float range flags", std::vector<int>(3));
  int *flags = device_flags.data();
  for_each_index(
      "quadrille: check float range", static_cast<std::int64_t>(size()), KOKKOS_LAMBDA(std::int64_t i) {
        const double magnitude = std::fabs(doubles[i]);
        int *flag = flags + int{magnitude >= FLT_MIN} + int{magnitude > FLT_MAX};
        if (magnitude > 0 && *flag == 0)
          Kokkos::atomic_exchange(flag, 1);
      });
  const std::vector<int> host_flags = device_flags.to_host();
  require(host_flags[2] == 0 && host_flags[1] >= host_flags[0], label_,
          ": the values are outside the range of float. Scale the problem, or use double.");
}

} // namespace quadrille::detail
