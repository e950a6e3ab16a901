#include "face_assembly.h"

#include "../execution/face_columns.h"

#include <quadrille/sparse/pattern.h>

#include <algorithm>

namespace quadrille::detail {
namespace {

/// Returns the global DoF indices of TraceTables::cells and then of the ghost cells, for interior faces.
/// Collective.
std::vector<GlobalIndex> gather_global_dof_indices(const FaceSet &faces) {
  const Layout &layout = *faces.get_space()->layout();
  const Communicator &communicator = layout.get_communicator();
  const TraceTables &tables = faces.get_trace_tables();
  const std::size_t dofs_per_cell = faces.get_space()->get_element().n_slots();
  std::vector<GlobalIndex> dofs;
  communicator.collectively([&] {
    for (const int dof : tables.get_dofs(*faces.get_space()))
      dofs.push_back(layout.get_first_owned() + dof);
    dofs.resize((tables.cells.size() + faces.get_face_list().ghosts.owners.size()) * dofs_per_cell);
  });

  std::vector<std::vector<int>> requests(communicator.size());
  for (const TraceTables::RemoteSlot &remote : tables.remote_slots)
    requests[remote.rank].push_back(remote.source_slot);
  std::vector<std::vector<GlobalIndex>> responses;
  for (const std::vector<int> &slots : communicator.all_to_all(requests)) {
    responses.emplace_back();
    for (const int slot : slots)
      std::copy_n(&dofs[tables.slot_sides[slot].cell * dofs_per_cell], dofs_per_cell,
                  std::back_inserter(responses.back()));
  }
  responses = communicator.all_to_all(responses);
  std::vector<std::size_t> n_unpacked(communicator.size());
  for (const TraceTables::RemoteSlot &remote : tables.remote_slots)
    std::copy_n(&responses[remote.rank][n_unpacked[remote.rank]++ * dofs_per_cell], dofs_per_cell,
                &dofs[tables.slot_sides[remote.slot].cell * dofs_per_cell]);
  return dofs;
}

/// A thread takes the result at one node of one component's trace. It adds that to the rows of the cell nodes
/// behind this node, in the columns of the cell nodes behind the unit vector's.
template <typename Number>
struct AddFaceColumn {
  MatrixTarget<Number> target;
  const FaceSide *slot_sides;
  const int *column_slots; ///< For each slot, the slot whose unit vector has reached it, or -1.
  const int *entry_indices;
  const GlobalIndex *global_dof_indices; ///< Replaces `entry_indices` unless null.
  const Number *weights, *traces;
  int dim, nodes_1d, n_face_nodes, n_components, n_coupled_components, n_parts, entry = 0;

  QUADRILLE_FUNCTION void operator()(std::int64_t thread) const {
    const int node = static_cast<int>(thread % n_face_nodes),
              component = static_cast<int>(thread / n_face_nodes % n_components);
    const int slot = static_cast<int>(thread / n_face_nodes / n_components);
    if (column_slots[slot] < 0)
      return;
    const int column_component =
        component / n_coupled_components * n_coupled_components + entry / (n_parts * n_face_nodes);
    for (int i = 0; i < nodes_1d; ++i) {
      Number value = 0;
      for (int part = 0; part < n_parts; ++part)
        value += weights[(component * 2 + part) * nodes_1d + i] * traces[thread * n_parts + part];
      for (int j = 0; j < nodes_1d && value != 0; ++j) {
        const Number weight = weights[(column_component * 2 + entry % n_parts) * nodes_1d + j];
        const std::int64_t row =
            slot_sides[slot].get_dof_offset(dim, nodes_1d, n_components, component, node, i);
        const std::int64_t column = slot_sides[column_slots[slot]].get_dof_offset(
            dim, nodes_1d, n_components, column_component, entry / n_parts % n_face_nodes, j);
        if (weight != 0 && global_dof_indices != nullptr)
          add(target.matrix, global_dof_indices[row], global_dof_indices[column], weight * value);
        else if (weight != 0 && entry_indices[row] != zero_index && entry_indices[column] != zero_index)
          target.add_indirectly(entry_indices[row], entry_indices[column], weight * value);
      }
    }
  }
};

} // namespace

void append_face_couplings(const FaceTerm &term, Coordinates &coordinates) {
  const FaceSet &faces = *term.faces;
  if (faces.n_sides() == 1)
    return;
  const CellSpace &space = *faces.get_space();
  const TraceTables &tables = faces.get_trace_tables();
  const std::vector<GlobalIndex> global_dof_indices = gather_global_dof_indices(faces);
  space.get_communicator().collectively([&] {
    const int n_parts = n_trace_parts(term.physics.has_gradients());
    const int n_coupled_components = term.physics.n_components;
    // The sorted DoFs that contribute to the trace of one pass in `slot`.
    const auto get_trace_dofs = [&](int slot, int first_component) {
      std::vector<GlobalIndex> dofs;
      for (int component = first_component; component < first_component + n_coupled_components; ++component)
        for_each_trace_weight(faces, n_parts, slot, component,
                              [&](int /*entry*/, std::int64_t offset, double /*weight*/) {
                                dofs.push_back(global_dof_indices[offset]);
                              });
      std::ranges::sort(dofs);
      dofs.erase(std::unique(dofs.begin(), dofs.end()), dofs.end());
      return dofs;
    };
    const SlotColoring coloring(faces);
    std::int64_t n_blocks = 0;
    for (const SlotColoring::FaceSlots &slots : coloring.face_slots)
      for (const int slot : {slots.inside, slots.outside})
        n_blocks += tables.is_owned(slot) ? space.n_components() / n_coupled_components : 0;
    const auto block_size = static_cast<std::int64_t>(n_blocks > 0 ? get_trace_dofs(0, 0).size() : 0);
    const std::int64_t n_entries =
        n_blocks * block_size * block_size + static_cast<std::int64_t>(coordinates.size());
    require_indexable(n_entries);
    coordinates.reserve(n_entries);

    for (const SlotColoring::FaceSlots &slots : coloring.face_slots)
      for (int first_component = 0; first_component < space.n_components();
           first_component += n_coupled_components) {
        const std::vector<GlobalIndex> side_dofs[] = {get_trace_dofs(slots.inside, first_component),
                                                      get_trace_dofs(slots.outside, first_component)};
        for (int side = 0; side < 2; ++side)
          if (tables.is_owned(side == 0 ? slots.inside : slots.outside))
            for (const GlobalIndex row : side_dofs[side])
              for (const GlobalIndex column : side_dofs[1 - side])
                coordinates.push_back(row, column);
      }
  });
}

template <typename Number>
void add_face_matrices(const FaceTerm &term, const MatrixTarget<Number> &target) {
  const FaceSet &faces = *term.faces;
  const CellSpace &space = *faces.get_space();
  const TraceTables &tables = faces.get_trace_tables();
  FaceOperator<Number> face_operator(term);
  const bool is_interior = face_operator.is_interior();
  const std::vector<GlobalIndex> host_global_dof_indices =
      is_interior ? gather_global_dof_indices(faces) : std::vector<GlobalIndex>();
  space.get_communicator().collectively([&] {
    Traces<Number> &traces = face_operator.get_traces();
    const SlotColoring coloring(faces);
    const DeviceArray<std::int8_t> slot_colors("slot colors", coloring.slot_colors);
    const DeviceArray<FaceSide> slot_sides("slot sides", tables.slot_sides);
    const DeviceArray<GlobalIndex> global_dof_indices("global DoF indices of cells at faces",
                                                      host_global_dof_indices);
    const DeviceArray<int> entry_indices("entry indices of cells at faces",
                                         is_interior ? std::vector<int>() : tables.get_entry_indices(space));
    for (int color = 0; color <= coloring.outside_color; ++color) {
      std::vector<int> host_column_slots(tables.n_slots(), -1);
      for (const SlotColoring::FaceSlots &slots : coloring.face_slots)
        for (const int slot : {slots.inside, slots.outside})
          if (slot >= 0 && tables.is_owned(slot) &&
              (color == slots.inside_color || color == coloring.outside_color))
            host_column_slots[slot] = color == slots.inside_color ? slots.inside : slots.outside;
      if (std::ranges::all_of(host_column_slots, [](int slot) { return slot < 0; }))
        continue;
      const DeviceArray<int> column_slots("column slots", host_column_slots);
      AddFaceColumn<Number> add_column{target,
                                       slot_sides.data(),
                                       column_slots.data(),
                                       entry_indices.data(),
                                       is_interior ? global_dof_indices.data() : nullptr,
                                       tables.weights.data<Number>(),
                                       traces.get_values().data(),
                                       space.get_dim(),
                                       space.get_element().degree + 1,
                                       traces.n_face_nodes(),
                                       space.n_components(),
                                       term.physics.n_components,
                                       traces.n_parts()};
      for (; add_column.entry < face_operator.n_pass_values(); ++add_column.entry) {
        apply_to_unit_vectors(face_operator, slot_colors, 1 << color, add_column.entry);
        for_each_index("quadrille: add face matrices",
                       std::int64_t{tables.n_slots()} * space.n_components() * traces.n_face_nodes(),
                       add_column);
      }
    }
  });
}

template void add_face_matrices(const FaceTerm &, const MatrixTarget<float> &);
template void add_face_matrices(const FaceTerm &, const MatrixTarget<double> &);

} // namespace quadrille::detail
