// String functions of the mesh readers.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace quadrille::detail::mesh {

inline constexpr std::string_view whitespace = " \t\r\n";

inline std::string to_upper(std::string_view text) {
  std::string result(text);
  for (char &c : result)
    c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return result;
}

inline std::string_view trim_whitespace(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
  return text.substr(0, text.find_last_not_of(whitespace) + 1);
}

/// Truncates text from a file and replaces its non-printable characters, for an error message.
inline std::string to_printable(std::string_view text) {
  std::string result(text.substr(0, 40));
  std::ranges::replace_if(result, [](unsigned char c) { return std::isprint(c) == 0; }, '?');
  return result;
}

/// Formats a range of integers as "1, 2, 3".
template <typename Range>
std::string join_numbers(const Range &numbers) {
  std::string result;
  for (const auto number : numbers)
    result.append(result.empty() ? "" : ", ").append(std::to_string(number));
  return result;
}

} // namespace quadrille::detail::mesh
