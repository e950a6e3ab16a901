// Computes the local matrices of faces column by column, by applying the face kernel to unit vectors.
#pragma once

#include <quadrille/matrix_free/execution/face_operator.h>

#include <cstdint>
#include <vector>

namespace quadrille::detail {

/// Colors the slots so that no face and no parent slot is reached from two slots of one color. The color of
/// an inside slot is the subface that it occupies on the outside, or 0. All outside slots have the last
/// color.
struct SlotColoring {
  explicit SlotColoring(const FaceSet &faces);

  /// The slots that the cells at a face fill. `outside` is -1 on the boundary.
  struct FaceSlots {
    int inside, outside, inside_color;
  };
  int outside_color;
  std::vector<FaceSlots> face_slots;
  /// -1 for the slots that no cell fills.
  std::vector<std::int8_t> slot_colors;
};

/// Whether `color` has its bit set in `color_mask`. The color -1 is in no mask.
QUADRILLE_FUNCTION bool is_color_selected(int color, int color_mask) {
  return color >= 0 && (color_mask >> color & 1) != 0;
}

/// Applies the term to traces that are the unit vector `entry` in each slot whose color is in `color_mask`,
/// and leaves the result in the traces. `entry` is less than n_pass_values(), and is set in every pass.
template <typename Number>
void apply_to_unit_vectors(FaceOperator<Number> &face_operator, const DeviceArray<std::int8_t> &slot_colors,
                           int color_mask, int entry);

/// Calls function(entry in the slot, offset in TraceTables::get_dofs(), weight) for each nonzero weight
/// of a cell node in the trace of `component` in `slot`.
template <typename Function>
void for_each_trace_weight(const FaceSet &faces, int n_parts, int slot, int component,
                           const Function &function) {
  const CellSpace &space = *faces.get_space();
  const TraceTables &tables = faces.get_trace_tables();
  const int nodes_1d = space.get_element().degree + 1, n_face_nodes = power(nodes_1d, space.get_dim() - 1);
  for (int part = 0; part < n_parts; ++part)
    for (int depth = 0; depth < nodes_1d; ++depth)
      if (const double weight = tables.host_weights[(component * 2 + part) * nodes_1d + depth]; weight != 0)
        for (int node = 0; node < n_face_nodes; ++node)
          function((component * n_face_nodes + node) * n_parts + part,
                   tables.slot_sides[slot].get_dof_offset(space.get_dim(), nodes_1d, space.n_components(),
                                                          component, node, depth),
                   weight);
}

} // namespace quadrille::detail
