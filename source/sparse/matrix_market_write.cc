#include "instantiate.h"
#include "matrix_market_format.h"

#include <quadrille/base/write_file.h>

#include <algorithm>
#include <charconv>

namespace quadrille::matrix_market {
using namespace detail::sparse;

namespace {

struct Entry {
  GlobalIndex row, column;
  std::complex<double> value;

  bool operator<(const Entry &other) const {
    return std::tie(column, row) < std::tie(other.column, other.row);
  }
};

// Sorts the entries in column-major order, and sums duplicates.
void sort_and_sum_duplicates(std::vector<Entry> &entries) {
  std::ranges::stable_sort(entries, std::less{});
  std::size_t n = 0;
  for (const Entry &entry : entries)
    if (n > 0 && !(entries[n - 1] < entry))
      entries[n - 1].value += entry.value;
    else
      entries[n++] = entry;
  entries.resize(n);
}

std::complex<double> get_value(const std::vector<Entry> &entries, GlobalIndex row, GlobalIndex column) {
  const auto found = std::ranges::lower_bound(entries, Entry{row, column, 0}, std::less{});
  return found != entries.end() && found->row == row && found->column == column ? found->value : 0;
}

// Returns the reason why `banner` cannot represent `entry`, or null.
const char *find_violation(const Entry &entry, const std::vector<Entry> &entries, const Banner &banner) {
  const auto [row, column, value] = entry;
  if (banner.field != Field::complex && value.imag() != 0)
    return "is not real";
  if (banner.field == Field::integer &&
      (std::trunc(value.real()) != value.real() || std::abs(value) > 0x1p62))
    return "is not an integer";
  if (banner.field == Field::pattern && value != 1.0)
    return "is not 1, as those of a pattern are";
  if (banner.symmetry != Symmetry::general &&
      get_value(entries, column, row) != get_mirrored_value(value, banner.symmetry))
    return "breaks the banner's symmetry";
  return nullptr;
}

template <typename Number>
void append_number(std::string &line, Number number) {
  std::array<char, 32> text{};
  line.append(text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr) += ' ';
}

void print_entries(std::ostream &file, GlobalIndex m, GlobalIndex n, const std::vector<Entry> &entries,
                   const Banner &banner) {
  file << "%%MatrixMarket matrix " << listing_names[int(banner.listing)] << ' '
       << field_names[int(banner.field)] << ' ' << symmetry_names[int(banner.symmetry)] << '\n';
  std::string line;
  const auto write_line = [&] {
    line.back() = '\n';
    file << line;
    line.clear();
  };
  const auto write_value = [&](std::complex<double> value) {
    if (banner.field == Field::integer)
      append_number(line, static_cast<std::int64_t>(value.real()));
    else if (banner.field != Field::pattern)
      append_number(line, value.real());
    if (banner.field == Field::complex)
      append_number(line, value.imag());
    write_line();
  };
  append_number(line, m);
  append_number(line, n);
  if (banner.listing == Listing::coordinate) {
    append_number(line, entries.size());
    write_line();
    for (const Entry &entry : entries) {
      append_number(line, entry.row + 1);
      append_number(line, entry.column + 1);
      write_value(entry.value);
    }
  } else {
    write_line();
    for (GlobalIndex column = 0; column < n; ++column)
      for (GlobalIndex row = get_first_listed_row(column, banner.symmetry); row < m; ++row)
        write_value(get_value(entries, row, column));
  }
}

void write_entries(const std::filesystem::path &path, GlobalIndex m, GlobalIndex n,
                   std::vector<Entry> entries, const Banner &banner) {
  const std::string name = path.string();
  if (const char *reason = find_inconsistency(banner, m, n))
    fail(name, ": ", reason);
  sort_and_sum_duplicates(entries);
  for (const Entry &entry : entries) {
    const bool is_in_range = entry.row >= 0 && entry.row < m && entry.column >= 0 && entry.column < n;
    if (const char *violation =
            is_in_range ? find_violation(entry, entries, banner) : "is outside the matrix")
      fail(name, ": entry (", entry.row, ", ", entry.column, ") ", violation, ". Nothing was written.");
  }
  const auto is_implied = [&](const Entry &e) {
    return e.row < get_first_listed_row(e.column, banner.symmetry);
  };
  std::erase_if(entries, is_implied);

  write_file(path, [&](std::ostream &file) { print_entries(file, m, n, entries, banner); });
}

} // namespace

template <typename T>
void write(const std::filesystem::path &path, const Triplets<T> &matrix, const Banner &banner) {
  const auto &[rows, columns] = matrix.coordinates;
  require(rows.size() == matrix.size() && columns.size() == matrix.size(), path.string(),
          ": the lists of rows, columns and values differ in length.");
  std::vector<Entry> entries(matrix.size());
  for (std::size_t k = 0; k < entries.size(); ++k)
    entries[k] = {rows[k], columns[k], matrix.values[k]};
  write_entries(path, matrix.m, matrix.n, std::move(entries), banner);
}

#define QUADRILLE_INSTANTIATE(T)                                                                             \
  template void write(const std::filesystem::path &, const Triplets<T> &, const Banner &);
QUADRILLE_FOR_EACH_NUMBER(QUADRILLE_INSTANTIATE)
#undef QUADRILLE_INSTANTIATE

} // namespace quadrille::matrix_market
