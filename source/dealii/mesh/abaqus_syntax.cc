#include "abaqus_syntax.h"

#include <array>
#include <map>

namespace quadrille::detail::mesh::abaqus {
namespace {

/// Splits a line at the commas outside quotes.
void split_fields(std::string_view line, std::vector<std::string_view> &fields) {
  fields.clear();
  bool is_quoted = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= line.size(); ++i)
    if (i == line.size() || (line[i] == ',' && !is_quoted)) {
      fields.push_back(trim_whitespace(line.substr(start, i - start)));
      start = i + 1;
    } else if (line[i] == '"') {
      is_quoted = !is_quoted;
    }
  while (!fields.empty() && fields.back().empty())
    fields.pop_back();
}

/// Skips comments, and returns whether a data line follows.
bool find_data_line(TextScanner &scanner) {
  while (scanner.peek_remainder().starts_with("**"))
    scanner.read_line();
  return !scanner.is_at_end() && !scanner.peek_remainder().starts_with('*');
}

/// A keyword line that ends in a comma continues. Some writers put that comma before data lines too, so the
/// next line must also start with a parameter.
bool is_continuation_line(TextScanner scanner) {
  if (!find_data_line(scanner))
    return false;
  const std::string_view line = scanner.read_line();
  const std::string field = to_upper(parse_name(line.substr(0, line.find(','))));
  return line.find('=') != std::string_view::npos ||
         (field.size() >= 3 &&
          std::ranges::any_of(std::array<std::string_view, 3>{"GENERATE", "INTERNAL", "UNSORTED"},
                              [&](std::string_view flag) { return flag.starts_with(field); }));
}

std::string read_keyword_line(TextScanner &scanner) {
  std::string line(trim_whitespace(scanner.read_line()));
  while (line.ends_with(',') && is_continuation_line(scanner)) {
    find_data_line(scanner);
    line += trim_whitespace(scanner.read_line());
  }
  return line;
}

/// The keywords that are read, and those that must not be skipped because they change the mesh.
const std::map<std::string_view, std::optional<Keyword>> known_keywords = {
    {"*PART", Keyword::part},
    {"*ENDPART", Keyword::end_part},
    {"*ASSEMBLY", Keyword::assembly},
    {"*ENDASSEMBLY", Keyword::end_assembly},
    {"*INSTANCE", Keyword::instance},
    {"*ENDINSTANCE", Keyword::end_instance},
    {"*NODE", Keyword::node},
    {"*ELEMENT", Keyword::element},
    {"*ELSET", Keyword::element_set},
    {"*SURFACE", Keyword::surface},
    {"*SOLIDSECTION", Keyword::solid_section},
    {"*SHELLSECTION", Keyword::shell_section},
    {"*SHELLGENERALSECTION", Keyword::shell_section},
    {"*MEMBRANESECTION", Keyword::shell_section},
    {"*INCLUDE", {}},
    {"*SYSTEM", {}},
    {"*NMAP", {}},
    {"*NGEN", {}},
    {"*NFILL", {}},
    {"*NCOPY", {}},
    {"*ELGEN", {}},
    {"*ELCOPY", {}}};

/// Returns the only known keyword that starts with `name`, or an empty string.
std::string_view expand_keyword(const std::string &name) {
  std::string_view match;
  for (const auto &entry : known_keywords)
    if (entry.first.starts_with(name)) {
      if (!match.empty())
        return {};
      match = entry.first;
    }
  return match;
}

} // namespace

std::string parse_name(std::string_view field) {
  std::string name;
  bool is_quoted = false;
  for (const char c : field)
    if (c == '"')
      is_quoted = !is_quoted;
    else if (is_quoted || whitespace.find(c) == std::string_view::npos)
      name += c;
  return name;
}

std::optional<std::string> Block::find_parameter(std::string_view name) const {
  for (const auto &[abbreviation, value] : parameters)
    if (name.starts_with(abbreviation))
      return value;
  return std::nullopt;
}

std::string Block::get_parameter(std::string_view name) const {
  std::string value = find_parameter(name).value_or("");
  scanner.require(!value.empty(), "the keyword line needs the parameter ", name, ".");
  return value;
}

bool DataLines::read_next() {
  do {
    if (!find_data_line(scanner))
      return false;
    split_fields(scanner.read_line(), fields);
  } while (fields.empty());
  return true;
}

double DataLines::get_real(std::size_t field_index) const {
  return field_index < fields.size() && !fields[field_index].empty()
             ? scanner.parse_number<double>(fields[field_index])
             : 0;
}

std::vector<Block> read_blocks(TextScanner scanner) {
  std::vector<Block> blocks;
  std::vector<std::string_view> fields;
  while (true) {
    while (find_data_line(scanner))
      scanner.read_line();
    if (scanner.is_at_end())
      return blocks;
    const std::string line = read_keyword_line(scanner);
    split_fields(line, fields);
    const std::string_view name = expand_keyword(to_upper(parse_name(fields[0])));
    if (name.empty() || (name == "*SYSTEM" && !find_data_line(scanner)))
      continue;
    constexpr const char *include_error = "included files are not supported. Write a single input file.";
    scanner.require(name != "*INCLUDE", include_error);
    const std::optional<Keyword> keyword = known_keywords.at(name);
    scanner.require(
        keyword.has_value(), name,
        " moves or generates nodes or elements, which is not supported. List each with its final data.");
    scanner.require(std::ranges::count(line, '"') % 2 == 0, "a closing quotation mark is missing.");

    Block &block = blocks.emplace_back(Block{*keyword, {}, scanner});
    for (std::size_t i = 1; i < fields.size(); ++i) {
      const std::string parameter = parse_name(fields[i]);
      const std::size_t separator = parameter.find('=');
      if (!parameter.empty() && separator > 0)
        block.parameters.emplace_back(to_upper(parameter.substr(0, separator)),
                                      separator == std::string::npos ? "" : parameter.substr(separator + 1));
    }
    scanner.require(!block.find_parameter("INPUT"), include_error);
  }
}

} // namespace quadrille::detail::mesh::abaqus
