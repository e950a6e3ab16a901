// The text and JSON reports of quadrille-solve.
#pragma once

#include "solve.h"

#include <nlohmann/json.hpp>

namespace solve {

nlohmann::ordered_json make_json_report(const Result &result);
std::string make_text_report(const Options &options, const Result &result);

} // namespace solve
