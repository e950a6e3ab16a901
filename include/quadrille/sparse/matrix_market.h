/// @file
/// Reads and writes Matrix Market files, on the calling process.
#pragma once

#include <quadrille/sparse/triplets.h>

#include <filesystem>

namespace quadrille::matrix_market {

/// How a file lists its entries: the format keyword of the banner.
/// @ingroup sparse
enum class Listing {
  coordinate, ///< Each entry with its row and column.
  array       ///< All values, in column-major order.
};

/// The value type of a file's entries.
/// @ingroup sparse
enum class Field {
  real,    ///< One real number.
  integer, ///< One integer.
  complex, ///< A real and an imaginary part.
  pattern  ///< No value; each listed entry is 1.
};

/// The symmetry by which a file omits one triangle.
/// @ingroup sparse
enum class Symmetry {
  general,        ///< None; all entries are listed.
  symmetric,      ///< a_ji = a_ij.
  skew_symmetric, ///< a_ji = -a_ij.
  hermitian       ///< a_ji = conj(a_ij).
};

/// The first line of a file.
/// @ingroup sparse
struct Banner {
  /// How the entries are listed.
  Listing listing = Listing::coordinate;
  /// The value type.
  Field field = Field::real;
  /// The symmetry.
  Symmetry symmetry = Symmetry::general;
};

/// Reads the first line of a file.
/// @param path The file.
/// @return Its banner.
/// @throws Error if the file cannot be read or has no valid banner.
/// @ingroup sparse
Banner read_banner(const std::filesystem::path &path);

/// Reads a whole file.
/// @tparam T float, double or std::complex of either.
/// @param path The file.
/// @return All entries, including the triangle that a symmetric file omits.
/// @throws Error if the file cannot be read or is malformed, if a value overflows `T`, or if the file is
///   complex and `T` is real. The message names the file and the line.
/// @ingroup sparse
template <typename T>
Triplets<T> read(const std::filesystem::path &path);

/// Writes a file atomically, with the shortest decimal forms that read back exactly.
/// @tparam T float, double or std::complex of either.
/// @param path The file.
/// @param matrix The entries. Duplicates are summed.
/// @param banner The listing, the value type and the symmetry.
/// @throws Error if an entry is out of range or `banner` cannot represent the matrix, before the file is
///   modified; or if writing fails.
/// @ingroup sparse
template <typename T>
void write(const std::filesystem::path &path, const Triplets<T> &matrix, const Banner &banner);

/// Writes a file in the general coordinate format, real or complex as `T` is.
/// @tparam T float, double or std::complex of either.
/// @param path The file.
/// @param matrix The entries. Duplicates are summed.
/// @throws Error if an entry is out of range, or if writing fails.
/// @ingroup sparse
template <typename T>
void write(const std::filesystem::path &path, const Triplets<T> &matrix) {
  write(path, matrix, {Listing::coordinate, std::is_floating_point_v<T> ? Field::real : Field::complex});
}

} // namespace quadrille::matrix_market
