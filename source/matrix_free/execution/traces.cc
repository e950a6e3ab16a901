#include <quadrille/matrix_free/execution/traces.h>

#include "library_degrees.h"

#include <quadrille/matrix_free/kernel/trace_kernels.h>

#include <numeric>

namespace quadrille::detail {
namespace {

template <typename Number>
TraceArguments<Number> make_trace_arguments(const FaceSet &faces, int n_parts, int weight_set) {
  const CellSpace &space = *faces.get_space();
  const TraceTables &tables = faces.get_trace_tables();
  return {tables.cell_face_slots.data(),
          tables.first_entry_indices.empty() ? nullptr : tables.first_entry_indices.data(),
          tables.entry_indices.data(),
          tables.weights.data<Number>() + weight_set * tables.weights.size() / TraceTables::n_weight_sets,
          tables.n_cells() * space.n_components(),
          space.n_components(),
          n_parts,
          tables.has_nodes_on_faces};
}

/// Returns the entry index of each node on the boundary faces, by face, component and node.
std::vector<int> get_face_entry_indices(const FaceSet &faces, int n_face_nodes) {
  const CellSpace &space = *faces.get_space();
  const std::vector<int> cell_entry_indices = faces.get_trace_tables().get_entry_indices(space);
  std::vector<int> indices;
  indices.reserve(std::size_t(faces.n_faces()) * space.n_components() * n_face_nodes);
  for (int face = 0; face < faces.n_faces(); ++face) {
    const FaceSide &side = faces.get_trace_tables().slot_sides[face];
    for (int component = 0; component < space.n_components(); ++component)
      for (int node = 0; node < n_face_nodes; ++node)
        indices.push_back(cell_entry_indices[side.get_dof_offset(
            space.get_dim(), space.get_element().degree + 1, space.n_components(), component, node, 0)]);
  }
  return indices;
}

/// A thread computes one value of a child slot or, if `to_subfaces` is false, of a parent slot. Hanging faces
/// are few, so the kernel is not tuned.
template <typename Number, bool to_subfaces>
struct SubfaceTransfer {
  Number *traces;
  const int *child_slots;
  const Number *interpolation;
  int first_parent_slot, n_subfaces, nodes_1d, n_face_nodes, n_parts, n_slot_values;

  QUADRILLE_FUNCTION void operator()(std::int64_t thread) const {
    const int output = static_cast<int>(thread / n_slot_values),
              entry = static_cast<int>(thread % n_slot_values), node = entry / n_parts % n_face_nodes;
    const auto get_first_node = [&](int slot) {
      return traces + std::int64_t{slot} * n_slot_values + entry - node * n_parts;
    };
    const auto interpolate = [&](int subface, const Number *src) {
      const int input_stride = to_subfaces ? 1 : nodes_1d, output_stride = to_subfaces ? nodes_1d : 1;
      const Number *weights_a =
          interpolation + (subface & 1) * nodes_1d * nodes_1d + node % nodes_1d * output_stride;
      const Number *weights_b =
          interpolation + (subface >> 1) * nodes_1d * nodes_1d + node / nodes_1d * output_stride;
      Number sum = 0;
      for (int b = 0; b * nodes_1d < n_face_nodes; ++b) {
        Number line_sum = 0;
        for (int a = 0; a < nodes_1d; ++a)
          line_sum += weights_a[a * input_stride] * src[(a + b * nodes_1d) * n_parts];
        sum += n_face_nodes > nodes_1d ? weights_b[b * input_stride] * line_sum : line_sum;
      }
      return sum;
    };
    if constexpr (to_subfaces) {
      if (child_slots[output] >= 0)
        get_first_node(child_slots[output])[node * n_parts] =
            interpolate(output % n_subfaces, get_first_node(first_parent_slot + output / n_subfaces));
    } else {
      Number sum = 0;
      for (int subface = 0; subface < n_subfaces; ++subface)
        if (const int child_slot = child_slots[output * n_subfaces + subface]; child_slot >= 0)
          sum += interpolate(subface, get_first_node(child_slot));
      get_first_node(first_parent_slot + output)[node * n_parts] = sum;
    }
  }
};

template <bool to_subfaces, typename Number>
void launch_subface_transfer(const char *label, const FaceSet &faces, Traces<Number> &traces) {
  const TraceTables &tables = faces.get_trace_tables();
  const std::int64_t n_output_slots =
      static_cast<std::int64_t>(tables.child_slots.size()) / (to_subfaces ? 1 : tables.n_subfaces);
  for_each_index(label, n_output_slots * traces.n_slot_values(),
                 SubfaceTransfer<Number, to_subfaces>{
                     traces.get_values().data(), tables.child_slots.data(),
                     tables.subface_interpolation.data<Number>(), tables.first_parent_slot, tables.n_subfaces,
                     faces.get_space()->get_element().degree + 1, traces.n_face_nodes(), traces.n_parts(),
                     traces.n_slot_values()});
}

/// Returns the layout of the trace buffers of all ranks, whose ghosts are the slots that other ranks fill.
/// Collective.
std::shared_ptr<const Layout> make_trace_layout(const Communicator &communicator, const TraceTables &tables,
                                                int n_slot_values) {
  const std::int64_t size = std::int64_t{tables.n_slots()} * n_slot_values;
  const Layout owned(communicator, size);
  std::vector<GlobalIndex> ghost_indices(tables.remote_slots.size() * n_slot_values);
  auto next = ghost_indices.begin();
  for (const TraceTables::RemoteSlot &remote : tables.remote_slots) {
    std::iota(next, next + n_slot_values,
              owned.get_starts()[remote.rank] + std::int64_t{remote.source_slot} * n_slot_values);
    next += n_slot_values;
  }
  return std::make_shared<const Layout>(communicator, size, std::move(ghost_indices));
}

} // namespace

template <typename Number>
Traces<Number>::Traces(const FaceSet &faces, bool has_gradients, TraceKernels<Number> kernels)
    : faces_(&faces), kernels_(kernels), n_parts_(n_trace_parts(has_gradients)),
      n_face_nodes_(power(faces.get_space()->get_element().degree + 1, faces.get_space()->get_dim() - 1)),
      n_slot_values_(faces.get_space()->n_components() * n_parts_ * n_face_nodes_) {
  const CellSpace &space = *faces.get_space();
  const TraceTables &tables = faces.get_trace_tables();
  const Communicator &communicator = space.get_communicator();
  dispatch_library_degree(space.get_dim(), space.get_element().degree, [&](auto dim, auto degree) {
    kernels_ = make_trace_kernels<Number, dim, degree>();
  });
  std::shared_ptr<const Layout> layout;
  if (faces.n_sides() == 2 && communicator.size() > 1)
    layout = make_trace_layout(communicator, tables, n_slot_values_);
  communicator.collectively([&] {
    values_ = DeviceArray<Number>("traces", std::int64_t{tables.n_slots()} * n_slot_values_);
    values_.set_zero();
    if (layout) {
      ghost_exchange_.emplace(layout);
      ghost_values_ = DeviceArray<Number>("ghost traces", layout->n_ghosts());
    }
    const bool reproducible = space.get_options().reproducible;
    is_plain_gather_ = faces.n_sides() == 1 && !has_gradients && tables.has_nodes_on_faces;
    if (is_plain_gather_) {
      const std::vector<int> indices = get_face_entry_indices(faces, n_face_nodes_);
      entry_indices_ = {"entry indices of traces", indices};
      if (reproducible)
        ordered_sum_.emplace(indices, space.layout()->n_owned(), space.get_buffer().size());
    } else if (reproducible && !space.get_element().is_discontinuous()) {
      const std::vector<int> indices = tables.get_entry_indices(space);
      ordered_sum_.emplace(indices, space.layout()->n_owned(), space.get_buffer().size());
      cell_results_ = DeviceArray<Number>("results of cells at faces", indices.size());
    }
    // Creates the float copies now, so that no application allocates.
    tables.weights.data<Number>();
    tables.subface_interpolation.data<Number>();
  });
}

template <typename Number>
void Traces<Number>::start_extraction(GhostedVectorView<const Number> src) {
  const int *indices = entry_indices_.data();
  Number *traces = values_.data();
  if (is_plain_gather_)
    for_each_index(
        "quadrille: gather traces", static_cast<std::int64_t>(entry_indices_.size()),
        KOKKOS_LAMBDA(std::int64_t i) { traces[i] = src[indices[i]]; });
  else
    kernels_.extract(make_trace_arguments<Number>(*faces_, n_parts_, 0), src, values_.data());
  if (ghost_exchange_)
    ghost_exchange_->start_update(values_.data());
}

template <typename Number>
void Traces<Number>::finish_extraction() {
  if (ghost_exchange_)
    ghost_exchange_->finish_update(ghost_values_.data());
  const int *slots = faces_->get_trace_tables().ghost_slots.data(), length = n_slot_values_;
  const Number *src = ghost_values_.data();
  Number *dst = values_.data();
  for_each_index(
      "quadrille: unpack ghost traces", static_cast<std::int64_t>(ghost_values_.size()),
      KOKKOS_LAMBDA(std::int64_t i) { dst[std::int64_t{slots[i / length]} * length + i % length] = src[i]; });
  interpolate_to_subfaces();
}

template <typename Number>
void Traces<Number>::interpolate_to_subfaces() {
  launch_subface_transfer<true>("quadrille: interpolate to subfaces", *faces_, *this);
}

template <typename Number>
void Traces<Number>::restrict_from_subfaces() {
  launch_subface_transfer<false>("quadrille: restrict from subfaces", *faces_, *this);
}

template <typename Number>
void Traces<Number>::lift_to_cells(GhostedVectorView<Number> dst, const Number *values, bool add,
                                   int weight_set) {
  const bool needs_atomics =
      !runs_on_one_thread && (is_plain_gather_ || !faces_->get_space()->get_element().is_discontinuous());
  const WriteMode write_mode = ordered_sum_    ? WriteMode::cell_wise
                               : !add          ? WriteMode::store
                               : needs_atomics ? WriteMode::add_atomically
                                               : WriteMode::add;
  const int *indices = entry_indices_.data();
  if (!is_plain_gather_)
    kernels_.lift(make_trace_arguments<Number>(*faces_, n_parts_, weight_set),
                  ordered_sum_ ? GhostedVectorView<Number>{cell_results_.data()} : dst, values, write_mode);
  else if (!ordered_sum_)
    for_each_index(
        "quadrille: scatter traces", static_cast<std::int64_t>(entry_indices_.size()),
        KOKKOS_LAMBDA(std::int64_t i) { write_result(dst, indices[i], values[i], write_mode); });
  if (ordered_sum_)
    ordered_sum_->sum(dst, is_plain_gather_ ? values : cell_results_.data(), true);
}

template class Traces<float>;
template class Traces<double>;

} // namespace quadrille::detail
