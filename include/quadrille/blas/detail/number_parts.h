// The real type of a number type, and its number of real parts.
#pragma once

#include <type_traits>

namespace quadrille::detail {

template <typename U>
struct NumberParts {
  using Real = U;
  static constexpr int count = 1;
};

/// std::complex and Kokkos::complex, detected by their members so that no header is needed.
template <typename U>
  requires requires(const U &number) { number.imag(); }
struct NumberParts<U> {
  using Real = typename U::value_type;
  static constexpr int count = 2;
};

/// cuComplex and cuDoubleComplex.
template <typename U>
  requires(std::is_floating_point_v<decltype(U::y)> && sizeof(U) == 2 * sizeof(U::x))
struct NumberParts<U> {
  using Real = decltype(U::y);
  static constexpr int count = 2;
};

} // namespace quadrille::detail
