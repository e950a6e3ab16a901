// Gmsh files, versions 2 and 4.1.
#include "numbering.h"
#include "readers.h"

#include <cstdlib>
#include <map>
#include <set>

namespace quadrille::detail::mesh {
namespace {

class GmshReader {
public:
  explicit GmshReader(TextScanner scanner) : scanner_(scanner) {}

  MeshData read_mesh() && {
    while (!scanner_.is_at_end()) {
      const std::string name(scanner_.read_token());
      scanner_.require(name[0] == '$', "expected a Gmsh section such as $MeshFormat and found '",
                       to_printable(name), "'.");
      scanner_.require(
          name != "$NOD" && name != "$PartitionedEntities",
          "partitioned files and version 1 are not supported. Save the whole mesh as version 4.1.");
      read_section(name);
    }
    require(section_names_.contains("$Elements"), "there is no $Elements section. Is the file truncated?");
    for (const auto &[name, keys] : physical_names_) {
      std::vector<unsigned> &indices = mesh_.groups.emplace_back(Group{name}).element_indices;
      for (const Key &key : keys)
        indices.insert(indices.end(), physical_groups_[key].begin(), physical_groups_[key].end());
    }
    return std::move(mesh_);
  }

private:
  /// The dimension and the number of an entity or a physical group.
  using Key = std::pair<unsigned, unsigned>;

  struct BlockHeader {
    Key entity;
    /// The element type, or whether nodes are parametric.
    unsigned type = 0;
    std::size_t entry_count = 0;
  };

  void read_section(const std::string &name) {
    const std::string end_marker = "$End" + name.substr(1);
    if (name != "$MeshFormat" && name != "$PhysicalNames" && name != "$Nodes" && name != "$Elements" &&
        (name != "$Entities" || !has_blocks_)) {
      while (scanner_.read_token() != end_marker) {
      }
      return;
    }
    scanner_.require(section_names_.insert(name).second, name, " occurs twice.");
    scanner_.require(section_names_.contains("$MeshFormat"), "$MeshFormat must come first.");
    if (name == "$MeshFormat")
      read_format();
    else if (name == "$PhysicalNames")
      read_physical_names();
    else if (name == "$Entities")
      read_entities();
    else if (name == "$Nodes")
      read_blocks([&](const BlockHeader &header) { read_nodes(header); });
    else
      read_blocks([&](const BlockHeader &header) { read_elements(header); });
    scanner_.expect_keyword(end_marker);
  }

  void read_format() {
    const auto version = scanner_.read_number<double>();
    has_blocks_ = version == 4.1;
    scanner_.require(has_blocks_ || std::floor(version) == 2, "Gmsh format ", version,
                     " is not supported. Save as version 4.1 or 2.2.");
    scanner_.require(scanner_.read_number<int>() == 0,
                     "binary Gmsh files are not supported. Save as ASCII (Mesh.Binary = 0).");
    scanner_.read_token();
  }

  /// Reads the number of an entity or a physical group. Its sign is an orientation.
  unsigned read_tag() { return std::llabs(scanner_.read_number<int>()); }

  std::vector<unsigned> read_tag_list() {
    std::vector<unsigned> tags(scanner_.read_count());
    for (unsigned &tag : tags)
      tag = read_tag();
    return tags;
  }

  Key read_key() {
    const auto dimension = scanner_.read_number<unsigned>();
    scanner_.require(dimension <= 3, "expected a dimension from 0 to 3 and found ", dimension, ".");
    return {dimension, read_tag()};
  }

  void read_physical_names() {
    for (std::size_t count = scanner_.read_count(); count > 0; --count) {
      const Key key = read_key();
      std::string_view name = trim_whitespace(scanner_.read_line());
      if (name.size() >= 2 && name.starts_with('"') && name.ends_with('"'))
        name = name.substr(1, name.size() - 2);
      if (!name.empty())
        physical_names_[std::string(name)].insert(key);
    }
  }

  void read_entities() {
    scanner_.require(!section_names_.contains("$Elements"), "$Entities must precede $Elements.");
    const std::size_t counts[] = {scanner_.read_count(), scanner_.read_count(), scanner_.read_count(),
                                  scanner_.read_count()};
    for (unsigned dimension = 0; dimension < 4; ++dimension)
      for (std::size_t i = 0; i < counts[dimension]; ++i) {
        const Key entity{dimension, read_tag()};
        for (int bound = 0; bound < (dimension == 0 ? 3 : 6); ++bound)
          scanner_.read_token();
        entity_groups_[entity] = read_tag_list();
        if (dimension > 0)
          read_tag_list();
      }
  }

  /// Calls read_block for each block of a section. Version 2 has one block, whose header is only a count.
  template <typename BlockReader>
  void read_blocks(const BlockReader &read_block) {
    if (!has_blocks_)
      return read_block({{}, 0, scanner_.read_count()});
    const std::size_t block_count = scanner_.read_count(), declared_count = scanner_.read_count();
    scanner_.read_number<std::size_t>(); // The range of the node or element numbers.
    scanner_.read_number<std::size_t>();
    std::size_t entry_count = 0;
    for (std::size_t block = 0; block < block_count; ++block) {
      const BlockHeader header{read_key(), scanner_.read_number<unsigned>(), scanner_.read_count()};
      read_block(header);
      entry_count += header.entry_count;
    }
    scanner_.require(entry_count == declared_count, "the section declares ", declared_count,
                     " entries and has ", entry_count, ".");
  }

  void read_nodes(const BlockHeader &header) {
    scanner_.require(header.type == 0,
                     "parametric nodes are not supported. Save with Mesh.SaveParametric = 0.");
    for (std::size_t i = 0; has_blocks_ && i < header.entry_count; ++i)
      nodes_.add_number(scanner_.read_number<unsigned>(), mesh_.points.size() + i, scanner_);
    for (std::size_t i = 0; i < header.entry_count; ++i) {
      if (!has_blocks_)
        nodes_.add_number(scanner_.read_number<unsigned>(), mesh_.points.size(), scanner_);
      for (double &coordinate : mesh_.points.emplace_back())
        coordinate = scanner_.read_number<double>();
    }
  }

  void read_elements(const BlockHeader &header) {
    static constexpr Shape shapes[] = {{1, 2}, {2, 3}, {2, 4},  {3, 4},  {3, 8},  {3, 6},  {3, 5},
                                       {1, 3}, {2, 6}, {2, 9},  {3, 10}, {3, 27}, {3, 18}, {3, 14},
                                       {0, 1}, {2, 8}, {3, 20}, {3, 15}, {3, 13}};
    unsigned type = header.type;
    scanner_.require(!section_names_.contains("$Entities") || entity_groups_.contains(header.entity),
                     "entity ", header.entity.second, " of dimension ", header.entity.first,
                     " is not defined.");
    std::vector<unsigned> group_numbers = entity_groups_[header.entity];
    for (std::size_t i = 0; i < header.entry_count; ++i) {
      scanner_.read_number<std::size_t>();
      if (!has_blocks_) {
        type = scanner_.read_number<unsigned>();
        group_numbers = read_tag_list();
        group_numbers.resize(1); // The other tags are the entity and the partitions.
      }
      scanner_.require(type >= 1 && type <= std::size(shapes), "Gmsh element type ", type,
                       " is not supported. Mesh with first-order quadrilaterals or hexahedra.");
      Element element{shapes[type - 1], {}, {group_numbers.empty() ? 0 : group_numbers[0]}};
      for (unsigned v = 0; v < element.shape.n_nodes; ++v)
        element.vertices.push_back(nodes_.get_index(scanner_.read_number<unsigned>(), scanner_));
      const unsigned dimension = element.shape.dimension, index = add_element(std::move(element));
      for (const unsigned number : group_numbers)
        physical_groups_[{dimension, number}].push_back(index);
    }
  }

  /// Returns the index of the element. Version 2 repeats an element for each further physical group, in
  /// reverse vertex order if the group's orientation is reversed.
  unsigned add_element(Element element) {
    if (!has_blocks_) {
      std::vector<unsigned> vertices = element.vertices;
      std::ranges::sort(vertices);
      const auto [entry, is_new] = elements_by_vertices_.emplace(std::move(vertices), mesh_.elements.size());
      if (!is_new && mesh_.elements[entry->second].shape == element.shape)
        return entry->second;
    }
    mesh_.elements.push_back(std::move(element));
    return mesh_.elements.size() - 1;
  }

  TextScanner scanner_;
  bool has_blocks_ = false;
  std::set<std::string> section_names_;
  Numbering nodes_{"node"};
  std::map<std::string, std::set<Key>> physical_names_;
  /// The numbers of the physical groups of each entity.
  std::map<Key, std::vector<unsigned>> entity_groups_;
  /// The element indices of each physical group.
  std::map<Key, std::vector<unsigned>> physical_groups_;
  std::map<std::vector<unsigned>, unsigned> elements_by_vertices_;
  MeshData mesh_;
};

} // namespace

MeshData read_gmsh(TextScanner scanner) { return GmshReader(scanner).read_mesh(); }

} // namespace quadrille::detail::mesh
