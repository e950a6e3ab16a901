#include <quadrille/matrix_free/dofs/discretization.h>

namespace quadrille::detail {

std::vector<std::uint8_t> find_dof_components(const Discretization &input) {
  if (input.groups.front().element.n_components == 1)
    return {};
  std::vector<std::uint8_t> components(input.layout->n_owned());
  for (const GroupDescription &group : input.groups) {
    const int per_component = group.element.n_slots_per_component();
    for (int cell = 0; cell < group.dofs.n_cells(); ++cell)
      for (int c = 0; c < group.element.n_components; ++c)
        for (const int dof : group.dofs.get_dofs(cell).subspan(c * per_component, per_component))
          if (dof != no_dof && dof < std::ssize(components))
            components[dof] = static_cast<std::uint8_t>(c);
  }
  return components;
}

} // namespace quadrille::detail
