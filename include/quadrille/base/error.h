/// @file
/// The exception type of Quadrille, and the checks that throw it in every build type.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace quadrille {

/// @addtogroup base
/// @{

/// The exception that Quadrille throws. `what()` is one line that starts with "quadrille: ", and states the
/// cause and, if there is one, the remedy.
class Error : public std::runtime_error {
public:
  /// Constructs an exception.
  /// @param message The text of `what()`. The prefix "quadrille: " is added unless it is present.
  explicit Error(const std::string &message)
      : std::runtime_error(message.starts_with(prefix) ? message : prefix + message) {}

private:
  static constexpr const char *prefix = "quadrille: ";
};

/// Throws an Error on this rank.
/// @tparam Parts Types that can be written to a `std::ostream`.
/// @param parts The values whose concatenation is the message.
/// @throws Error always.
template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts &...parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Error(message.str());
}

/// Checks a condition on this rank. Communicator::collectively() propagates a failure to the other ranks.
/// @tparam Parts Types that can be written to a `std::ostream`.
/// @param condition The condition that must hold.
/// @param parts The values whose concatenation is the message.
/// @throws Error if `condition` is false.
template <typename... Parts>
void require(bool condition, const Parts &...parts) {
  if (!condition)
    fail(parts...);
}

/// @}

} // namespace quadrille
