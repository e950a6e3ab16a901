#include "instantiate.h"
#include "matrix_market_format.h"

#include <quadrille/blas/number.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <locale>
#include <sstream>

namespace quadrille::matrix_market {
using namespace detail::sparse;

namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_line_end(char c) { return c == '\n' || c == '\r'; }
bool is_delimiter(char c) { return is_blank(c) || is_line_end(c) || c == '%'; }

// from_chars reports the same error for underflow and overflow. Stream extraction fails only for overflow.
bool is_underflow(std::string_view number) {
  std::istringstream stream{std::string(number)};
  stream.imbue(std::locale::classic());
  double value = 0;
  return stream >> value && std::abs(value) < 1;
}

// Splits a file into lines and tokens, reading one chunk at a time.
class Scanner {
public:
  explicit Scanner(const std::filesystem::path &path)
      : name_(path.string()), file_(path, std::ios::binary), buffer_(chunk_size + 2) {
    require(file_.is_open(), name_, ": ", std::strerror(errno), ".");
    std::error_code error;
    file_size_ = std::filesystem::file_size(path, error);
    require(!error, name_, ": this is not a regular file.");
    position_ = lines_end_ = end_ = buffer_.data();
    refill_buffer();
    if (std::string_view(position_, end_ - position_).substr(0, 3) == "\xEF\xBB\xBF")
      position_ += 3;
  }

  std::uintmax_t get_file_size() const { return file_size_; }

  template <typename... Parts>
  [[noreturn]] void fail_at_line(const Parts &...parts) const {
    fail(name_, ":", line_, ": ", parts...);
  }

  // Advances to the next line that has a token. Returns false at the end of the file.
  bool find_next_line(bool skip_comments = true) {
    for (std::int64_t line = line_;; ++line) {
      if (position_ == lines_end_ && !refill_buffer())
        return false;
      skip_blanks();
      if (skip_comments && *position_ == '%')
        position_ = std::find_if(position_, lines_end_, is_line_end);
      if (!is_line_end(*position_)) {
        line_ = line;
        return true;
      }
      position_ += position_[0] == '\r' && position_[1] == '\n' ? 2 : 1;
    }
  }

  void finish_line() {
    skip_blanks();
    if (!is_delimiter(*position_))
      fail_at_line("'", read_token(), "' is an extra token on this line.");
  }

  // Returns the token in lower case, with non-printable characters replaced.
  std::string read_token() {
    skip_blanks();
    std::string token;
    for (; !is_blank(*position_) && !is_line_end(*position_); ++position_)
      if (token.size() < 40)
        token += *position_ > ' ' && *position_ <= '~' ? static_cast<char>(std::tolower(*position_)) : '?';
    return token;
  }

  template <typename Number>
  Number read_number(const char *description) {
    skip_blanks();
    char *begin = position_ + (position_[0] == '+' && position_[1] != '-' ? 1 : 0);
    Number value{};
    auto result = std::from_chars(begin, lines_end_, value);
    if (std::is_floating_point_v<Number> && result.ptr != begin &&
        (*result.ptr == 'D' || *result.ptr == 'd')) {
      begin[result.ptr - begin] = 'e';
      result = std::from_chars(begin, lines_end_, value);
    }
    if constexpr (std::is_floating_point_v<Number>)
      if (result.ec == std::errc::result_out_of_range && is_underflow({begin, result.ptr})) {
        value = *begin == '-' ? -0.0 : 0.0;
        result.ec = std::errc();
      }
    if (result.ec != std::errc() || !is_delimiter(*result.ptr)) {
      if (is_delimiter(*position_))
        fail_at_line("the line ends before ", description, ".");
      if (result.ec == std::errc::result_out_of_range)
        fail_at_line(description, " ", read_token(), " does not fit in 64 bits.",
                     std::is_floating_point_v<Number> ? " Scale the matrix." : "");
      fail_at_line("expected ", description, ", found '", read_token(), "'.");
    }
    position_ = begin + (result.ptr - begin);
    return value;
  }

private:
  static constexpr std::ptrdiff_t chunk_size = 1 << 20;

  void skip_blanks() {
    while (is_blank(*position_))
      ++position_;
  }

  // Leaves complete lines in [position_, lines_end_), so that scanning needs no check for the end.
  bool refill_buffer() {
    char *begin = buffer_.data();
    const std::ptrdiff_t partial_line_size = end_ - lines_end_;
    std::memmove(begin, lines_end_, partial_line_size);
    file_.read(begin + partial_line_size, chunk_size - partial_line_size);
    require(!file_.bad(), name_, ": reading failed: ", std::strerror(errno), ".");
    position_ = begin;
    lines_end_ = end_ = begin + partial_line_size + file_.gcount();
    if (end_ == begin)
      return false;
    if (file_.eof()) {
      *end_ = '\n';
      lines_end_ = ++end_;
      return true;
    }
    // The line feed of a last carriage return may be in the next chunk.
    lines_end_ -= end_[-1] == '\r' ? 1 : 0;
    while (lines_end_ > begin && !is_line_end(lines_end_[-1]))
      --lines_end_;
    if (lines_end_ == begin)
      fail_at_line("a line of over 1 MiB follows; this is not Matrix Market text.");
    return true;
  }

  std::string name_;
  std::ifstream file_;
  std::uintmax_t file_size_ = 0;
  std::vector<char> buffer_;
  char *position_, *lines_end_, *end_;
  std::int64_t line_ = 1;
};

template <typename Enum, std::size_t n>
Enum scan_enumerator(Scanner &in, const std::array<std::string_view, n> &names) {
  std::string token = in.read_token();
  if constexpr (std::is_same_v<Enum, Field>) // Extensions of the format, which SciPy reads or writes.
    token = token == "unsigned-integer" ? "integer" : token == "double" ? "real" : token;
  const auto found = std::ranges::find(names, token);
  if (found != names.end())
    return static_cast<Enum>(found - names.begin());
  std::string valid_names;
  for (const std::string_view name : names)
    valid_names.append(valid_names.empty() ? "" : ", ").append(name);
  in.fail_at_line("the banner has '", token, "' where it needs one of: ", valid_names, ".");
}

Banner scan_banner(Scanner &in) {
  const std::string first = in.find_next_line(false) ? in.read_token() : "";
  if ((first != "%%matrixmarket" && first != "%matrixmarket") || in.read_token() != "matrix")
    in.fail_at_line(
        "the file does not start with '%%MatrixMarket matrix'. It must be uncompressed ASCII or UTF-8 text.");
  const Banner banner{scan_enumerator<Listing>(in, listing_names), scan_enumerator<Field>(in, field_names),
                      scan_enumerator<Symmetry>(in, symmetry_names)};
  in.finish_line();
  return banner;
}

// Reads the size line, and returns the number of entries that the file must list.
std::int64_t scan_size(Scanner &in, const Banner &banner, GlobalIndex &m, GlobalIndex &n) {
  if (!in.find_next_line())
    in.fail_at_line("the file ends before the line with the size.");
  m = in.read_number<GlobalIndex>("the number of rows");
  n = in.read_number<GlobalIndex>("the number of columns");
  const bool is_array = banner.listing == Listing::array;
  // Products of sizes may pass 2^63, and a double is exact for all that fit a file.
  double count = static_cast<double>(m) * static_cast<double>(n);
  if (!is_array)
    count = static_cast<double>(in.read_number<std::int64_t>("the number of entries"));
  else if (banner.symmetry != Symmetry::general)
    count = (count + static_cast<double>(banner.symmetry == Symmetry::skew_symmetric ? -n : n)) / 2;
  in.finish_line();
  if (m < 0 || n < 0 || count < 0)
    in.fail_at_line("a size cannot be negative.");
  if (const char *reason = find_inconsistency(banner, m, n))
    in.fail_at_line(reason);
  if (count * (is_array ? 2 : 4) > static_cast<double>(in.get_file_size()))
    in.fail_at_line("the header declares ", count, " entries, more than a file of ", in.get_file_size(),
                    " bytes can hold.");
  return static_cast<std::int64_t>(count);
}

GlobalIndex scan_index(Scanner &in, const char *description, GlobalIndex size) {
  const auto index = in.read_number<GlobalIndex>(description);
  if (index < 1)
    in.fail_at_line(description, " ", index, " is out of range; Matrix Market counts from 1.");
  if (index > size)
    in.fail_at_line(description, " ", index, " is out of range; the header says ", size, ".");
  return index - 1;
}

template <typename Real>
Real scan_real(Scanner &in, const char *description) {
  const auto value = in.read_number<double>(description);
  // The shortest decimal form of the largest float exceeds it, so the test follows the rounding.
  if (std::isinf(static_cast<Real>(value)) && std::isfinite(value))
    in.fail_at_line(value, " is too large for float. Read the file as double.");
  return static_cast<Real>(value);
}

template <typename T>
T scan_value(Scanner &in, Field field) {
  T value = field == Field::pattern ? 1 : scan_real<blas::Real<T>>(in, "the value");
  if constexpr (!std::is_floating_point_v<T>)
    if (field == Field::complex)
      value.imag(scan_real<blas::Real<T>>(in, "the imaginary part"));
  return value;
}

} // namespace

Banner read_banner(const std::filesystem::path &path) {
  Scanner in(path);
  return scan_banner(in);
}

template <typename T>
Triplets<T> read(const std::filesystem::path &path) {
  Scanner in(path);
  const Banner banner = scan_banner(in);
  const Symmetry symmetry = banner.symmetry;
  if (std::is_floating_point_v<T> && banner.field == Field::complex)
    in.fail_at_line("the matrix is complex. Read it as std::complex.");
  Triplets<T> matrix;
  const std::int64_t count = scan_size(in, banner, matrix.m, matrix.n);
  matrix.reserve(symmetry == Symmetry::general ? count : 2 * count);

  GlobalIndex row = get_first_listed_row(0, symmetry) - 1, column = 0;
  bool has_lower = false, has_upper = false;
  for (std::int64_t k = 0; k < count; ++k) {
    if (!in.find_next_line())
      in.fail_at_line("the file ends after ", k, " of the header's ", count, " entries.");
    if (banner.listing == Listing::coordinate) {
      row = scan_index(in, "row", matrix.m);
      column = scan_index(in, "column", matrix.n);
    } else if (++row == matrix.m) {
      row = get_first_listed_row(++column, symmetry);
    }
    const T value = scan_value<T>(in, banner.field);
    in.finish_line();
    matrix.add(row, column, value);
    if (symmetry == Symmetry::general)
      continue;
    if (row != column) {
      (row > column ? has_lower : has_upper) = true;
      if (has_lower && has_upper)
        in.fail_at_line(
            "entries lie on both sides of the diagonal. List one triangle, or make the banner 'general'.");
      matrix.add(column, row, get_mirrored_value(value, symmetry));
    } else if (symmetry == Symmetry::skew_symmetric && value != T(0)) {
      in.fail_at_line("the diagonal of a skew-symmetric matrix must be zero.");
    }
  }
  if (in.find_next_line())
    in.fail_at_line("the file continues after the header's ", count, " entries.");
  return matrix;
}

#define QUADRILLE_INSTANTIATE(T) template Triplets<T> read(const std::filesystem::path &);
QUADRILLE_FOR_EACH_NUMBER(QUADRILLE_INSTANTIATE)
#undef QUADRILLE_INSTANTIATE

} // namespace quadrille::matrix_market
