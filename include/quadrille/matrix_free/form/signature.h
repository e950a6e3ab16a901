// Deduces from the type of a physics what to evaluate and what to integrate, and calls it.
#pragma once

#include <quadrille/matrix_free/form/parameters.h>

namespace quadrille::detail {

/// The Integrand that Result is or derives from. For any other type, both parts are Absent.
template <typename V, typename G>
Integrand<V, G> deduce_integrand(const Integrand<V, G> *);
template <typename Result>
concept DerivedFromIntegrand = requires(const Result *result) { detail::deduce_integrand(result); };

template <typename Result>
struct IntegrandOf {
  using Type = Integrand<Absent, Absent>;
};
template <DerivedFromIntegrand Result>
struct IntegrandOf<Result> {
  using Type = decltype(detail::deduce_integrand(std::declval<const Result *>()));
};

/// X if Part is or derives from Sides<X>, and otherwise Absent.
template <typename X>
X deduce_side(const Sides<X> *);
template <typename Part>
concept DerivedFromSides = requires(const Part *part) { detail::deduce_side(part); };

template <typename Part>
struct SideOf {
  using Type = Absent;
};
template <DerivedFromSides Part>
struct SideOf<Part> {
  using Type = decltype(detail::deduce_side(std::declval<const Part *>()));
};

/// The number of components in the factor of a test function's value, and in that of its gradient. A pointer
/// argument also accepts derived types, such as Gradient.
constexpr int count_value_components(const void * /*scalar*/) { return 1; }
template <int n>
constexpr int count_value_components(const Tensor<double, n> * /*vector*/) {
  return n;
}
constexpr int count_gradient_components(const void * /*vector*/) { return 1; }
template <int dim, int n>
constexpr int count_gradient_components(const Tensor<Tensor<double, dim>, n> * /*matrix*/) {
  return n;
}

/// The uniform interface through which kernels call a physics of n components. On an interior face, the
/// inside's components precede the outside's. Coefficients are a flat list of scalars.
template <typename Physics, int dim, int n, bool = is_cell_functor<Physics>>
class Signature {
  static constexpr bool two_sided = n_sides<Physics> == 2;
  static constexpr int per_side = two_sided ? n / 2 : n;
  static constexpr PhysicsParameters parameters = get_parameters<Physics, dim, per_side>();
  static_assert(
      parameters.found || n_sides<Physics> == 0,
      "quadrille: a physics on faces takes a Face<T, dim> first, and then what a physics on cells takes. On "
      "interior faces the value is a Sides<Value<T, n>>, and the gradient a Sides<Gradient<T, dim, n>>.");
  static_assert(
      parameters.found,
      "quadrille: a physics needs a const operator() whose first template parameter is the number type "
      "T. It takes Value<T, n>, Gradient<T, dim, n> or both in that order, then a T, a Tensor<T, dim> "
      "or a Matrix<T, dim> for each coefficient, up to 16.");

public:
  static constexpr bool reads_value = parameters.value, reads_gradient = parameters.gradient;
  /// The list starts with the scalars of a Face, which the kernel computes.
  static constexpr int n_face_scalars = n_sides<Physics> > 0 ? dim + 1 : 0;
  /// It ends with the linearization point of a Jacobian, whose scalars are stored per point.
  static constexpr int n_state = 0;
  static constexpr int n_coefficients = n_face_scalars + parameters.get_offset(parameters.count);
  /// A bit for each scalar after those of the Face that the physics takes by non-const reference.
  static constexpr std::uint64_t written = parameters.get_written_mask();
  static constexpr bool isotropic = is_isotropic<Physics>;
  static_assert(n_coefficients <= max_coefficients,
                "quadrille: the coefficients of a physics may have at most 48 scalars in total.");

  /// The number of scalars in each coefficient.
  static std::vector<int> get_sizes() { return {parameters.sizes, parameters.sizes + parameters.count}; }

private:
  template <int k, typename T>
  using Argument = CoefficientType<T, dim, parameters.sizes[k]>;

  /// Entry e of a scalar, a vector or a matrix.
  template <typename T, typename Coefficient>
  QUADRILLE_FUNCTION static T &get_entry(Coefficient &coefficient, [[maybe_unused]] int e) {
    if constexpr (std::is_same_v<Coefficient, T>)
      return coefficient;
    else if constexpr (std::is_same_v<Coefficient, Tensor<T, dim>>)
      return coefficient[e];
    else
      return coefficient[e / dim][e % dim];
  }

  /// Coefficient k in its declared type, for the duration of a call. The destructor writes back modified
  /// values.
  template <int k, typename T>
  struct CoefficientArgument {
    static constexpr int first = n_face_scalars + parameters.get_offset(k), size = parameters.sizes[k];
    static constexpr bool is_written = parameters.written[k];

    QUADRILLE_FUNCTION explicit CoefficientArgument(T *all) : values(all + first) {
      QUADRILLE_UNROLL
      for (int e = 0; e < size; ++e)
        get_entry<T>(argument, e) = values[e];
    }
    QUADRILLE_FUNCTION ~CoefficientArgument() {
      QUADRILLE_UNROLL
      for (int e = 0; e < size; ++e)
        if constexpr (is_written)
          values[e] = get_entry<T>(argument, e);
    }
    QUADRILLE_FUNCTION Argument<k, T> &get() { return argument; }

    T *values;
    Argument<k, T> argument;
  };

  template <typename T, int... k>
  QUADRILLE_FUNCTION static auto invoke(const Physics &physics,
                                        [[maybe_unused]] const PointData<T, dim, n> &in,
                                        [[maybe_unused]] T *c, std::integer_sequence<int, k...> /*each*/) {
    if constexpr (reads_value && reads_gradient)
      return call_physics(physics, c, make_part<Value<T, per_side>>(in.value),
                          make_part<Gradient<T, dim, per_side>>(in.gradient),
                          CoefficientArgument<k, T>(c).get()...);
    else if constexpr (reads_value)
      return call_physics(physics, c, make_part<Value<T, per_side>>(in.value),
                          CoefficientArgument<k, T>(c).get()...);
    else if constexpr (reads_gradient)
      return call_physics(physics, c, make_part<Gradient<T, dim, per_side>>(in.gradient),
                          CoefficientArgument<k, T>(c).get()...);
    else
      return call_physics(physics, c, CoefficientArgument<k, T>(c).get()...);
  }

  template <typename T, typename... Arguments>
  QUADRILLE_FUNCTION static auto call_physics(const Physics &physics, [[maybe_unused]] const T *face_scalars,
                                              Arguments &&...arguments) {
    if constexpr (n_face_scalars > 0)
      return physics.template operator()<T>(
          Face<T, dim>{Tensor<T, dim>::from([&](int d) QUADRILLE_INLINE { return face_scalars[d]; }),
                       face_scalars[dim]},
          static_cast<Arguments &&>(arguments)...);
    else
      return physics.template operator()<T>(static_cast<Arguments &&>(arguments)...);
  }

  /// The values or the gradients of all components, in the type that the physics takes.
  template <typename Part, typename Entry>
  QUADRILLE_FUNCTION static auto make_part(const Tensor<Entry, n> &all) {
    if constexpr (two_sided && per_side == 1)
      return Sides<Part>{{all[0]}, {all[1]}};
    else if constexpr (two_sided)
      return Sides<Part>{{slice<0, per_side>(all)}, {slice<per_side, per_side>(all)}};
    else if constexpr (n == 1)
      return Part{all[0]};
    else
      return Part{all};
  }

  /// The inverse of make_part(): copies a part of the result to the entries of all components.
  template <typename Entry, int size, typename Part>
  QUADRILLE_FUNCTION static void store_part(Tensor<Entry, size> &all, const Part &part) {
    if constexpr (two_sided && per_side == 1)
      all = {{part.inside, part.outside}};
    else if constexpr (two_sided)
      all = join(part.inside, part.outside);
    else if constexpr (size == 1)
      all[0] = part;
    else
      all = part;
  }

  using CoefficientIndices = std::make_integer_sequence<int, parameters.count>;
  using Result = decltype(invoke<double>(std::declval<Physics>(), {}, nullptr, CoefficientIndices{}));

  using Tested = typename IntegrandOf<Result>::Type;
  template <typename X>
  using OneSide = std::conditional_t<two_sided, typename SideOf<X>::Type, X>;
  using ResultValue = OneSide<decltype(Tested::value)>;
  using ResultGradient = OneSide<decltype(Tested::gradient)>;
  static_assert(std::is_same_v<ResultValue, Absent> == std::is_same_v<decltype(Tested::value), Absent> &&
                    std::is_same_v<ResultGradient, Absent> ==
                        std::is_same_v<decltype(Tested::gradient), Absent>,
                "quadrille: a physics on interior faces returns times_jump(), times_mean_gradient(), "
                "on_sides() or their sum.");

public:
  /// A scalar result is an expression to integrate. It is tested with the value of the first component.
  static constexpr bool is_expression = std::is_convertible_v<Result, double>;
  static constexpr bool tests_value = is_expression || !std::is_same_v<ResultValue, Absent>;
  static constexpr bool tests_gradient = !std::is_same_v<ResultGradient, Absent>;
  static_assert(tests_value || tests_gradient || (std::is_void_v<Result> && written != 0),
                "quadrille: a physics returns times_value(), times_gradient() or their sum; or a number to "
                "integrate; or nothing, if it takes a coefficient by reference and changes it.");
  /// The result of a rectangular physics gives the number of test components.
  static constexpr int n_test_components =
      !is_rectangular<Physics> ? n
      : tests_gradient ? detail::count_gradient_components(static_cast<const ResultGradient *>(nullptr))
                       : detail::count_value_components(static_cast<const ResultValue *>(nullptr));
  static constexpr int tests_per_side = two_sided ? per_side : n_test_components;
  static_assert(std::is_same_v<ResultValue, Absent> ||
                    std::is_convertible_v<ResultValue, std::conditional_t<tests_per_side == 1, double,
                                                                          Tensor<double, tests_per_side>>>,
                "quadrille: times_value() takes a number for one component, and a vector for several.");
  static_assert(
      !tests_gradient ||
          std::is_same_v<ResultGradient, std::conditional_t<tests_per_side == 1, Tensor<double, dim>,
                                                            Matrix<double, tests_per_side, dim>>>,
      "quadrille: times_gradient() takes a vector for one component, and a matrix for several.");

  /// Sets the parts of `out` that the physics tests, and the coefficients that it modifies.
  template <typename T>
  QUADRILLE_FUNCTION static void call(const Physics &physics, const PointData<T, dim, n> &in, T *coefficients,
                                      [[maybe_unused]] PointData<T, dim, n_test_components> &out) {
    if constexpr (std::is_void_v<Result>) {
      invoke(physics, in, coefficients, CoefficientIndices{});
    } else if constexpr (is_expression) {
      out.value = {};
      out.value[0] = invoke(physics, in, coefficients, CoefficientIndices{});
    } else {
      auto result = invoke(physics, in, coefficients, CoefficientIndices{});
      if constexpr (tests_value)
        store_part(out.value, result.value);
      if constexpr (tests_gradient)
        store_part(out.gradient, result.gradient);
    }
  }
};

/// A cell functor declares the flags that are deduced for a point-wise physics.
template <typename Functor, int dim, int n>
class Signature<Functor, dim, n, true> {
public:
  static constexpr bool reads_value = Functor::evaluates != Parts::gradients;
  static constexpr bool reads_gradient = Functor::evaluates != Parts::values;
  static constexpr bool tests_value = Functor::integrates != Parts::gradients;
  static constexpr bool tests_gradient = Functor::integrates != Parts::values;
  static constexpr int n_test_components = n, n_face_scalars = 0, n_state = 0,
                       n_coefficients = Functor::n_coefficients;
  static constexpr std::uint64_t written = 0;
  static constexpr bool isotropic = false, is_expression = false;
  static std::vector<int> get_sizes() { return std::vector<int>(n_coefficients, 1); }
};

} // namespace quadrille::detail
