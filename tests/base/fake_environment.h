#pragma once

#include "environment.h"

#include <map>
#include <utility>

/// Returns a lookup in which only `variables` are set.
inline quadrille::detail::EnvironmentLookup make_environment(std::map<std::string, std::string> variables) {
  return [variables = std::move(variables)](const char *name) {
    return variables.contains(name) ? variables.at(name) : std::string();
  };
}
