/// @file
/// The operands of transform() and reduce(), which supply the arguments of the functor. For device sources.
#pragma once

#include <quadrille/base/kokkos.h>
#include <quadrille/blas/detail/operand_access.h>
#include <quadrille/blas/scalar.h>
#include <quadrille/blas/span.h>

namespace quadrille::blas {

/// Declares an input: the functor receives the value of each entry, a complex one as Kokkos::complex.
/// @tparam Array A Vector, DeviceArray or Span.
/// @param x The array. It must remain valid until the kernel has run.
/// @return The operand.
/// @ingroup vectors
template <typename Array>
auto reads(const Array &x) {
  return detail::vector_kernels::make_array_operand<detail::vector_kernels::Access::read>(Span(x));
}

/// Declares an output: the functor sets each entry through a reference. The old value is not loaded.
/// @tparam Array A Vector, DeviceArray or Span.
/// @param x The array. It must remain valid until the kernel has run.
/// @return The operand.
/// @ingroup vectors
template <typename Array>
auto writes(Array &&x) {
  return detail::vector_kernels::make_array_operand<detail::vector_kernels::Access::write>(Span(x));
}

/// Declares an input and output: the functor modifies each entry through a reference.
/// @tparam Array A Vector, DeviceArray or Span.
/// @param x The array. It must remain valid until the kernel has run.
/// @return The operand.
/// @ingroup vectors
template <typename Array>
auto updates(Array &&x) {
  return detail::vector_kernels::make_array_operand<detail::vector_kernels::Access::update>(Span(x));
}

/// An operand that passes the index of each entry, plus `first`, to the functor.
/// @ingroup vectors
struct Indices {
  /// The type of the functor's argument.
  using Value = std::int64_t;
  /// The index of the first entry.
  std::int64_t first = 0;

  /// @cond
  QUADRILLE_FUNCTION Indices start() const { return *this; }
  QUADRILLE_FUNCTION Value load(std::int64_t i) const { return first + i; }
  QUADRILLE_FUNCTION void store(std::int64_t, Value) const {}
  /// @endcond
};

/// An operand that passes the value of a Scalar to the functor, for every entry.
/// @tparam T float, double or std::complex of either.
/// @ingroup vectors
template <typename T>
struct Uniform {
  /// The type of the functor's argument: `T`, with Kokkos::complex for std::complex.
  using Value = detail::vector_kernels::KernelNumber<T>;

  /// Creates the operand.
  /// @param a The scalar.
  explicit Uniform(const Scalar<T> &a) : numerator(a.numerator), denominator(a.denominator) {
    if constexpr (is_complex<T>)
      value = Value(a.factor.real(), a.factor.imag());
    else
      value = a.factor;
  }

  /// @cond
  Value value;
  OnDevice<Real<T>> numerator, denominator;

  // Loads the device values once per thread.
  QUADRILLE_FUNCTION Uniform start() const {
    Uniform evaluated = *this;
    if (numerator.parts != nullptr)
      evaluated.value *= load_number(numerator);
    if (denominator.parts != nullptr)
      evaluated.value /= load_number(denominator);
    return evaluated;
  }
  QUADRILLE_FUNCTION Value load(std::int64_t) const { return value; }
  QUADRILLE_FUNCTION void store(std::int64_t, const Value &) const {}
  /// @endcond

private:
  static QUADRILLE_FUNCTION Value load_number(OnDevice<Real<T>> number) {
    if constexpr (is_complex<T>)
      return Value(number.parts[0], number.complex ? number.parts[1] : Real<T>(0));
    else
      return *number.parts;
  }
};

} // namespace quadrille::blas
