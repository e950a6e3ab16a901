/// @file
/// Operators between two spaces on one mesh.
#pragma once

#include <quadrille/dealii/space.h>
#include <quadrille/matrix_free/rectangular_operator.h>

namespace quadrille {

/// Makes the operator of a bilinear form between two spaces. Collective.
///
/// The *integration space* is the space of the higher degree, or `trial_space` if the degrees are equal. The
/// operator uses its quadrature rule and its geometry, also after Space::update_geometry().
/// @tparam Number `double` or `float`.
/// @param test_space The space of the rows.
/// @param trial_space The space of the columns.
/// @param physics A linear point-wise physics that declares `rectangular`. It must be compiled for the degree
///                and the rule of the integration space, and for the components of `trial_space`.
/// @param coefficients For each coefficient of the physics: a number, a deal.II tensor, or what the
/// integration
///                     space has tabulated.
/// @return The operator, which may outlive both spaces.
/// @throws Error if the spaces have different cells, if no kernel is compiled for them, if the physics is not
///         linear or has another number of test components, or if the coefficients do not match it.
/// @ingroup operators
template <typename Number = double, int dim, typename Physics, typename... Arguments>
RectangularOperator<Number> make_rectangular_operator(const Space<dim> &test_space,
                                                      const Space<dim> &trial_space, const Physics &physics,
                                                      const Arguments &...coefficients) {
  static_assert(
      detail::is_rectangular<Physics>,
      "quadrille: a physics between two spaces declares `static constexpr bool rectangular = true`.");
  test_space.require_same_cells("make_rectangular_operator", trial_space);
  const auto test = test_space.get_tables(), trial = trial_space.get_tables();
  const detail::CellSpace &space = detail::get_integration_space(*test, *trial);
  const bool collocated = detail::are_collocated(*test, *trial);
  // Without collocation, the p+1 Gauss-Lobatto points take the kernel of p+1 Gauss points.
  const Rule rule =
      space.get_options().is_collocated() && !collocated ? Rule::gauss : space.get_options().rule;
  const detail::BoundPhysics bound = detail::bind_kernels<Number, dim>(
      {space.get_element().degree, space.get_element().n_points_1d(), collocated, trial->n_components()},
      rule, physics);
  return {test, trial, bound, detail::flatten_arguments(bound, coefficients...)};
}

} // namespace quadrille
