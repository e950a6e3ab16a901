#include <quadrille/matrix_free/space/cell_group.h>

#include <quadrille/base/runtime.h>

namespace quadrille::detail {
namespace {

PackedMatrices pack_element(const Element &element) {
  std::vector<std::vector<double>> components(element.has_mixed_degrees() ? element.n_components : 1);
  for (int c = 0; c < std::ssize(components); ++c)
    components[c] = element.get_basis(c).pack_matrices(element.degree + 1);
  return PackedMatrices(components);
}

std::vector<double> concatenate_rule(const Basis &basis) {
  std::vector<double> values = basis.points;
  values.insert(values.end(), basis.weights.begin(), basis.weights.end());
  return values;
}

} // namespace

PackedMatrices::PackedMatrices(const std::vector<std::vector<double>> &components)
    : stride_(components.size() > 1 ? static_cast<int>(components[0].size()) : 0) {
  for (const std::vector<double> &component : components)
    doubles_.insert(doubles_.end(), component.begin(), component.end());
  floats_.assign(doubles_.begin(), doubles_.end());
}

template <typename Number>
void PackedMatrices::set_arguments(LaunchArguments<Number> &arguments) const {
  arguments.packed_stride = stride_;
  if constexpr (std::is_same_v<Number, double>)
    arguments.basis_packed = doubles_.data();
  else
    arguments.basis_packed = floats_.data();
}

CellGroup::CellGroup(GroupDescription &&description, const Layout &layout, const ConstraintTable &constraints,
                     const GhostConstraintBuffer &buffer)
    : order(description, layout, constraints, buffer,
            n_cells_per_block(description.element.get_dim(), description.element.degree + 1)),
      element(std::move(description.element)), dofs(std::move(description.dofs)),
      tree(std::move(description.tree)), colors(dofs, layout, order, runtime::n_threads()),
      indices(element, element.n_components, order, make_entry_index_function(dofs, buffer)),
      geometry(Geometry(element, order, std::move(description.maps))), matrices(pack_element(element)),
      points_and_weights("quadrature rule", concatenate_rule(element.basis)) {}

template <typename Number>
LaunchArguments<Number> CellGroup::make_arguments() const {
  LaunchArguments<Number> arguments;
  arguments.end = order.size();
  arguments.n_components = element.n_components;
  // The passes over the components of a chunk are consecutive, so that its entries stay in cache.
  arguments.group = on_gpu ? 1 : std::max(1, 512 / element.n_slots()) * order.block;
  arguments.indices = indices.get_table();
  arguments.geometry = geometry.get_table<Number>();
  arguments.basis_lookup = points_and_weights.data<Number>();
  matrices.set_arguments(arguments);
  return arguments;
}

std::size_t CellGroup::get_device_bytes() const {
  return points_and_weights.get_bytes() + indices.get_device_bytes() + get_geometry().get_device_bytes();
}

template void PackedMatrices::set_arguments(LaunchArguments<float> &) const;
template void PackedMatrices::set_arguments(LaunchArguments<double> &) const;
template LaunchArguments<float> CellGroup::make_arguments() const;
template LaunchArguments<double> CellGroup::make_arguments() const;

} // namespace quadrille::detail
