/// @file
/// A finite-element space of deal.II, prepared for matrix-free operators, and the functions that make those.
#pragma once

#include <quadrille/dealii/detail/arguments.h>
#include <quadrille/matrix_free/form/linearized.h>
#include <quadrille/matrix_free/functional.h>
#include <quadrille/matrix_free/jacobian.h>
#include <quadrille/matrix_free/lumped_mass.h>
#include <quadrille/matrix_free/space/position_cache.h>

#include <deal.II/base/quadrature.h>
#include <deal.II/dofs/dof_handler.h>
#include <deal.II/fe/mapping.h>
#include <deal.II/lac/affine_constraints.h>

#include <map>

namespace quadrille {

template <int dim>
class Faces;

/// @addtogroup operators
/// @{

/// Selects a quadrature rule other than those of Rule.
/// @param rule A symmetric rule with more points than the degree.
/// @return Options for a Space.
/// @throws Error if `rule` is empty.
SpaceOptions with_rule(const dealii::Quadrature<1> &rule);

/// Replaces the constraints of a Space that reads vectors as they are stored, at hanging nodes too.
struct Unconstrained {};

/// The DoFs, constraints and geometry of a `DoFHandler`, laid out for the kernels.
///
/// It takes `FE_Q`, `FE_DGQ` or an `FESystem` of those, on quadrilaterals or hexahedra. Vectors have
/// deal.II's locally owned DoFs in ascending order.
///
/// All data is copied, so operators do not depend on deal.II's objects. Members that take a mapping, or that
/// pass or return a cell, use the `DoFHandler` again.
/// @tparam dim 2 or 3.
template <int dim>
class Space {
public:
  /// An active cell of the `DoFHandler`.
  using CellIterator = typename dealii::DoFHandler<dim>::active_cell_iterator;

  /// Builds the tables. Collective.
  /// @param mapping Any mapping of quadrilaterals or hexahedra.
  /// @param dof_handler The DoFs, in any numbering.
  /// @param constraints Closed constraints, which cover the locally relevant DoFs.
  /// @param options The quadrature rule and the summation order.
  /// @throws Error for an unsupported element or rule, an inverted cell, constraints that are not closed or
  ///         differ between ranks, a hanging node without a constraint, or 2³¹ DoFs on one rank.
  Space(const dealii::Mapping<dim> &mapping, const dealii::DoFHandler<dim> &dof_handler,
        const dealii::AffineConstraints<double> &constraints, const SpaceOptions &options = {})
      : Space(mapping, dof_handler, &constraints, options) {}
  /// Builds the tables of a space whose hanging nodes are unconstrained. Collective.
  /// @param mapping Any mapping of quadrilaterals or hexahedra.
  /// @param dof_handler The DoFs, in any numbering.
  /// @param tag `Unconstrained{}`.
  /// @param options The quadrature rule and the summation order.
  /// @throws Error for an unsupported element or rule, an inverted cell, or 2³¹ DoFs on one rank.
  Space(const dealii::Mapping<dim> &mapping, const dealii::DoFHandler<dim> &dof_handler,
        [[maybe_unused]] Unconstrained tag, const SpaceOptions &options = {})
      : Space(mapping, dof_handler, nullptr, options) {}
  /// Builds the tables of a space that needs no constraints, such as a discontinuous one. Collective.
  /// @param mapping Any mapping of quadrilaterals or hexahedra.
  /// @param dof_handler The DoFs, in any numbering.
  /// @param options The quadrature rule and the summation order.
  /// @throws Error as the constructor with constraints.
  Space(const dealii::Mapping<dim> &mapping, const dealii::DoFHandler<dim> &dof_handler,
        const SpaceOptions &options = {})
      : Space(mapping, dof_handler, dealii::AffineConstraints<double>(), options) {}
  /// Moves a space; its operators stay valid. A space cannot be copied.
  /// @param other The space to move from.
  Space(Space &&other) noexcept = default;
  /// Moves a space; the operators of both stay valid.
  /// @param other The space to move from.
  /// @return This space.
  Space &operator=(Space &&other) noexcept = default;

  /// Rebuilds the tables after a change of mesh, partition, numbering or constraints. Existing operators and
  /// coefficients throw from then on. Collective.
  /// @param mapping Any mapping of quadrilaterals or hexahedra.
  /// @param dof_handler The DoFs.
  /// @param constraints Closed constraints, which cover the locally relevant DoFs.
  /// @throws Error as the constructor, and then the space is unchanged.
  void reinit(const dealii::Mapping<dim> &mapping, const dealii::DoFHandler<dim> &dof_handler,
              const dealii::AffineConstraints<double> &constraints = dealii::AffineConstraints<double>());

  /// Updates the geometry of a moving mesh, and keeps the indices. Operators use the new geometry, and
  /// tabulated values move with their points. Collective.
  /// @param mapping The new mapping.
  /// @throws Error if a cell is inverted or the mesh has other cells, and then the space is unchanged.
  void update_geometry(const dealii::Mapping<dim> &mapping);

  /// Tabulates a function of the position at the quadrature points. Collective.
  /// @param function Takes a `dealii::Point<dim>`, and returns a number or a deal.II tensor of rank 1 or 2.
  /// @return A Coefficient for a number, and Coefficients for a tensor.
  /// @throws Error if a value is not finite.
  template <typename Function>
  auto tabulate(const Function &function) const {
    return detail::tabulate_at_positions<dim>(
        tables_, [&](dealii::Point<dim> &x, int /*cell*/, int /*q*/) { return function(x); });
  }

  /// Tabulates a function of the cell and the quadrature point. Collective.
  /// @param function Takes a CellIterator and the index of a point in deal.II's tensor-product rule.
  /// @return As tabulate().
  /// @throws Error if a value is not finite, or if the mesh has changed.
  template <typename Function>
  auto tabulate_points(const Function &function) const {
    const std::vector<CellIterator> cells = get_unchanged_cells("tabulate_points");
    return detail::tabulate(tables_, CoefficientKind::per_point,
                            [&](int cell, int q) { return function(cells[cell], static_cast<unsigned>(q)); });
  }

  /// Tabulates one value for each locally owned cell. Collective.
  /// @param function Takes a CellIterator.
  /// @return As tabulate().
  /// @throws Error if a value is not finite, or if the mesh has changed.
  template <typename Function>
  auto tabulate_cells(const Function &function) const {
    const std::vector<CellIterator> cells = get_unchanged_cells("tabulate_cells");
    return detail::tabulate(tables_, CoefficientKind::per_cell,
                            [&](int cell, int /*q*/) { return function(cells[cell]); });
  }

  /// Tabulates one value for each material. Collective.
  /// @tparam V A number, or a deal.II tensor of rank 1 or 2.
  /// @param values The value of each material id.
  /// @return As tabulate().
  /// @throws Error if the mesh has an id that `values` lacks, and as tabulate_cells().
  template <typename V = double>
  auto tabulate_materials(const std::map<dealii::types::material_id, V> &values) const {
    return tabulate_cells([&](const CellIterator &cell) {
      const auto match = values.find(cell->material_id());
      require(match != values.end(), "tabulate_materials: the mesh has the material id ", cell->material_id(),
              ". Give a value for it.");
      return match->second;
    });
  }

  /// Tabulates the coordinates of the quadrature points. Collective.
  /// @return `dim` coefficients, which update_geometry() keeps current.
  const Coefficients &positions() const { return positions_.get(tables_); }
  /// Tabulates the `dim`-th root of each cell's volume. Collective.
  /// @return A coefficient that update_geometry() keeps current.
  const Coefficient &cell_sizes() const;
  /// Tabulates each cell's material id. Collective.
  /// @return The ids, as numbers.
  /// @throws Error if the mesh has changed.
  Coefficient material_ids() const;

  /// Allocates state at the quadrature points, for a physics to write. Collective.
  /// @param count The number of scalar components.
  /// @return Tables of zeros.
  Coefficients point_state(int count = 1) const { return Coefficient::make_zeros(tables_, count); }
  /// Allocates coefficients for a function of this space. Collective.
  /// @param parts Whether to store values, gradients or both.
  /// @return The tables, which PointValues::update() fills.
  PointValues point_values(Parts parts = Parts::values) const { return {tables_, tables_, parts}; }
  /// Allocates coefficients of this space for a function of another. Collective.
  /// @param source The space of the function.
  /// @param parts Whether to store values, gradients or both.
  /// @return The tables, which PointValues::update() fills.
  /// @throws Error unless both spaces have the same cells and quadrature points.
  PointValues point_values(const Space &source, Parts parts = Parts::values) const;

  /// Evaluates a function at the nodes, constrained or not, on the host. Collective.
  /// @param mapping The mapping of the space.
  /// @param function Takes a `dealii::Point<dim>` and returns all components; or takes a point and the index
  ///                 of a component, and returns that one.
  /// @return The vector of the interpolant.
  /// @throws Error if `function` returns another number of components, or if the mesh has changed.
  template <typename Function>
  Vector<double> interpolate(const dealii::Mapping<dim> &mapping, const Function &function) const {
    if constexpr (std::is_invocable_v<Function, dealii::Point<dim>, unsigned>) {
      return interpolate_components(mapping, function);
    } else {
      using Traits = detail::ValueTraits<std::decay_t<std::invoke_result_t<Function, dealii::Point<dim>>>>;
      require(Traits::size == tables_->n_components(), "interpolate: the function has ", Traits::size,
              " components, and the space ", tables_->n_components(),
              ". Take the component as a second argument.");
      return interpolate_components(mapping, [&](const dealii::Point<dim> &x, unsigned component) {
        return Traits::get_component(function(x), component);
      });
    }
  }

  /// Gives a vector the layout of the space, and sets it to zero.
  /// @param vector The vector to resize.
  template <typename Number>
  void initialize_dof_vector(Vector<Number> &vector) const {
    vector.reinit(tables_->layout());
  }
  /// Sets each constrained entry from its constraint, on the device. Collective.
  /// @param vector A vector of the space.
  /// @throws Error if `vector` has another layout.
  template <typename Number>
  void distribute(Vector<Number> &vector) const {
    detail::distribute(*tables_, vector);
  }
  /// Sets each constrained entry to zero, on the device.
  /// @param vector A vector of the space.
  /// @throws Error if `vector` has another layout.
  template <typename Number>
  void set_zero(Vector<Number> &vector) const {
    tables_->set_zero(vector);
  }

  /// Finds a cell by the index that compare() prints.
  /// @param index The index among the locally owned cells, in deal.II's order.
  /// @return The cell.
  /// @throws std::out_of_range if there is no such cell.
  CellIterator cell(int index) const;

  /// @return The triangulation of the `DoFHandler`.
  const dealii::Triangulation<dim> &get_triangulation() const { return dof_handler_->get_triangulation(); }

  /// @cond INTERNAL
  std::shared_ptr<const detail::CellSpace> get_tables() const { return tables_; }
  /// Collective. Throws an Error that starts with `action` unless `other` has the same cells.
  void require_same_cells(const char *action, const Space &other) const;

private:
  friend class Faces<dim>;

  /// Prepares an object for new cell mappings, which may throw, and returns the step that commits them.
  using GeometryObserver =
      std::function<std::function<void()>(const dealii::Mapping<dim> &, const detail::CellMaps &)>;

  Space(const dealii::Mapping<dim> &mapping, const dealii::DoFHandler<dim> &dof_handler,
        const dealii::AffineConstraints<double> *constraints, const SpaceOptions &options);

  /// Collective. The locally owned cells. Throws if they are not those of the space.
  std::vector<CellIterator> get_unchanged_cells(const char *action) const;
  Coefficient tabulate_cell_sizes() const;
  Vector<double>
  interpolate_components(const dealii::Mapping<dim> &mapping,
                         const std::function<double(const dealii::Point<dim> &, unsigned)> &function) const;
  /// update_geometry() calls `observer` for as long as `owner` exists.
  void add_geometry_observer(std::weak_ptr<const void> owner, GeometryObserver observer) const;

  const dealii::DoFHandler<dim> *dof_handler_;
  std::vector<std::pair<int, int>> levels_and_indices_;
  std::shared_ptr<detail::CellSpace> tables_;
  mutable detail::PositionCache positions_;
  mutable std::optional<Coefficient> cell_sizes_;
  mutable std::vector<std::pair<std::weak_ptr<const void>, GeometryObserver>> geometry_observers_;
  /// @endcond
};

/// @}

namespace detail {

/// Binds a physics on cells and its coefficients to a space.
template <typename Number, int dim, typename Physics, typename... Arguments>
OperatorDescriptor describe_operator(const Space<dim> &space, const Physics &physics,
                                     const Arguments &...coefficients) {
  static_assert(n_sides<Physics> == 0, "quadrille: a physics on faces takes boundary_faces() or "
                                       "interior_faces(), in make_term(), make_load() or make_functional().");
  static_assert(!is_rectangular<Physics>,
                "quadrille: a rectangular physics goes with make_rectangular_operator().");
  const BoundPhysics bound = bind_physics<Number, dim>(*space.get_tables(), physics);
  return {space.get_tables(), bound, flatten_arguments(bound, coefficients...)};
}

} // namespace detail

/// @addtogroup operators
/// @{

/// Makes the operator of a physics. Collective.
/// @tparam Number `double` or `float`.
/// @param space The space of the trial and test functions.
/// @param physics A point-wise physics or a cell functor that `quadrille_add_physics()` has compiled.
/// @param coefficients For each coefficient of the physics: a number, a deal.II tensor, or what `space` has
///                     tabulated.
/// @return The operator, which may outlive `space`.
/// @throws Error if no kernel is compiled for the space, if the coefficients do not match the physics, or if
///         a declaration `isotropic` or `componentwise` is false.
template <typename Number = double, int dim, typename Physics, typename... Arguments>
Operator<Number> make_operator(const Space<dim> &space, const Physics &physics,
                               const Arguments &...coefficients) {
  return Operator<Number>(detail::describe_operator<Number>(space, physics, coefficients...));
}

/// Makes the derivative of `make_operator(space, physics, coefficients...).residual()`. Collective.
/// @tparam Number `double` or `float`.
/// @param space The space of the trial and test functions.
/// @param physics A point-wise physics that is linear or declared `nonlinear`.
/// @param coefficients As for make_operator().
/// @return The derivative at zero; Jacobian::linearize_at() changes that point.
/// @throws Error as make_operator(), or if the physics is nonlinear and not declared so.
template <typename Number = double, int dim, typename Physics, typename... Arguments>
Jacobian<Number> make_jacobian(const Space<dim> &space, const Physics &physics,
                               const Arguments &...coefficients) {
  static_assert(!(detail::is_nonlinear<Physics> && detail::is_cell_functor<Physics>),
                "quadrille: make_jacobian() takes a point-wise physics.");
  static_assert(detail::n_sides<Physics> == 0, "quadrille: a physics on faces goes with make_term().");
  using Derivative = std::conditional_t<detail::is_nonlinear<Physics>, detail::Linearized<Physics>, Physics>;
  const detail::OperatorDescriptor descriptor =
      detail::describe_operator<Number>(space, Derivative{physics}, coefficients...);
  require(descriptor.physics.linear || detail::is_nonlinear<Physics>,
          "make_jacobian: ", descriptor.physics.name,
          " is not linear in the unknown. Declare `static constexpr bool nonlinear = true` in it.");
  return Jacobian<Number>(descriptor);
}

/// Makes an integral over the cells, or an update of point state. Collective.
/// @param space The space of the function that the physics reads.
/// @param physics A point-wise physics that returns a number to integrate, or nothing.
/// @param coefficients As for make_operator().
/// @return The functional.
/// @throws Error as make_operator(), or if the physics has a test function.
template <int dim, typename Physics, typename... Arguments>
Functional make_functional(const Space<dim> &space, const Physics &physics,
                           const Arguments &...coefficients) {
  return Functional(detail::describe_operator<double>(space, physics, coefficients...));
}

/// Computes the inverse of the lumped mass matrix. Under Rule::lobatto the mass matrix is diagonal, but for
/// what hanging nodes add. Collective.
/// @param space The space.
/// @param density The weight of the mass matrix.
/// @return 1 / (v, density) for each shape function v, and 1 in constrained rows.
/// @throws Error if `density` belongs to another space.
template <int dim>
Vector<double> inverse_mass(const Space<dim> &space, const Coefficient &density = 1) {
  return inverse_mass(space.get_tables(), density);
}

/// @}

} // namespace quadrille
