#include <quadrille/matrix_free/execution/pipeline.h>

namespace quadrille::detail {
namespace {

std::size_t count_cell_results(const CellGroup &group) {
  return group.order.cells.size() * group.element.n_slots();
}

} // namespace

template <typename Number>
void GroupLaunch<Number>::run(CellRange range, const CellColors &colors) {
  arguments.begin = range.begin;
  arguments.end = range.end;
  if (range.empty())
    return;
  if (arguments.dst_access == VectorAccess::cell_wise || colors.colors.empty())
    return kernel(arguments);
  for (const auto &[color_range, first_cells] : colors.colors)
    if (color_range.begin >= range.begin && color_range.end <= range.end) {
      arguments.end = color_range.end;
      arguments.group = colors.chunk_size;
      arguments.listed = first_cells.data();
      arguments.n_listed = static_cast<int>(first_cells.size());
      kernel(arguments);
    }
}

template <typename Number>
Pipeline<Number>::Pipeline(const CellSpace &space, bool scatters)
    : space_(&space), exchange_(space.layout()),
      input_buffer_("ghost and constrained input", space.get_buffer().size()),
      output_buffer_("ghost and constrained output", space.get_buffer().size()) {
  if (scatters && space.get_ordered_sum()) {
    std::size_t n_results = 0;
    for (const CellGroup &group : space.get_groups())
      n_results += count_cell_results(group);
    cell_results_ = DeviceArray<Number>("cell results", n_results);
  }
  input_buffer_.set_zero();
  output_buffer_.set_zero();
  space.get_buffer().template prepare_precision<Number>();
}

template <typename Number>
GhostedVectorView<const Number> Pipeline<Number>::get_input(const Number *src) const {
  return {src, input_buffer_.data() + input_buffer_.size()};
}

template <typename Number>
void Pipeline<Number>::finish_input(const Number *src, Number inhomogeneity_factor) {
  exchange_.finish_update(input_buffer_.data());
  space_->get_buffer().apply_constraints(get_input(src), input_buffer_.data() + input_buffer_.size(),
                                         inhomogeneity_factor);
}

template <typename Number>
void Pipeline<Number>::run(const Options &options, std::span<GroupLaunch<Number>> launches) {
  const std::vector<CellGroup> &groups = space_->get_groups();
  require(launches.size() == groups.size(), "got ", launches.size(), " kernels for ", groups.size(),
          " cell groups.");
  const GhostConstraintBuffer &buffer = space_->get_buffer();
  const auto &ordered_sum = space_->get_ordered_sum();
  const GhostedVectorView<const Number> src = get_input(options.src);
  const GhostedVectorView<Number> dst{options.dst, output_buffer_.data() + output_buffer_.size()};
  const VectorAccess access = ordered_sum   ? VectorAccess::cell_wise
                              : options.add ? VectorAccess::indexed
                                            : VectorAccess::indexed_to_zero;

  // Phase 0 overlaps with the ghost update, and phase 2 with the ghost sum. With no messages to hide, phase 1
  // takes all cells. An ordered sum needs all cells before it can send, and faces add to what cells store.
  const bool overlaps_update = space_->get_communicator().size() > 1;
  const bool overlaps_sum = !ordered_sum && !options.apply_faces;
  const auto run_phase = [&](int phase) {
    std::size_t result_offset = 0;
    for (std::size_t g = 0; g < groups.size(); result_offset += count_cell_results(groups[g++])) {
      const CellOrder &order = groups[g].order;
      const int bounds[] = {0, overlaps_update ? order.coupled.begin : 0,
                            overlaps_sum ? order.coupled.end : order.size(), order.size()};
      LaunchArguments<Number> &arguments = launches[g].arguments;
      arguments.src = src;
      arguments.dst = dst;
      arguments.dst_access = access;
      if (ordered_sum)
        arguments.dst.vector = cell_results_.data() + result_offset +
                               get_cell_offset(bounds[phase], groups[g].element.n_slots(), order.block);
      launches[g].run({bounds[phase], bounds[phase + 1]}, groups[g].colors);
    }
  };

  if (options.reads)
    exchange_.start_update(options.src);
  if (access == VectorAccess::indexed_to_zero && !options.is_zeroed)
    space_->get_output_mask().initialize(options.dst, options.identity ? options.src : nullptr, buffer);
  zero_on_device(output_buffer_.data(), output_buffer_.size() - 1);
  run_phase(0);
  if (options.reads)
    finish_input(options.src, options.inhomogeneity_factor);
  run_phase(1);
  if (ordered_sum)
    ordered_sum->sum(dst, cell_results_.data(), options.add);
  if (options.apply_faces)
    options.apply_faces(src, dst);
  if (options.apply_constraints_transpose)
    options.apply_constraints_transpose(dst);
  else
    buffer.apply_constraints_transpose(dst);
  exchange_.start_sum(output_buffer_.data());
  run_phase(2);
  exchange_.finish_sum(options.dst);
  if (options.identity && access != VectorAccess::indexed_to_zero)
    buffer.add_constrained(options.dst, options.src);
}

template <typename Number>
GhostedVectorView<const Number> Pipeline<Number>::read(const Number *src, Number inhomogeneity_factor) {
  exchange_.start_update(src);
  finish_input(src, inhomogeneity_factor);
  return get_input(src);
}

template <typename Number>
void Pipeline<Number>::add(Number *dst, const std::function<void(GhostedVectorView<Number>)> &scatter) {
  const GhostedVectorView<Number> entries{dst, output_buffer_.data() + output_buffer_.size()};
  output_buffer_.set_zero();
  scatter(entries);
  space_->get_buffer().apply_constraints_transpose(entries);
  exchange_.start_sum(output_buffer_.data());
  exchange_.finish_sum(dst);
}

template <typename Number>
void Pipeline<Number>::distribute(Number *vector) {
  read(vector);
  space_->get_buffer().copy_constrained(vector, input_buffer_.data() + input_buffer_.size());
}

template <typename Number>
void distribute(const CellSpace &space, Vector<Number> &vector) {
  space.require_layout("distribute", "the vector", *vector.layout());
  space.get_communicator()
      .collectively([&] { return Pipeline<Number>(space, false); })
      .distribute(vector.data());
}

template struct GroupLaunch<float>;
template struct GroupLaunch<double>;
template class Pipeline<float>;
template class Pipeline<double>;
template void distribute(const CellSpace &, Vector<float> &);
template void distribute(const CellSpace &, Vector<double> &);

} // namespace quadrille::detail
