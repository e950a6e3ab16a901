// Reads the tokens, numbers and lines of a mesh file. Errors give the line number.
#pragma once

#include "string_utilities.h"

#include <quadrille/base/error.h>

#include <charconv>
#include <cmath>
#include <locale>
#include <optional>
#include <sstream>

namespace quadrille::detail::mesh {

/// Parses a whole token as an integer or a finite real number. An underflow gives 0.
template <typename Number>
std::optional<Number> try_parse_number(std::string_view token) {
  if (token.starts_with('+') && !token.starts_with("+-"))
    token.remove_prefix(1);
  Number value{};
  const char *end = token.data() + token.size();
  const auto result = std::from_chars(token.data(), end, value);
  if (result.ec == std::errc() && result.ptr == end)
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
  if constexpr (std::is_floating_point_v<Number>)
    if (result.ec != std::errc::invalid_argument) {
      // from_chars rejects Fortran's D exponents, and does not distinguish underflow from overflow.
      std::string copy = to_upper(token);
      std::ranges::replace(copy, 'D', 'E');
      std::istringstream stream(copy);
      stream.imbue(std::locale::classic());
      if (stream >> value && stream.eof())
        return value;
    }
  return std::nullopt;
}

/// A read position in `content`, which must outlive the scanner.
class TextScanner {
public:
  explicit TextScanner(std::string_view content) : content_(content) {}

  /// Returns the text from the next token on, without consuming it.
  std::string_view peek_remainder() const {
    return content_.substr(std::min(content_.find_first_not_of(whitespace, position_), content_.size()));
  }
  bool is_at_end() const { return peek_remainder().empty(); }

  std::string_view read_token() { return read_until(whitespace); }
  /// Reads from the next token to the end of its line.
  std::string_view read_line() { return read_until("\r\n"); }
  void skip_to_line_end() {
    position_ = std::min(content_.find_first_of("\r\n", position_), content_.size());
  }

  template <typename Number>
  Number read_number() {
    return parse_number<Number>(read_token());
  }

  /// Reads an entry count, which cannot exceed the file size in bytes.
  std::size_t read_count() {
    const auto count = read_number<std::size_t>();
    require(count <= content_.size(), "the file is too short for the ", count,
            " entries that it declares. Is it truncated?");
    return count;
  }

  template <typename Number>
  Number parse_number(std::string_view token) const {
    const std::optional<Number> value = try_parse_number<Number>(token);
    if (!value)
      fail("expected ", std::is_integral_v<Number> ? "an index or a count" : "a finite number",
           " and found '", to_printable(token), "'.");
    return *value;
  }

  void expect_keyword(std::string_view keyword) {
    const std::string_view token = read_token();
    require(to_upper(token) == to_upper(keyword), "expected ", keyword, " and found '", to_printable(token),
            "'.");
  }

  /// Throws an Error that starts with the number of the line that was read last.
  template <typename... Parts>
  [[noreturn]] void fail(const Parts &...parts) const {
    const char newline = content_.find('\n') != std::string_view::npos ? '\n' : '\r';
    quadrille::fail("line ", 1 + std::ranges::count(content_.substr(0, position_), newline), ": ", parts...);
  }

  template <typename... Parts>
  void require(bool condition, const Parts &...parts) const {
    if (!condition)
      fail(parts...);
  }

private:
  std::string_view read_until(std::string_view separators) {
    const std::string_view remainder = peek_remainder();
    require(!remainder.empty(), "unexpected end of file. Is it truncated?");
    const std::string_view token = remainder.substr(0, remainder.find_first_of(separators));
    position_ = content_.size() - remainder.size() + token.size();
    return token;
  }

  std::string_view content_;
  std::size_t position_ = 0;
};

} // namespace quadrille::detail::mesh
