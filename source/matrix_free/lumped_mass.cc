#include <quadrille/matrix_free/lumped_mass.h>

#include <quadrille/matrix_free/form/built_in.h>
#include <quadrille/matrix_free/operator.h>

namespace quadrille {

Vector<double> lumped_mass(const std::shared_ptr<const CellSpace> &space, const Coefficient &density) {
  Vector<double> zero, mass;
  space->layout()->communicator().collectively([&] {
    zero.reinit(space->layout());
    mass.reinit(space->layout());
  });
  Operator<double>(space, bind_physics(*space, Load{}), {density}).residual(mass, zero);
  return mass;
}

Vector<double> inverse_mass(const std::shared_ptr<const CellSpace> &space, const Coefficient &density) {
  require(
      space->options().is_collocated(),
      "inverse_mass: only the lobatto rule makes the mass matrix diagonal. Give the space Rule::lobatto.");
  Vector<double> mass = lumped_mass(space, density);
  space->side().set_constrained(mass.data(), 1.);
  mass.reciprocal();
  require(std::isfinite(mass.linfty_norm()),
          "inverse_mass: a shape function has no mass. Give a positive density.");
  return mass;
}

} // namespace quadrille
