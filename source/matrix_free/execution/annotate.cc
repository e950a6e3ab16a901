#include <quadrille/matrix_free/execution/annotate.h>

#include <quadrille/matrix_free/element/lagrange.h>
#include <quadrille/matrix_free/element/tensor_product.h>
#include <quadrille/sparse/compare.h>

#include <algorithm>

namespace quadrille {
namespace {

// The polynomial through the quadrature points' positions is the cell's map, unless that has a higher degree.
std::vector<double> compute_node_position(const detail::CellGroup &group, int cell, int node) {
  const detail::Element &element = group.element;
  const int dim = element.get_dim(), n_nodes = element.degree + 1;
  const std::vector<double> &points = element.basis.points;
  std::vector<double> positions(element.n_points() * dim), factors[3];
  group.get_geometry().compute_positions(cell, positions);
  for (int d = 0; d < dim; ++d)
    factors[d] =
        detail::compute_lagrange_matrix(points, {element.basis.nodes[node / power(n_nodes, d) % n_nodes]});
  detail::TensorProduct interpolate(dim, static_cast<int>(points.size()), 1);
  std::vector<double> position = interpolate({factors, factors + 1, factors + 2}, positions.data(), dim);
  // Rounding would print a zero as 1e-17.
  const double scale = std::abs(*std::max_element(
      positions.begin(), positions.end(), [](double a, double b) { return std::abs(a) < std::abs(b); }));
  std::replace_if(position.begin(), position.end(), [&](double x) { return std::abs(x) < 1e-10 * scale; }, 0);
  return position;
}

std::string describe_row(const detail::CellSpace &space, GlobalIndex row) {
  const detail::CellGroup &group = space.get_only_group();
  const int dof = static_cast<int>(row - space.layout()->get_first_owned());
  const auto match = std::ranges::find(group.dofs.indices, dof);
  if (match == group.dofs.indices.end() || !space.get_constraints().is_unconstrained(dof))
    return "a DoF that is constrained, or that its owner's cells reach only through constraints";
  const std::int64_t offset = match - group.dofs.indices.begin();
  const int cell = static_cast<int>(offset / group.dofs.n_slots),
            per_component = group.element.n_slots_per_component();
  const int slot = static_cast<int>(offset % group.dofs.n_slots);
  std::ostringstream text;
  if (space.n_components() > 1)
    text << "component " << slot / per_component << ' ';
  text << "in cell " << cell << " of rank " << space.get_communicator().rank();
  const char *separator = " at (";
  for (const double coordinate : compute_node_position(group, cell, slot % per_component))
    text << std::exchange(separator, ", ") << coordinate;
  return text.str() + ')';
}

} // namespace

void annotate(const detail::CellSpace &space, detail::HostOperator &host_operator) {
  host_operator.constrained = space.get_constraints().get_owned_dofs();
  host_operator.describe_row = [&space](GlobalIndex row) { return describe_row(space, row); };
}

} // namespace quadrille
