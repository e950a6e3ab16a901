/// @file
/// Traits of real and complex number types, those of Kokkos and CUDA included.
#pragma once

#include <quadrille/blas/detail/number_parts.h>

#include <complex>
#include <type_traits>

namespace quadrille::blas {

/// The type of the real part of a number.
/// @tparam U A real or complex type.
/// @ingroup vectors
template <typename U>
using Real = typename detail::NumberParts<std::remove_const_t<U>>::Real;

/// The number of real values in a number: 1, or 2 if it is complex.
/// @tparam U A real or complex type.
/// @ingroup vectors
template <typename U>
inline constexpr int n_parts = detail::NumberParts<std::remove_const_t<U>>::count;

/// Whether a type is std::complex, Kokkos::complex, cuComplex or cuDoubleComplex.
/// @tparam U A real or complex type.
/// @ingroup vectors
template <typename U>
inline constexpr bool is_complex = n_parts<U> == 2;

/// `To`, const-qualified if `From` is.
/// @tparam From The type whose qualifier is copied.
/// @tparam To The type to qualify.
/// @ingroup vectors
template <typename From, typename To>
using CopyConst = std::conditional_t<std::is_const_v<From>, const To, To>;

/// std::complex for every complex type, since it has the weakest alignment requirement; otherwise `U`.
/// @tparam U A real or complex type.
/// @ingroup vectors
template <typename U>
using StandardNumber = std::conditional_t<is_complex<U>, CopyConst<U, std::complex<Real<U>>>, U>;

/// Satisfied if an array of `U` can be accessed as an array of `T`.
/// @tparam U A real type or any complex type.
/// @tparam T A real type or a std::complex, possibly const.
/// @ingroup vectors
template <typename U, typename T>
concept LayoutCompatible = std::is_same_v<StandardNumber<U>, T> || std::is_same_v<const StandardNumber<U>, T>;

/// `T` with float and double exchanged.
/// @tparam T float, double or std::complex of either.
/// @tparam R The real type of the result.
/// @ingroup vectors
template <typename T, typename R = std::conditional_t<std::is_same_v<Real<T>, float>, double, float>>
using OtherPrecision = std::conditional_t<is_complex<T>, std::complex<R>, R>;

} // namespace quadrille::blas
