// Access to environment variables through a function, which tests replace.
#pragma once

#include <cstdlib>
#include <functional>
#include <string>

namespace quadrille::detail {

/// Returns the value of the variable `name`, or an empty string if it is unset.
using EnvironmentLookup = std::function<std::string(const char *name)>;

/// The EnvironmentLookup of this process.
inline std::string get_environment_variable(const char *name) {
  const char *value = std::getenv(name);
  return value != nullptr ? value : "";
}

} // namespace quadrille::detail
