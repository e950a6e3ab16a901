// Abaqus input files: the data lines of the keywords that describe a mesh.
#include "abaqus_assembly.h"
#include "abaqus_model.h"
#include "numbering.h"
#include "readers.h"

#include <map>

namespace quadrille::detail::mesh {
namespace abaqus {
namespace {

struct ElementType {
  Shape shape;
  bool is_shell = false;
};

/// Point, connector and beam elements get dimension 0: they are neither cells nor faces.
ElementType parse_element_type(const Block &block) {
  struct Family {
    std::string_view prefix;
    unsigned dimension;
    bool is_shell = false;
  };
  // The node count follows the prefix.
  static constexpr Family families[] = {
      {"C3D", 3},     {"DC3D", 3},     {"DCC3D", 3},     {"AC3D", 3},        {"EC3D", 3},      {"EMC3D", 3},
      {"SC", 3},      {"CPS", 2},      {"CPE", 2},       {"CPEG", 2},        {"CAX", 2},       {"CGAX", 2},
      {"DC2D", 2},    {"DCC2D", 2},    {"DCAX", 2},      {"AC2D", 2},        {"ACAX", 2},      {"EMC2D", 2},
      {"S", 2, true}, {"DS", 2, true}, {"M3D", 2, true}, {"SFM3D", 2, true}, {"R3D", 2, true}, {"T2D", 1},
      {"T3D", 1},     {"R2D", 1},      {"RAX", 1},       {"DC1D", 1}};
  const std::string type = to_upper(block.get_parameter("TYPE"));
  for (const Family &family : families) {
    unsigned node_count = 0;
    if (type.starts_with(family.prefix))
      std::from_chars(type.data() + family.prefix.size(), type.data() + type.size(), node_count);
    if (node_count > 0)
      return {{family.dimension, node_count}, family.is_shell};
  }
  for (const char *prefix :
       {"MASS", "ROTARYI", "HEATCAP", "SPRING", "DASHPOT", "CONN", "DCOUP", "GAP", "B2", "B3"})
    if (type.starts_with(prefix))
      return {};
  block.scanner.fail("element type '", to_printable(type), "' is not supported. Mesh with C3D8 or CPS4.");
}

class ModelReader {
public:
  explicit ModelReader(const std::vector<Scope> &scopes) : scopes_(scopes) {
    for (const Scope &scope : scopes)
      symbols_[to_upper(scope.instance_name)];
  }

  Model read_model() && {
    // Each keyword refers only to those before it here, but the file may list them in any order.
    read_keyword_blocks(Keyword::node, &ModelReader::read_nodes);
    read_keyword_blocks(Keyword::element, &ModelReader::read_elements);
    dimension_ = get_cell_dimension(model_.mesh);
    read_keyword_blocks(Keyword::element_set, &ModelReader::read_element_set);
    read_keyword_blocks(Keyword::solid_section, &ModelReader::read_section);
    read_keyword_blocks(Keyword::shell_section, &ModelReader::read_section);
    read_keyword_blocks(Keyword::surface, &ModelReader::read_surface);
    return std::move(model_);
  }

private:
  /// The symbols that a scope defines. Names are in upper case, and map to indices into the Model.
  struct SymbolTable {
    Numbering nodes{"node"}, elements{"element"};
    std::map<std::string, unsigned> sets, surfaces;
  };

  /// A number or a name, and the scope that it refers to.
  struct Reference {
    const SymbolTable &symbols;
    std::string name;
  };

  void read_keyword_blocks(Keyword keyword, void (ModelReader::*read_block)(const Block &)) {
    for (const Scope &scope : scopes_) {
      scope_ = &scope;
      local_symbols_ = &symbols_.at(to_upper(scope.instance_name));
      for (const Block *block : scope.blocks)
        if (block->keyword == keyword)
          (this->*read_block)(*block);
    }
  }

  /// Resolves "name", "instance.name" or "assembly.instance.name". The instance may be omitted if it is the
  /// only one that has elements.
  Reference resolve_reference(std::string_view field, const SymbolTable &symbols) const {
    const std::string name = to_upper(parse_name(field));
    if (symbols.sets.contains(name))
      return {symbols, name};
    for (std::size_t start = 0, dot = name.find('.'); dot != std::string::npos;
         start = dot + 1, dot = name.find('.', start))
      if (const auto instance = symbols_.find(name.substr(start, dot - start)); instance != symbols_.end())
        return {instance->second, name.substr(dot + 1)};
    const bool has_implicit_instance = scopes_.size() == 2 && !has_top_level_elements_;
    return {has_implicit_instance ? symbols_.at(to_upper(scopes_[0].instance_name)) : symbols, name};
  }

  /// Returns the indices of the elements that a number or a set name refers to.
  std::vector<unsigned> find_elements(const Reference &reference, const TextScanner &scanner) const {
    if (const auto set = reference.symbols.sets.find(reference.name); set != reference.symbols.sets.end())
      return model_.sets[set->second].element_indices;
    const auto number = try_parse_number<unsigned>(reference.name);
    if (!number)
      scanner.fail("element set '", to_printable(reference.name), "' is not defined.");
    return {reference.symbols.elements.get_index(*number, scanner)};
  }

  unsigned find_node(std::string_view field, const TextScanner &scanner) const {
    if (const auto number = try_parse_number<unsigned>(field))
      return local_symbols_->nodes.get_index(*number, scanner);
    const Reference reference = resolve_reference(field, *local_symbols_);
    return reference.symbols.nodes.get_index(scanner.parse_number<unsigned>(reference.name), scanner);
  }

  /// Returns the index of a set or a surface of the current scope, which is created if it is new.
  template <typename Item>
  unsigned find_or_add_symbol(const std::string &name, std::map<std::string, unsigned> &indices,
                              std::vector<Item> &items) const {
    const auto [entry, is_new] = indices.emplace(to_upper(name), items.size());
    if (is_new)
      items.push_back({name, scope_->instance_name});
    return entry->second;
  }

  void read_nodes(const Block &block) {
    block.scanner.require(to_upper(block.find_parameter("SYSTEM").value_or("R")).starts_with('R'),
                          "cylindrical and spherical coordinates are not supported. Write Cartesian ones.");
    for (DataLines data(block); data.read_next();) {
      local_symbols_->nodes.add_number(data.scanner.parse_number<unsigned>(data.fields[0]),
                                       model_.mesh.points.size(), data.scanner);
      data.scanner.require(data.fields.size() <= 7,
                           "a node has at most a number, three coordinates and a normal.");
      model_.mesh.points.push_back(
          scope_->transform.transform_point({data.get_real(1), data.get_real(2), data.get_real(3)}));
    }
  }

  void read_elements(const Block &block) {
    const auto [shape, is_shell] = parse_element_type(block);
    has_top_level_elements_ = scope_->instance_name.empty();
    ElementProperties properties{is_shell};
    if (const std::string name = block.find_parameter("ELSET").value_or(""); !name.empty())
      properties.set_index = find_or_add_symbol(name, local_symbols_->sets, model_.sets);
    for (DataLines data(block); data.read_next();) {
      const unsigned index = model_.mesh.elements.size();
      local_symbols_->elements.add_number(data.scanner.parse_number<unsigned>(data.fields[0]), index,
                                          data.scanner);
      if (properties.set_index)
        model_.sets[*properties.set_index].element_indices.push_back(index);
      model_.properties.push_back(properties);
      std::vector<unsigned> &vertices = model_.mesh.elements.emplace_back(Element{shape}).vertices;
      if (shape.dimension == 0)
        continue;
      data.fields.erase(data.fields.begin());
      do {
        for (const std::string_view field : data.fields)
          vertices.push_back(find_node(field, data.scanner));
      } while (vertices.size() < shape.n_nodes && data.read_next());
      data.scanner.require(vertices.size() == shape.n_nodes, "expected an element number and ", shape.n_nodes,
                           " nodes. Is the file truncated?");
    }
  }

  void read_element_set(const Block &block) {
    const SymbolTable *symbols = local_symbols_;
    if (const auto name = block.find_parameter("INSTANCE")) {
      const auto instance = symbols_.find(to_upper(*name));
      block.scanner.require(instance != symbols_.end(), "instance '", to_printable(*name),
                            "' is not defined.");
      symbols = &instance->second;
    }
    const bool is_range = block.find_parameter("GENERATE").has_value();
    std::vector<unsigned> indices;
    const auto append_indices = [&](const std::vector<unsigned> &new_indices) {
      indices.insert(indices.end(), new_indices.begin(), new_indices.end());
    };
    for (DataLines data(block); data.read_next();)
      if (is_range) {
        append_indices(read_range(data, *symbols));
      } else {
        for (const std::string_view field : data.fields)
          if (!field.empty())
            append_indices(find_elements(resolve_reference(field, *symbols), data.scanner));
      }

    ElementSet &set =
        model_.sets[find_or_add_symbol(block.get_parameter("ELSET"), local_symbols_->sets, model_.sets)];
    set.is_auxiliary = set.is_auxiliary || block.find_parameter("INTERNAL");
    append_indices(set.element_indices);
    std::ranges::sort(indices);
    set.element_indices.assign(indices.begin(), std::ranges::unique(indices).begin());
  }

  std::vector<unsigned> read_range(const DataLines &data, const SymbolTable &symbols) const {
    constexpr const char *message =
        "expected the first element number, a last one that is not smaller, and an optional step.";
    data.scanner.require(data.fields.size() == 2 || data.fields.size() == 3, message);
    const Reference start = resolve_reference(data.fields[0], symbols);
    const auto first = data.scanner.parse_number<unsigned>(start.name);
    const auto last = data.scanner.parse_number<unsigned>(resolve_reference(data.fields[1], symbols).name);
    const unsigned step = data.fields.size() == 3 ? data.scanner.parse_number<unsigned>(data.fields[2]) : 1;
    data.scanner.require(first <= last, message);
    return start.symbols.elements.find_range(first, last, std::max(step, 1U));
  }

  void read_section(const Block &block) {
    const std::string name = block.find_parameter("MATERIAL").value_or("");
    if (name.empty())
      return;
    const auto [material, is_new] = materials_.emplace(to_upper(name), materials_.size());
    if (is_new)
      model_.material_names.push_back(name);
    // The quotes preserve the blanks in a name that is already parsed.
    const Reference set = resolve_reference('"' + block.get_parameter("ELSET") + '"', *local_symbols_);
    for (const unsigned index : find_elements(set, block.scanner))
      if (model_.mesh.elements[index].shape.dimension == dimension_) {
        model_.properties[index].material_index = material->second;
        model_.properties[index].has_solid_section = block.keyword == Keyword::solid_section;
      }
  }

  void read_surface(const Block &block) {
    const bool is_element_based =
        std::string_view("ELEMENT").starts_with(to_upper(block.find_parameter("TYPE").value_or("")));
    if (!is_element_based || block.find_parameter("COMBINE") || block.find_parameter("CROP"))
      return;
    Surface &surface = model_.surfaces[find_or_add_symbol(block.get_parameter("NAME"),
                                                          local_symbols_->surfaces, model_.surfaces)];
    for (DataLines data(block); data.read_next();) {
      const Reference reference = resolve_reference(data.fields[0], *local_symbols_);
      const std::string label = data.fields.size() > 1 ? to_upper(parse_name(data.fields[1])) : "";
      if (const auto set = reference.symbols.sets.find(reference.name);
          set != reference.symbols.sets.end() && !label.empty())
        model_.sets[set->second].is_auxiliary = true;
      for (const unsigned index : find_elements(reference, data.scanner))
        for (Element &face : select_faces(index, label, data.scanner))
          surface.faces.push_back(std::move(face));
    }
  }

  /// Returns the faces of the mesh that a face label selects on an element. Without a label these are all
  /// faces of a cell, of which only the free ones get an id.
  std::vector<Element> select_faces(unsigned index, const std::string &label,
                                    const TextScanner &scanner) const {
    const Element &element = model_.mesh.elements[index];
    const bool selects_side = label.empty() || label == "SPOS" || label == "SNEG";
    if (element.shape.dimension + 1 == dimension_ && selects_side)
      return {element};
    if (element.shape.dimension != dimension_ || dimension_ < 2 || !element.shape.is_hypercube() ||
        label == "INTERIOR" || (model_.properties[index].is_shell && selects_side))
      return {};
    std::vector<Element> faces = get_faces(element);
    if (label.empty() || (label == "EDGE" && dimension_ == 2))
      return faces;
    const bool has_number = label[0] == 'S' || (label[0] == 'E' && dimension_ == 2);
    const unsigned number =
        has_number ? try_parse_number<unsigned>(std::string_view(label).substr(1)).value_or(0) : 0;
    scanner.require(number >= 1 && number <= faces.size(), "the element has no face '", to_printable(label),
                    "'. Use S1 to S", faces.size(), ".");
    return {faces[number - 1]};
  }

  const std::vector<Scope> &scopes_;
  /// By instance name in upper case.
  std::map<std::string, SymbolTable> symbols_;
  std::map<std::string, unsigned> materials_;
  const Scope *scope_ = nullptr;
  SymbolTable *local_symbols_ = nullptr;
  bool has_top_level_elements_ = false;
  unsigned dimension_ = 0;
  Model model_;
};

} // namespace
} // namespace abaqus

MeshData read_abaqus(TextScanner scanner) {
  const std::vector<abaqus::Block> blocks = abaqus::read_blocks(scanner);
  const std::vector<abaqus::Scope> scopes = abaqus::make_scopes(blocks);
  return abaqus::make_mesh_data(abaqus::ModelReader(scopes).read_model());
}

} // namespace quadrille::detail::mesh
