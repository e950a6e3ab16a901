// The text form of quadrille-bench's results.
#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace quadrille::bench {

/// Adds the geometric mean and the minimum of each peer's ratios to `table`.
inline void add_means(nlohmann::ordered_json &table, const std::vector<std::string> &peers) {
  for (const std::string &peer : peers) {
    double product = 1, minimum = HUGE_VAL, ratio_count = 0;
    for (const auto &row : table["rows"])
      if (row.contains(peer + "_ratio")) {
        product *= row[peer + "_ratio"].get<double>();
        minimum = std::min(minimum, row[peer + "_ratio"].get<double>());
        ++ratio_count;
      }
    if (ratio_count > 0)
      table["ratios"][peer] = {{"mean", std::pow(product, 1 / ratio_count)}, {"least", minimum}};
  }
}

inline void print_table(std::ostream &text, const nlohmann::ordered_json &table) {
  text << "\n" << table["title"].get<std::string>() << "\n";
  auto columns = nlohmann::ordered_json::object();
  for (const auto &row : table["rows"])
    columns.update(row);
  for (const auto &column : columns.items()) {
    text << "  " << std::left << std::setw(18) << column.key() << std::right;
    std::string previous;
    for (const auto &row : table["rows"])
      if (column.value().is_number())
        text << std::setw(9) << row.value(column.key(), NAN);
      else if (const std::string current = row.value(column.key(), "none");
               std::exchange(previous, current) != current)
        text << " from " << row["degree"] << ": " << current << ";";
    text << "\n";
  }
}

/// Prints the rates of all tables and their ratios to `peer` in Markdown.
inline void print_summary(std::ostream &text, const nlohmann::ordered_json &tables, const std::string &peer) {
  const auto has_peer = [&](const auto &table) {
    return table.contains("ratios") && table["ratios"].contains(peer);
  };
  if (std::ranges::none_of(tables, has_peer))
    return;
  text << "\nWith the ratio to " << peer << ", and its geometric mean\n\n| Case | Unknowns |";
  std::string separator = "|---|---|---|---|";
  for (const auto &row : tables[0]["rows"]) {
    text << " " << row["degree"] << " |";
    separator += "---|";
  }
  text << " Mean | Least |\n" << separator << "\n";
  for (const auto &table : tables) {
    if (!has_peer(table))
      continue;
    text << "| `" << table["case"].get<std::string>() << "` | " << table["unknowns"].get<double>() << " |";
    for (const auto &row : table["rows"])
      text << " " << row["rate"].get<double>() << " (" << row.value(peer + "_ratio", NAN) << ") |";
    for (const auto &ratio : table["ratios"][peer])
      text << " " << ratio.get<double>() << " |";
    text << "\n";
  }
}

inline std::string make_text_report(const nlohmann::ordered_json &report) {
  std::ostringstream text;
  text << "On " << report["device"].get<std::string>() << " with " << report["ranks"]
       << " rank(s), the ceilings are " << std::lround(report["gigabytes_per_second"].get<double>())
       << " GB/s and " << std::lround(report["gigaflops"].get<double>()) << " Gflop/s.\n"
       << "Rates are in billions of unknowns a second, and costs in applications.\n"
       << std::setprecision(3);
  for (const auto &table : report["tables"])
    print_table(text, table);
  for (const auto &peer : report["peers"])
    print_summary(text, report["tables"], peer);
  return text.str();
}

} // namespace quadrille::bench
