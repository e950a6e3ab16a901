// Device data that both float and double kernels read.
#pragma once

#include <quadrille/base/device_array.h>
#include <quadrille/base/macros.h>

#include <optional>

namespace quadrille::detail {

/// Whether `value` is zero or in the range of normal floats.
bool fits_float(double value);

/// An array of doubles on the device, with a float copy that the first call of data<float>() creates.
class MixedPrecisionArray {
public:
  explicit MixedPrecisionArray(const char *label, const std::vector<double> &values = {});
  /// Constructs an array of `size` zeros.
  MixedPrecisionArray(const char *label, std::size_t size);

  template <typename Number>
  const Number *data() const {
    if constexpr (std::is_same_v<Number, double>) {
      return doubles_.data();
    } else {
      if (!floats_) {
        require_float_range();
        floats_.emplace(label_, size());
        refresh();
      }
      return floats_->data();
    }
  }

  /// Updates the float copy, if there is one, after a write to the doubles. Does not wait.
  void refresh() const;
  /// Throws if a value overflows float, or if all non-zero values underflow.
  void require_float_range() const;

  std::size_t size() const { return doubles_.size(); }
  std::vector<double> to_host() const { return doubles_.to_host(); }
  std::size_t get_bytes() const { return doubles_.get_bytes() + (floats_ ? floats_->get_bytes() : 0); }

private:
  const char *label_;
  DeviceArray<double> doubles_;
  mutable std::optional<DeviceArray<float>> floats_;
};

} // namespace quadrille::detail
