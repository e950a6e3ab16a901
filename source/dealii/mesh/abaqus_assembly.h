// The parts, instances and assembly of Abaqus input.
#pragma once

#include "abaqus_syntax.h"
#include "mesh_data.h"

namespace quadrille::detail::mesh::abaqus {

/// The rigid-body motion of an instance: a translation, then a rotation.
struct Transform {
  Coordinates translation{}, axis_origin{}, axis_direction{};
  double angle_in_radians = 0;

  Coordinates transform_point(Coordinates point) const;
};

/// A namespace for node numbers, element numbers, sets and surfaces.
struct Scope {
  /// Empty for the top level, which includes the assembly.
  std::string instance_name;
  Transform transform;
  /// For an instance, the blocks of its part and then its own.
  std::vector<const Block *> blocks;
};

/// Returns a scope for each instance, and then the top-level scope. The only part of a file without an
/// assembly counts as an instance. Throws if the keywords are not nested correctly.
std::vector<Scope> make_scopes(const std::vector<Block> &blocks);

} // namespace quadrille::detail::mesh::abaqus
