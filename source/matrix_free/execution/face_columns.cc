#include "face_columns.h"

#include <quadrille/base/kokkos.h>

namespace quadrille::detail {

SlotColoring::SlotColoring(const FaceSet &faces)
    : outside_color(faces.get_trace_tables().n_subfaces),
      slot_colors(faces.get_trace_tables().n_slots(), -1) {
  const TraceTables &tables = faces.get_trace_tables();
  face_slots.resize(faces.n_faces());
  for (int face = 0; face < faces.n_faces(); ++face)
    face_slots[face] = {face * faces.n_sides(), faces.n_sides() == 2 ? 2 * face + 1 : -1, 0};
  for (int parent_slot = tables.first_parent_slot; parent_slot < tables.n_slots(); ++parent_slot)
    for (int subface = 0; subface < tables.n_subfaces; ++subface)
      if (const int child_slot = tables.get_child_slot(parent_slot, subface); child_slot >= 0)
        face_slots[child_slot / 2] = {child_slot - 1, parent_slot, subface};
  for (const FaceSlots &slots : face_slots) {
    slot_colors[slots.inside] = static_cast<std::int8_t>(slots.inside_color);
    if (slots.outside >= 0)
      slot_colors[slots.outside] = static_cast<std::int8_t>(outside_color);
  }
}

template <typename Number>
void apply_to_unit_vectors(FaceOperator<Number> &face_operator, const DeviceArray<std::int8_t> &slot_colors,
                           int color_mask, int entry) {
  Traces<Number> &traces = face_operator.get_traces();
  const int n_pass_values = face_operator.n_pass_values(), n_passes = traces.n_slot_values() / n_pass_values;
  const std::int8_t *colors = slot_colors.data();
  Number *values = traces.get_values().data();
  traces.get_values().set_zero();
  for_each_index(
      "quadrille: set unit traces", static_cast<std::int64_t>(slot_colors.size()) * n_passes,
      KOKKOS_LAMBDA(std::int64_t i) {
        if (is_color_selected(colors[i / n_passes], color_mask))
          values[i * n_pass_values + entry] = 1;
      });
  traces.interpolate_to_subfaces();
  face_operator.apply_to_traces();
}

template void apply_to_unit_vectors(FaceOperator<float> &, const DeviceArray<std::int8_t> &, int, int);
template void apply_to_unit_vectors(FaceOperator<double> &, const DeviceArray<std::int8_t> &, int, int);

} // namespace quadrille::detail
