#include "abaqus_assembly.h"

#include <map>
#include <numbers>
#include <numeric>
#include <set>
#include <span>

namespace quadrille::detail::mesh::abaqus {
namespace {

Transform read_transform(const Block &instance) {
  Transform transform;
  DataLines data(instance);
  bool has_line = data.read_next();
  if (has_line && data.fields.size() <= 3) {
    transform.translation = {data.get_real(0), data.get_real(1), data.get_real(2)};
    has_line = data.read_next();
  }
  if (!has_line)
    return transform;
  data.scanner.require(data.fields.size() == 7,
                       "a rotation needs two points on its axis and an angle: 7 fields.");
  transform.angle_in_radians = data.get_real(6) * std::numbers::pi / 180;
  Coordinates &axis = transform.axis_direction;
  for (unsigned d = 0; d < 3; ++d) {
    transform.axis_origin[d] = data.get_real(d);
    axis[d] = data.get_real(3 + d) - data.get_real(d);
  }
  const double length = std::hypot(axis[0], axis[1], axis[2]);
  data.scanner.require(length > 0 || transform.angle_in_radians == 0,
                       "the two points on the rotation axis are equal.");
  for (double &component : axis)
    component /= length;
  data.scanner.require(!data.read_next(),
                       "an instance has at most two data lines: a translation and a rotation.");
  return transform;
}

/// Removes the blocks up to the keyword `end` from the front of `blocks`, and appends the mesh blocks among
/// them to `body`.
void read_body(std::span<const Block> &blocks, const Block &start, Keyword end, const char *end_name,
               std::vector<const Block *> &body) {
  for (; !blocks.empty() && blocks[0].keyword >= Keyword::node; blocks = blocks.subspan(1))
    body.push_back(blocks.data());
  start.scanner.require(!blocks.empty() && blocks[0].keyword == end, "this keyword has no ", end_name,
                        ". Is the file truncated?");
  blocks = blocks.subspan(1);
}

} // namespace

Coordinates Transform::transform_point(Coordinates point) const {
  for (unsigned d = 0; d < 3; ++d)
    point[d] += translation[d];
  if (angle_in_radians == 0)
    return point;
  // Rodrigues' rotation formula.
  const Coordinates &k = axis_direction,
                    r = {point[0] - axis_origin[0], point[1] - axis_origin[1], point[2] - axis_origin[2]};
  const double cosine = std::cos(angle_in_radians), sine = std::sin(angle_in_radians);
  const double projection = std::inner_product(k.begin(), k.end(), r.begin(), 0.0);
  for (unsigned d = 0; d < 3; ++d) {
    const unsigned i = (d + 1) % 3, j = (d + 2) % 3;
    point[d] = axis_origin[d] + cosine * r[d] + sine * (k[i] * r[j] - k[j] * r[i]) +
               (1 - cosine) * projection * k[d];
  }
  return point;
}

std::vector<Scope> make_scopes(const std::vector<Block> &blocks) {
  std::map<std::string, Scope> parts;
  std::set<std::string> instance_names;
  std::vector<Scope> scopes;
  Scope top_level;
  const Block *open_assembly = nullptr;
  for (std::span remaining = blocks; !remaining.empty();) {
    const Block &block = remaining[0];
    remaining = remaining.subspan(1);
    if (block.keyword == Keyword::part) {
      const std::string name = block.find_parameter("NAME").value_or("Part");
      const auto [part, is_new] = parts.emplace(to_upper(name), Scope{name, {}, {}});
      block.scanner.require(is_new, "part '", to_printable(name), "' is defined twice.");
      read_body(remaining, block, Keyword::end_part, "*END PART", part->second.blocks);
    } else if (block.keyword == Keyword::instance) {
      const std::string name = block.get_parameter("NAME"), part_name = block.get_parameter("PART");
      const auto part = parts.find(to_upper(part_name));
      block.scanner.require(part != parts.end(), "part '", to_printable(part_name), "' is not defined.");
      block.scanner.require(instance_names.insert(to_upper(name)).second, "instance '", to_printable(name),
                            "' is defined twice.");
      scopes.push_back({name, read_transform(block), part->second.blocks});
      read_body(remaining, block, Keyword::end_instance, "*END INSTANCE", scopes.back().blocks);
    } else if (block.keyword == (open_assembly != nullptr ? Keyword::end_assembly : Keyword::assembly)) {
      open_assembly = open_assembly != nullptr ? nullptr : &block;
    } else {
      block.scanner.require(
          block.keyword >= Keyword::node,
          "this keyword does not match the preceding *PART, *ASSEMBLY and *INSTANCE keywords.");
      top_level.blocks.push_back(&block);
    }
  }
  if (open_assembly != nullptr)
    open_assembly->scanner.fail("this keyword has no *END ASSEMBLY. Is the file truncated?");
  if (scopes.empty() && !parts.empty()) {
    require(parts.size() == 1, "there are ", parts.size(), " parts and no *INSTANCE. Is the file truncated?");
    scopes.push_back(parts.begin()->second);
  }
  scopes.push_back(top_level);
  return scopes;
}

} // namespace quadrille::detail::mesh::abaqus
