// The syntax of Abaqus input: keyword lines, parameters and data lines.
#pragma once

#include "text_scanner.h"

#include <vector>

namespace quadrille::detail::mesh::abaqus {

/// The keywords that describe a mesh. Those before `node` delimit scopes.
enum class Keyword {
  part,
  end_part,
  assembly,
  end_assembly,
  instance,
  end_instance,
  node,
  element,
  element_set,
  surface,
  solid_section,
  shell_section
};

/// Removes the quotes from a name, and the whitespace outside them.
std::string parse_name(std::string_view field);

/// A keyword line and its data lines.
struct Block {
  Keyword keyword;
  /// Upper-case names, possibly abbreviated, and values.
  std::vector<std::pair<std::string, std::string>> parameters;
  /// Positioned at the end of the keyword line.
  TextScanner scanner;

  /// Takes the full name in upper case. The value of a flag is empty.
  std::optional<std::string> find_parameter(std::string_view name) const;
  /// As find_parameter(), but throws if the parameter or its value is missing.
  std::string get_parameter(std::string_view name) const;
};

/// Iterates over the data lines of a block.
struct DataLines {
  explicit DataLines(const Block &block) : scanner(block.scanner) {}

  /// Advances to the next line that has a field. Returns false at the end of the block.
  bool read_next();
  /// Parses a field of the current line. A blank or omitted field is 0.
  double get_real(std::size_t field_index) const;

  TextScanner scanner;
  /// The fields of the current line, without surrounding whitespace and trailing blank fields.
  std::vector<std::string_view> fields;
};

/// Returns the blocks that describe the mesh, in file order. Throws for keywords that change the mesh and are
/// not supported.
std::vector<Block> read_blocks(TextScanner scanner);

} // namespace quadrille::detail::mesh::abaqus
