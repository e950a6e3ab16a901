/// @file
/// The arguments and results of a physics at a quadrature point of a face.
///
/// A physics on faces declares `on_boundary` or `on_interior_faces` as a `static constexpr bool`, and takes a
/// quadrille::Face before the arguments of a physics on cells. On interior faces, the value and the gradient
/// are wrapped in quadrille::Sides, and it returns times_jump(), times_mean_gradient(), on_sides() or their
/// sum.
#pragma once

#include <quadrille/matrix_free/pointwise.h>

namespace quadrille {

/// @addtogroup pointwise
/// @{

/// The geometry at a quadrature point of a face: the first parameter of a physics on faces.
/// @tparam T The number type.
/// @tparam dim The space dimension.
template <typename T, int dim>
struct Face {
  Tensor<T, dim> normal; ///< The unit normal, from the inside to the outside.
  /// The reciprocal of the cell's extent along the normal. On an interior face, the mean over both cells.
  T inverse_length;
};

/// A quantity on both sides of an interior face.
/// @tparam X The type of the quantity on one side.
template <typename X>
struct Sides {
  X inside;  ///< On the side that the normal points away from.
  X outside; ///< On the side that the normal points to.

  /// Adds side by side.
  /// @param a The first summand.
  /// @param b The second summand.
  /// @return The sums on both sides.
  QUADRILLE_FUNCTION friend Sides operator+(const Sides &a, const Sides &b) {
    return {a.inside + b.inside, a.outside + b.outside};
  }
};

/// The jump [x] across a face.
/// @tparam X The type of the quantity on one side.
/// @param x The quantity.
/// @return `x.inside - x.outside`.
template <typename X>
QUADRILLE_FUNCTION auto jump(const Sides<X> &x) {
  using Plain = typename detail::NumberIn<X>::Type;
  return static_cast<Plain>(x.inside) - static_cast<Plain>(x.outside);
}

/// The mean {x} over both sides of a face.
/// @tparam X The type of the quantity on one side.
/// @param x The quantity.
/// @return `(x.inside + x.outside) / 2`.
template <typename X>
QUADRILLE_FUNCTION auto mean(const Sides<X> &x) {
  using Plain = typename detail::NumberIn<X>::Type;
  auto sum = static_cast<Plain>(x.inside) + static_cast<Plain>(x.outside);
  return typename detail::ScalarOf<decltype(sum)>::Type(0.5F) * sum;
}

/// Combines separate terms for the test functions of each side. Each term comes from times_value(),
/// times_gradient() or their sum.
/// @tparam V,G The types of the parts of each term.
/// @param inside The term with the inside's test function.
/// @param outside The term with the outside's test function.
/// @return The Integrand of their sum.
template <typename V, typename G>
QUADRILLE_FUNCTION auto on_sides(const Integrand<V, G> &inside, const Integrand<V, G> &outside) {
  const auto both = [](const auto &a, const auto &b) QUADRILLE_INLINE {
    using Part = std::decay_t<decltype(a)>;
    if constexpr (std::is_same_v<Part, Absent>)
      return Absent{};
    else
      return Sides<Part>{a, b};
  };
  auto value = both(inside.value, outside.value);
  auto gradient = both(inside.gradient, outside.gradient);
  return Integrand<decltype(value), decltype(gradient)>{value, gradient};
}

/// The term ⟨[v], factor⟩.
/// @tparam X The type of the factor.
/// @param factor A scalar for one component, and a vector for several.
/// @return The Integrand of the term.
template <typename X>
QUADRILLE_FUNCTION auto times_jump(const X &factor) {
  auto inside = times_value(factor);
  return on_sides(inside, times_value(-inside.value));
}

/// The term ⟨{∇v}, factor⟩.
/// @tparam Entry The number type, or the row type of a matrix.
/// @tparam n The number of entries or rows.
/// @param factor A vector for one component, and a matrix with one row per component for several.
/// @return The Integrand of the term.
template <typename Entry, int n>
QUADRILLE_FUNCTION auto times_mean_gradient(const Tensor<Entry, n> &factor) {
  auto half = times_gradient(typename detail::ScalarOf<Entry>::Type(0.5F) * factor);
  return on_sides(half, half);
}

/// @}

} // namespace quadrille
