// The Matrix Market definitions that the reader and the writer share.
#pragma once

#include <quadrille/sparse/matrix_market.h>

#include <array>
#include <complex>
#include <string_view>

namespace quadrille::detail::sparse {

using matrix_market::Banner;
using matrix_market::Field;
using matrix_market::Listing;
using matrix_market::Symmetry;

// In the order of the enumerations.
inline constexpr std::array<std::string_view, 2> listing_names{"coordinate", "array"};
inline constexpr std::array<std::string_view, 4> field_names{"real", "integer", "complex", "pattern"};
inline constexpr std::array<std::string_view, 4> symmetry_names{"general", "symmetric", "skew-symmetric",
                                                                "hermitian"};

/// Returns a_ji for `value` = a_ij.
template <typename T>
T get_mirrored_value(T value, Symmetry symmetry) {
  if constexpr (!std::is_floating_point_v<T>)
    if (symmetry == Symmetry::hermitian)
      return std::conj(value);
  return symmetry == Symmetry::skew_symmetric ? -value : value;
}

/// Returns the first row that a file lists in `column`.
inline GlobalIndex get_first_listed_row(GlobalIndex column, Symmetry symmetry) {
  return symmetry == Symmetry::general ? 0 : column + (symmetry == Symmetry::skew_symmetric ? 1 : 0);
}

/// Returns the reason why this banner and size are inconsistent, or null.
inline const char *find_inconsistency(const Banner &banner, GlobalIndex m, GlobalIndex n) {
  if (banner.field == Field::pattern && banner.listing == Listing::array)
    return "an array cannot be a pattern.";
  if (banner.symmetry != Symmetry::general && m != n)
    return "a matrix that is not square has no symmetry; it must be 'general'.";
  return nullptr;
}

} // namespace quadrille::detail::sparse
