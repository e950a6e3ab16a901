// Says which trace belongs to which side of which cell.
#pragma once

#include <quadrille/matrix_free/element/face_side.h>
#include <quadrille/matrix_free/space/cell_space.h>

namespace quadrille {

/// The cells of other ranks that share a face with one of this rank.
struct GhostCells {
  std::vector<int> owners;
  /// For each owned cell and then each of these, a number that all ranks agree on. Empty without any.
  std::vector<std::int64_t> keys;
};

/// A buffer of traces has a slot for each side of each face, padded to whole blocks. After those it has one
/// for each coarse side of hanging faces: a parent, whose halves or quarters are its children's slots.
/// Both ranks at a face compute on it, so traces travel one way only.
struct TraceTables {
  /// Collective.
  TraceTables(const CellSpace &space, int n_sides, const std::vector<FaceSide> &of_faces,
              const GhostCells &ghosts);

  int n_slots() const { return static_cast<int>(slots.size()); }
  /// The indices of the listed cells, by cell, component and node, as GhostedVectorView takes them.
  std::vector<int> expand_indices() const;
  /// The slot of a part of a parent, or -1 where no cell of this rank touches it.
  int child(int parent, int part) const {
    return children_of_parents[(parent - first_parent) * n_parts + part];
  }
  std::size_t bytes() const;

  int nodes_per_component, n_parts, first_parent = 0;
  /// The side in each slot. Its cell is one of those listed, or a ghost from n_listed on; or -1 for padding
  /// and for a child, which no cell fills.
  std::vector<FaceSide> slots;
  std::vector<int> children_of_parents;
  int n_listed = 0;

  /// For each face of each listed cell: 8 times its slot plus its orientation, or -1.
  DeviceArray<int> sides;
  /// The first index of each component of each listed cell if the others follow it, or else all indices.
  DeviceArray<int> firsts, indices;
  DeviceArray<int> children;
  /// Slots that other ranks fill, by rising rank and slot there.
  struct Source {
    int rank, slot_there, slot;
  };
  std::vector<Source> sources;
  DeviceArray<int> received;

  /// By component, part of a trace and depth: a node's share. Then the same times the shares of the first
  /// part, and times those of the second.
  MixedPrecisionArray weights{"weights of traces"};
  /// Whether the values are those of the nodes on the face.
  bool nodes_on_faces = false;
  /// [half][node of a child][node of the parent]
  MixedPrecisionArray halves{"halves of a face"};
};

} // namespace quadrille
