/// @file
/// Scalar arguments whose value may reside in device memory.
#pragma once

#include <quadrille/base/error.h>
#include <quadrille/blas/number.h>

namespace quadrille::blas {

/// A reference to a number in device memory, which a kernel reads when it runs. Create it with on_device().
/// @tparam R float or double.
/// @ingroup vectors
template <typename R>
struct OnDevice {
  /// The real part, followed by the imaginary part if `complex` is set. Null stands for the number 1.
  const R *parts = nullptr;
  /// Whether the number is complex.
  bool complex = false;
};

/// Refers to a number in device memory.
/// @tparam U A real or complex type.
/// @param number The address. It must remain valid until the kernels that read it have run.
/// @return A reference that converts to Scalar.
/// @throws Error if `number` is null.
/// @ingroup vectors
template <typename U>
OnDevice<Real<U>> on_device(const U *number) {
  require(number != nullptr, "on_device: the pointer is null.");
  return {reinterpret_cast<const Real<U> *>(number), is_complex<U>};
}

/// The value factor · numerator / denominator, where an absent operand counts as 1. It lets a Krylov step
/// continue without host synchronization, as in `Scalar<double>(-1, on_device(rho), on_device(p_dot_q))`.
/// @tparam T float, double or std::complex of either.
/// @ingroup vectors
template <typename T>
struct Scalar {
  /// Creates a scalar from a host value.
  /// @param value The value.
  Scalar(T value) : factor(value) {}

  /// Creates a scalar from a host value of another type.
  /// @tparam U An arithmetic type or, if `T` is complex, any complex type.
  /// @param value The value, which is converted to `T`.
  template <typename U>
    requires(std::is_arithmetic_v<U> || (is_complex<U> && is_complex<T>))
  Scalar(const U &value) {
    if constexpr (is_complex<U>)
      factor = T(reinterpret_cast<const StandardNumber<U> &>(value));
    else
      factor = T(static_cast<Real<T>>(value));
  }

  /// Creates a scalar from a device value.
  /// @param value The result of on_device().
  /// @throws Error if `value` is complex and `T` is real.
  Scalar(OnDevice<Real<T>> value) : Scalar(1, value) {}

  /// Creates the scalar factor · numerator / denominator.
  /// @param factor A host value.
  /// @param numerator,denominator Results of on_device(), or `{}` for 1.
  /// @throws Error if a device value is complex and `T` is real.
  Scalar(T factor, OnDevice<Real<T>> numerator, OnDevice<Real<T>> denominator = {})
      : factor(factor), numerator(numerator), denominator(denominator) {
    require(is_complex<T> || !(numerator.complex || denominator.complex),
            "a complex scalar cannot scale real vectors.");
  }

  /// Compares without reading device memory.
  /// @param value The value to compare with.
  /// @return Whether the scalar has no device operand and equals `value`.
  bool is_known_to_equal(T value) const {
    return numerator.parts == nullptr && denominator.parts == nullptr && factor == value;
  }

  /// The host factor.
  T factor;
  /// The device factor.
  OnDevice<Real<T>> numerator;
  /// The device divisor.
  OnDevice<Real<T>> denominator;
};

} // namespace quadrille::blas
