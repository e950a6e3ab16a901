// Deduces the parameters of a point-wise physics by testing which calls are well-formed.
#pragma once

#include <quadrille/matrix_free/form/properties.h>
#include <quadrille/matrix_free/pointwise_faces.h>
#include <quadrille/matrix_free/tables.h>

#include <utility>
#include <vector>

namespace quadrille::detail {

struct PhysicsParameters {
  static constexpr int max_count = 16;

  bool found = false, value = false, gradient = false;
  int count = 0;                 ///< Of the coefficients, which follow the value and the gradient.
  int sizes[max_count + 1] = {}; ///< The number of scalars in each coefficient.
  bool written[max_count + 1] = {};

  /// The offset of coefficient k in the flat list of scalars.
  constexpr int get_offset(int k) const { return k == 0 ? 0 : get_offset(k - 1) + sizes[k - 1]; }

  constexpr std::uint64_t get_written_mask() const {
    std::uint64_t bits = 0;
    for (int k = 0; k < count && get_offset(k + 1) < 64; ++k)
      bits |= written[k] ? (std::uint64_t{1} << get_offset(k + 1)) - (std::uint64_t{1} << get_offset(k)) : 0;
    return bits;
  }
};

template <typename T, int dim, int size>
using CoefficientType =
    std::conditional_t<size == 1, T, std::conditional_t<size == dim, Tensor<T, dim>, Matrix<T, dim>>>;

/// Converts to any coefficient type.
template <int dim>
struct AnyCoefficient : Tensor<double, dim>, Matrix<double, dim> {
  operator double &() const; // NOLINT(google-explicit-constructor)
};

template <typename Physics, typename... Arguments>
concept PhysicsCallableWith =
    requires(const Physics &physics) { physics.template operator()<double>(std::declval<Arguments>()...); };

/// Tests calls that start with the Leading arguments.
template <typename Physics, int dim, typename... Leading>
struct CallProbe {
  /// Whether the physics accepts sizeof...(k) coefficients, of which the one at `index` is a Candidate.
  template <int index, typename Candidate, int... k>
  static constexpr bool accepts(std::integer_sequence<int, k...> /*each*/) {
    return PhysicsCallableWith<Physics, Leading...,
                               std::conditional_t<k == index, Candidate, AnyCoefficient<dim> &>...>;
  }

  template <int... k>
  static constexpr void deduce_coefficients(PhysicsParameters &p,
                                            [[maybe_unused]] std::integer_sequence<int, k...> each) {
    using Vector = Tensor<double, dim>;
    ((p.sizes[k] = accepts<k, double &>(each) ? 1 : accepts<k, Vector &>(each) ? dim : dim * dim), ...);
    ((p.written[k] =
          !accepts<k, double>(each) && !accepts<k, Vector>(each) && !accepts<k, Matrix<double, dim>>(each)),
     ...);
  }

  template <int count = 0>
  static constexpr PhysicsParameters deduce_parameters(bool value, bool gradient) {
    PhysicsParameters p{false, value, gradient, count};
    if constexpr (accepts<-1, int>(std::make_integer_sequence<int, count>())) {
      p.found = true;
      deduce_coefficients(p, std::make_integer_sequence<int, count>());
    } else if constexpr (count < PhysicsParameters::max_count) {
      return deduce_parameters<count + 1>(value, gradient);
    } else {
      p.count = 0;
    }
    return p;
  }
};

/// A Value converts to a scalar coefficient and a Gradient to a vector one, so calls with fewer of them are
/// tested first.
template <typename Physics, int dim, typename V, typename G, typename... First>
constexpr PhysicsParameters find_parameters() {
  if constexpr (constexpr PhysicsParameters none =
                    CallProbe<Physics, dim, First...>::deduce_parameters(false, false);
                none.found)
    return none;
  else if constexpr (constexpr PhysicsParameters v =
                         CallProbe<Physics, dim, First..., V>::deduce_parameters(true, false);
                     v.found)
    return v;
  else if constexpr (constexpr PhysicsParameters g =
                         CallProbe<Physics, dim, First..., G>::deduce_parameters(false, true);
                     g.found)
    return g;
  else
    return CallProbe<Physics, dim, First..., V, G>::deduce_parameters(true, true);
}

/// For n components on each side.
template <typename Physics, int dim, int n>
constexpr PhysicsParameters get_parameters() {
  using V = Value<double, n>;
  using G = Gradient<double, dim, n>;
  if constexpr (n_sides<Physics> == 0)
    return find_parameters<Physics, dim, V, G>();
  else if constexpr (n_sides<Physics> == 1)
    return find_parameters<Physics, dim, V, G, Face<double, dim>>();
  else
    return find_parameters<Physics, dim, Sides<V>, Sides<G>, Face<double, dim>>();
}

} // namespace quadrille::detail
