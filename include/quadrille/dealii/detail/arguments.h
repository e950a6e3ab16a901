// Converts the coefficients that users pass, and the results of their functions, to scalar coefficients.
#pragma once

#include <quadrille/matrix_free/execution/bound_physics.h>

#include <deal.II/base/point.h>

namespace quadrille::detail {

/// The scalar components of a number, or of a deal.II tensor of rank 1 or 2.
template <typename V>
struct ValueTraits {
  static constexpr int size = 1;
  static double get_component(double value, int /*k*/) { return value; }
  static Coefficient make_result(const Coefficients &components) { return components[0]; }
};

template <typename V>
  requires(V::rank > 0)
struct ValueTraits<V> {
  static_assert(V::rank <= 2, "quadrille: a coefficient is a number, a vector or a matrix.");
  static constexpr int size = power(V::dimension, V::rank);
  static double get_component(const V &value, int k) {
    if constexpr (V::rank == 1)
      return value[k];
    else
      return value[k / V::dimension][k % V::dimension];
  }
  static Coefficients make_result(const Coefficients &components) { return components; }
};

/// Collective. Tabulates function(cell, q), where q is 0 for CoefficientKind::per_cell.
template <typename F>
auto tabulate(const std::shared_ptr<const PointSet> &points, CoefficientKind kind, const F &function) {
  using Traits = ValueTraits<decltype(function(0, 0))>;
  const int length = kind == CoefficientKind::per_cell ? 1 : points->get_arrangement().points_per_cell;
  return Traits::make_result(
      Coefficient::tabulate(points, kind, Traits::size, [&](int cell, std::span<double> values) {
        for (int q = 0; q < length; ++q) {
          const auto value = function(cell, q);
          for (int k = 0; k < Traits::size; ++k)
            values[k * length + q] = Traits::get_component(value, k);
        }
      }));
}

/// Collective. Tabulates function(position, cell, q). The points of a cell are visited in ascending order.
template <int dim, typename F>
auto tabulate_at_positions(const std::shared_ptr<const PointSet> &points, const F &function) {
  std::vector<double> coordinates(points->get_arrangement().points_per_cell * dim);
  return detail::tabulate(points, CoefficientKind::per_point, [&](int cell, int q) {
    if (q == 0)
      points->compute_positions(cell, coordinates);
    dealii::Point<dim> position;
    for (int d = 0; d < dim; ++d)
      position[d] = coordinates[q * dim + d];
    return function(position, cell, q);
  });
}

template <typename Argument>
Coefficients get_components(const Argument &argument) {
  if constexpr (std::is_base_of_v<std::vector<Coefficient>, Argument>) {
    return argument;
  } else if constexpr (ValueTraits<Argument>::size == 1) {
    return {Coefficient(argument)};
  } else {
    Coefficients components;
    for (int k = 0; k < ValueTraits<Argument>::size; ++k)
      components.emplace_back(ValueTraits<Argument>::get_component(argument, k));
    return components;
  }
}

/// The components of all arguments. Throws unless each has as many as the physics' parameter.
template <typename... Arguments>
Coefficients flatten_arguments(const BoundPhysics &physics, const Arguments &...arguments) {
  const std::vector<Coefficients> lists{detail::get_components(arguments)...};
  require(lists.size() == physics.sizes.size(), physics.name, " takes ", physics.sizes.size(),
          " coefficients, and got ", lists.size(), ". Pass a number, a tensor or a tabulated one for each.");
  Coefficients components;
  for (std::size_t k = 0; k < lists.size(); ++k) {
    require(std::ssize(lists[k]) == physics.sizes[k], "coefficient ", k + 1, " of ", physics.name, " has ",
            physics.sizes[k], " components, and got ", lists[k].size(), ".");
    components.insert(components.end(), lists[k].begin(), lists[k].end());
  }
  return components;
}

} // namespace quadrille::detail
