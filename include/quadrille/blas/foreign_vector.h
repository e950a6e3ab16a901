/// @file
/// Lets operators on Quadrille's vectors accept the vectors of another library.
#pragma once

#include <quadrille/blas/detail/vector_adapter.h>
#include <quadrille/blas/detail/vector_checks.h>
#include <quadrille/blas/vector.h>

namespace quadrille {

/// Describes the vector type of another library. quadrille/dealii/vector.h specializes it for deal.II's.
///
/// A specialization has the type `Number`; the constant `on_device`, true if the entries are in device
/// memory; and the static functions `get_blocks(v)`, which returns the locally owned entries as a
/// `std::vector` of blas::Span, `zero_out_ghosts(v)` and `reinit(v, layout)`.
/// @tparam V The vector type.
/// @ingroup vectors
template <typename V>
struct ForeignVectorTraits {};

/// Satisfied by the types for which ForeignVectorTraits is specialized.
/// @tparam V The vector type.
/// @ingroup vectors
template <typename V>
concept ForeignVector = requires { typename ForeignVectorTraits<V>::Number; };

/// A base class that adds overloads for foreign vectors to an operator. A foreign vector is used without a
/// copy if its memory space and number type match the operator's.
/// @tparam Derived The operator. It has `layout()`, implements its products for Vector, and names the
///   overloads that it supports in using-declarations.
/// @tparam T The number type of the operator.
/// @ingroup vectors
template <typename Derived, typename T>
class ForeignVectorSupport {
public:
  /// Gives a vector the layout of the operator. Collective.
  /// @tparam V The foreign vector type.
  /// @param vector The vector to resize.
  /// @throws Error if `V` is a serial type and the operator is distributed over several ranks.
  template <ForeignVector V>
  void initialize_dof_vector(V &vector) const {
    ForeignVectorTraits<V>::reinit(vector, *get_derived().layout());
  }

  /// Computes dst = A src. Collective.
  /// @tparam V The foreign vector type.
  /// @param dst The result.
  /// @param src The input.
  /// @throws Error if `dst` is `src`, or if the locally owned size of either differs from the operator's.
  template <ForeignVector V>
  void vmult(V &dst, const V &src) const {
    call_with_adapted_vectors("vmult", dst, src, false,
                              [&](auto &y, const auto &x) { get_derived().vmult(y, x); });
  }

  /// Computes dst += A src. Collective.
  /// @tparam V The foreign vector type.
  /// @param dst The result.
  /// @param src The input.
  /// @throws Error if `dst` is `src`, or if the locally owned size of either differs from the operator's.
  template <ForeignVector V>
  void vmult_add(V &dst, const V &src) const {
    call_with_adapted_vectors("vmult_add", dst, src, true,
                              [&](auto &y, const auto &x) { get_derived().vmult_add(y, x); });
  }

  /// Computes dst = Aᵀ src. Collective.
  /// @tparam V The foreign vector type.
  /// @param dst The result.
  /// @param src The input.
  /// @throws Error if `dst` is `src`, or if the locally owned size of either differs from the operator's.
  template <ForeignVector V>
  void Tvmult(V &dst, const V &src) const {
    call_with_adapted_vectors("Tvmult", dst, src, false,
                              [&](auto &y, const auto &x) { get_derived().Tvmult(y, x); });
  }

  /// Computes dst += Aᵀ src. Collective.
  /// @tparam V The foreign vector type.
  /// @param dst The result.
  /// @param src The input.
  /// @throws Error if `dst` is `src`, or if the locally owned size of either differs from the operator's.
  template <ForeignVector V>
  void Tvmult_add(V &dst, const V &src) const {
    call_with_adapted_vectors("Tvmult_add", dst, src, true,
                              [&](auto &y, const auto &x) { get_derived().Tvmult_add(y, x); });
  }

  /// Calls a function with two foreign vectors presented as Vector. If each block of a block vector has the
  /// operator's size, there is one call per block; otherwise the blocks are concatenated. Collective.
  /// @tparam V The foreign vector type.
  /// @tparam Function Callable as `function(Vector<T> &dst, const Vector<T> &src)`.
  /// @param function_name The name of the caller, for error messages.
  /// @param dst The result. Its ghost entries are set to zero.
  /// @param src The input.
  /// @param reads_dst Whether `function` reads the previous values of `dst`.
  /// @param function The operation.
  /// @throws Error if `dst` is `src`, or if the locally owned size of either differs from the operator's.
  template <typename V, typename Function>
  void call_with_adapted_vectors(const char *function_name, V &dst, const V &src, bool reads_dst,
                                 const Function &function) const {
    adapter_.apply(function_name, *get_derived().layout(), dst, src, reads_dst, function);
  }

private:
  const Derived &get_derived() const { return static_cast<const Derived &>(*this); }

  mutable detail::VectorAdapter<T> adapter_;
};

} // namespace quadrille
