/// @file
/// A type-erased operator or preconditioner.
#pragma once

#include <quadrille/blas/detail/vector_checks.h>
#include <quadrille/blas/vector.h>

#include <functional>

namespace quadrille {

/// A function that computes dst = A src. Calls are collective.
/// @tparam Number The number type of the vectors.
/// @ingroup vectors
template <typename Number>
using ApplyFunction = std::function<void(Vector<Number> &dst, const Vector<Number> &src)>;

/// Wraps the `vmult()` of an object.
/// @tparam Number The number type of the vectors.
/// @tparam Matrix A type with `vmult(dst, src)`.
/// @param matrix The operator or preconditioner. It must outlive the result.
/// @return A function that calls `matrix.vmult(dst, src)`.
/// @ingroup vectors
template <typename Number, typename Matrix>
ApplyFunction<Number> make_apply_function(const Matrix &matrix) {
  return [&matrix](Vector<Number> &dst, const Vector<Number> &src) { matrix.vmult(dst, src); };
}

} // namespace quadrille
