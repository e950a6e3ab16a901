#include <quadrille/matrix_free/space/cell_space.h>

namespace quadrille::detail {

std::shared_ptr<CellSpace> CellSpace::create(Discretization input) {
  const Communicator communicator = input.layout->get_communicator();
  return communicator.collectively([&] {
    const std::int64_t n_local = input.layout->n_owned() + input.layout->n_ghosts();
    require(n_local < std::numeric_limits<int>::max(), "a rank has ", n_local,
            " DoFs; the limit is 2^31. Use more ranks.");
    for (const GroupDescription &group : input.groups) {
      const Element &element = group.element;
      require(element.degree >= 1 && element.degree <= max_degree, "degree ", element.degree,
              " is not supported. Use a degree from 1 to ", max_degree, ".");
      require(element.n_components <= Element::max_components, "a space has ", element.n_components,
              " components; the limit is ", Element::max_components, ".");
      require(group.dofs.n_slots == element.n_slots(), "a DoF map has ", group.dofs.n_slots,
              " slots for each cell, and its element has ", element.n_slots(), ".");
    }
    return std::shared_ptr<CellSpace>(new CellSpace(std::move(input)));
  });
}

CellSpace::CellSpace(Discretization &&input)
    : options_(input.options), layout_(input.layout),
      components_(input.components.empty() ? find_dof_components(input) : std::move(input.components)),
      constraints_(*layout_, std::exchange(input.constraints, {})),
      buffer_(*layout_, constraints_, options_.reproducible), output_mask_(input, constraints_) {
  for (GroupDescription &description : input.groups)
    groups_.emplace_back(std::move(description), *layout_, constraints_, buffer_);
  if (!options_.reproducible)
    return;
  std::vector<int> entry_indices;
  for (const CellGroup &group : groups_) {
    const std::vector<int> group_indices = interleave_entry_indices(
        group.order, group.dofs.n_slots, make_entry_index_function(group.dofs, buffer_));
    entry_indices.insert(entry_indices.end(), group_indices.begin(), group_indices.end());
  }
  ordered_sum_.emplace(entry_indices, layout_->n_owned(), buffer_.size());
}

const CellGroup &CellSpace::get_only_group() const {
  require(groups_.size() == 1, "this operation needs one element on all cells, and the space has ",
          groups_.size(), ".");
  return groups_.front();
}

PointSet::Arrangement CellSpace::get_arrangement() const {
  const CellGroup &group = get_only_group();
  return {get_communicator(), group.order.cells,        group.order.block,
          group.n_cells(),    group.element.n_points(), get_dim()};
}

void CellSpace::compute_positions(int cell, std::span<double> coordinates) const {
  get_only_group().get_geometry().compute_positions(cell, coordinates);
}

void CellSpace::update_geometry(std::vector<CellMaps> maps) {
  std::vector<Geometry> replacements;
  get_communicator().collectively([&] {
    for (std::size_t g = 0; g < groups_.size(); ++g)
      replacements.push_back(
          groups_[g].geometry.prepare(Geometry(groups_[g].element, groups_[g].order, std::move(maps.at(g)))));
  });
  for (std::size_t g = 0; g < groups_.size(); ++g)
    groups_[g].geometry.replace(std::move(replacements[g]));
  ++geometry_version_;
}

void CellSpace::require_current(const char *action) const {
  require(is_current_, action, ": the space was rebuilt by reinit(). Make the operator again.");
}

void CellSpace::require_layout(const char *action, const char *name, const Layout &layout) const {
  require_current(action);
  require(layout.size() == layout_->size(), action, ": ", name, " has ", layout.size(),
          " entries, the space has ", layout_->size(), ". Create it with initialize_dof_vector().");
  require(layout.has_same_partition(*layout_), action, ": ", name,
          " has a different partition than the space. Create it with initialize_dof_vector().");
}

void CellSpace::require_discontinuous(const char *action) const {
  require(get_element().is_discontinuous(), action,
          ": the space has continuous components. Use FE_DGQ, or an FESystem of it.");
  require(!get_element().has_mixed_degrees(), action,
          ": the components of the space differ in degree. Use one degree for all.");
  require(get_communicator().max(std::ssize(constraints_.get_owned_dofs())) == 0, action,
          ": the space has constraints. Omit them, and impose conditions by terms on faces.");
}

template <typename Number>
void CellSpace::set_zero(Vector<Number> &vector) const {
  require_layout("set_zero", "the vector", *vector.layout());
  buffer_.set_constrained(vector.data(), Number(0));
}

std::size_t CellSpace::get_device_bytes() const {
  std::size_t bytes = buffer_.get_device_bytes() + output_mask_.get_device_bytes() +
                      (ordered_sum_ ? ordered_sum_->get_device_bytes() : 0);
  for (const CellGroup &group : groups_)
    bytes += group.get_device_bytes();
  return bytes;
}

template void CellSpace::set_zero(Vector<float> &) const;
template void CellSpace::set_zero(Vector<double> &) const;

} // namespace quadrille::detail
