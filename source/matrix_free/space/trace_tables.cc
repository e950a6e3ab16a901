#include <quadrille/matrix_free/space/trace_tables.h>

#include <quadrille/matrix_free/element/face_tables.h>
#include <quadrille/matrix_free/element/lagrange.h>

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace quadrille::detail {
namespace {

std::vector<double> compute_trace_weights(const Element &element) {
  const int n_depths = element.degree + 1, set_size = element.n_components * 2 * n_depths;
  std::vector<double> weights(TraceTables::n_weight_sets * set_size);
  for (int component = 0; component < element.n_components; ++component) {
    const std::vector<double> &nodes = element.get_basis(component).nodes;
    const int n_nodes = static_cast<int>(nodes.size());
    double *component_weights = &weights[component * 2 * n_depths];
    for (int part = 0; part < 2; ++part) {
      const std::vector<double> shapes_at_zero = compute_lagrange_matrix(nodes, {0.}, part == 1);
      // Depth counts from either end. So if the middle node of a component of lower degree has no central
      // depth, both depths next to the centre get its weight.
      for (int i = 0; i < n_nodes; ++i)
        component_weights[part * n_depths + get_line_slot(i, n_nodes, n_depths)] =
            component_weights[part * n_depths + n_depths - 1 -
                              get_line_slot(n_nodes - 1 - i, n_nodes, n_depths)] =
                part == 0 ? shapes_at_zero[i] : -shapes_at_zero[i];
    }
    for (int k = 0; k < 2 * n_depths; ++k)
      for (int part = 0; part < 2; ++part)
        component_weights[(part + 1) * set_size + k] =
            component_weights[k] * component_weights[part * n_depths + k % n_depths];
  }
  return weights;
}

std::vector<double> compute_subface_interpolation(const std::vector<double> &nodes) {
  std::vector<double> points;
  for (const double half : {0., 1.})
    for (const double x : nodes)
      points.push_back((half + x) / 2);
  return compute_lagrange_matrix(nodes, points);
}

/// Whether each run of `length` indices is a contiguous range of owned DoFs.
bool has_contiguous_runs(std::span<const int> indices, int length) {
  for (std::size_t first = 0; first < indices.size(); first += length)
    for (int n = 0; n < length; ++n)
      if (indices[first] < 0 || indices[first + n] != indices[first] + n)
        return false;
  return true;
}

/// For each rank, the cell key, face number and slot of the sides that are sent to it, or received from it.
using SharedSides = std::vector<std::vector<std::tuple<std::int64_t, int, int>>>;

/// Returns the owned cells at the faces, in the space's CellOrder.
std::vector<int> select_cells(const CellSpace &space, int n_sides, std::span<const FaceSide> face_sides) {
  // An interior term may be the first to write the result, so it visits all cells.
  std::vector<bool> is_selected(space.get_only_group().n_cells(), n_sides == 2);
  for (const FaceSide &side : face_sides)
    if (side.cell < space.get_only_group().n_cells())
      is_selected[side.cell] = true;
  std::vector<int> cells;
  for (const int cell : space.get_only_group().order.cells)
    if (cell >= 0 && is_selected[cell])
      cells.push_back(cell);
  return cells;
}

/// Fills the slot tables of `tables`, and lists the sides of the faces between ranks in an order that both
/// ranks agree on.
void assign_slots(TraceTables &tables, const CellSpace &space, int n_sides,
                  std::span<const FaceSide> face_sides, const GhostCells &ghosts, SharedSides &outgoing,
                  SharedSides &incoming) {
  const int n_owned_cells = space.get_only_group().n_cells(), faces_per_cell = 2 * space.get_dim();
  std::vector<int> cell_indices(n_owned_cells, -1);
  for (int index = 0; index < tables.n_cells(); ++index)
    cell_indices[tables.cells[index]] = index;

  const std::size_t block_size = faces_per_block * n_sides;
  require(face_sides.size() < 1 << 27, "a rank has ", face_sides.size(),
          " sides of faces; the limit is 2^27. Use more ranks.");
  tables.first_parent_slot = static_cast<int>((face_sides.size() + block_size - 1) / block_size * block_size);
  tables.slot_sides.resize(tables.first_parent_slot, {-1});
  std::vector<int> cell_face_slots(tables.cells.size() * faces_per_cell, -1);
  std::unordered_map<std::int64_t, int> parent_slots;
  for (std::size_t s = 0; s < face_sides.size(); ++s) {
    const FaceSide &side = face_sides[s];
    int slot = static_cast<int>(s);
    if (side.subface >= 0) {
      slot = parent_slots.emplace(std::int64_t{side.cell} * faces_per_cell + side.face, tables.n_slots())
                 .first->second;
      tables.slot_sides.resize(std::max(slot + 1, tables.n_slots()));
      tables.host_child_slots.resize(
          (tables.slot_sides.size() - tables.first_parent_slot) * tables.n_subfaces, -1);
      tables.host_child_slots[(slot - tables.first_parent_slot) * tables.n_subfaces + side.subface] =
          static_cast<int>(s);
    }
    const bool is_owned = side.cell < n_owned_cells;
    const int cell_index = is_owned ? cell_indices[side.cell] : tables.n_cells() + side.cell - n_owned_cells;
    tables.slot_sides[slot] = {cell_index, side.face, side.orientation};
    if (is_owned)
      cell_face_slots[std::size_t(cell_index) * faces_per_cell + side.face] = 8 * slot + side.orientation;
    if (const int ghost = std::max(side.cell, face_sides[s ^ (n_sides - 1)].cell) - n_owned_cells; ghost >= 0)
      (is_owned ? outgoing : incoming)[ghosts.owners[ghost]].emplace_back(ghosts.keys[side.cell], side.face,
                                                                          slot);
  }
  for (SharedSides *shared : {&outgoing, &incoming})
    for (auto &sides : *shared) {
      std::sort(sides.begin(), sides.end());
      sides.erase(std::unique(sides.begin(), sides.end()), sides.end());
    }
  tables.cell_face_slots = {"slots of cell faces", cell_face_slots};
  tables.child_slots = {"child slots of hanging faces", tables.host_child_slots};
}

void upload_entry_indices(TraceTables &tables, const CellSpace &space) {
  const int nodes_per_component = space.get_element().n_slots_per_component();
  std::vector<int> indices = tables.get_entry_indices(space);
  if (has_contiguous_runs(indices, nodes_per_component)) {
    for (std::size_t k = 0; k * nodes_per_component < indices.size(); ++k)
      indices[k] = indices[k * nodes_per_component];
    indices.resize(indices.size() / nodes_per_component);
    tables.first_entry_indices = {"first entry indices of cells at faces", indices};
  } else {
    tables.entry_indices = {"entry indices of cells at faces", indices};
  }
}

} // namespace

TraceTables::TraceTables(const CellSpace &space, int n_sides, std::span<const FaceSide> face_sides,
                         const GhostCells &ghosts)
    : n_subfaces(power(2, space.get_dim() - 1)) {
  const Communicator &communicator = space.get_communicator();
  SharedSides outgoing(communicator.size()), incoming(communicator.size());
  std::vector<std::vector<int>> sent_slots(communicator.size());

  communicator.collectively([&] {
    cells = select_cells(space, n_sides, face_sides);
    assign_slots(*this, space, n_sides, face_sides, ghosts, outgoing, incoming);
    for (int rank = 0; rank < communicator.size(); ++rank)
      for (const auto &[key, face, slot] : outgoing[rank])
        sent_slots[rank].push_back(slot);
    upload_entry_indices(*this, space);
    host_weights = compute_trace_weights(space.get_element());
    weights = MixedPrecisionArray("trace weights", host_weights);
    subface_interpolation = MixedPrecisionArray(
        "subface interpolation", compute_subface_interpolation(space.get_element().basis.nodes));
    has_nodes_on_faces = true;
    for (int component = 0; component < space.n_components(); ++component)
      has_nodes_on_faces &= space.get_element().get_basis(component).nodes[0] == 0;
  });

  const std::vector<std::vector<int>> source_slots = communicator.all_to_all(sent_slots);
  communicator.collectively([&] {
    for (int rank = 0; rank < communicator.size(); ++rank) {
      require(source_slots[rank].size() == incoming[rank].size(), "ranks ", communicator.rank(), " and ",
              rank,
              " disagree on the faces between them. The mesh needs ghost cells across all faces, including "
              "periodic ones.");
      for (std::size_t k = 0; k < source_slots[rank].size(); ++k)
        remote_slots.push_back({rank, source_slots[rank][k], std::get<2>(incoming[rank][k])});
    }
    std::ranges::sort(remote_slots, [](const RemoteSlot &a, const RemoteSlot &b) {
      return std::tie(a.rank, a.source_slot) < std::tie(b.rank, b.source_slot);
    });
    std::vector<int> local_slots(remote_slots.size());
    std::ranges::transform(remote_slots, local_slots.begin(), &RemoteSlot::slot);
    ghost_slots = {"slots of ghost traces", local_slots};
  });
}

std::vector<int> TraceTables::get_dofs(const CellSpace &space) const {
  return space.get_only_group().dofs.select_dofs(cells);
}

std::vector<int> TraceTables::get_entry_indices(const CellSpace &space) const {
  std::vector<int> indices = get_dofs(space);
  for (int &index : indices)
    index = space.get_buffer().get_entry_index(index);
  return indices;
}

std::size_t TraceTables::get_device_bytes() const {
  return cell_face_slots.get_bytes() + first_entry_indices.get_bytes() + entry_indices.get_bytes() +
         child_slots.get_bytes() + ghost_slots.get_bytes();
}

} // namespace quadrille::detail
