/// @file
/// Level-1 BLAS on device memory.
#pragma once

#include <quadrille/blas/detail/result_buffer.h>
#include <quadrille/blas/scalar.h>
#include <quadrille/blas/span.h>
#include <quadrille/blas/workspace.h>

#include <array>
#include <span>

namespace quadrille::blas {

/// The level-1 BLAS operations for one stream and one number type. Inputs precede outputs, as in BLAS.
/// Threads may share a handle.
///
/// Operands are *incompatible* if they differ in size or partition, if an output partly overlaps another
/// operand, or if a device scalar lies in an output. An output may be the same array as an input. A result
/// array is *invalid* if its size is not the number of results, or if it overlaps an operand. Both are
/// checked before anything is written.
///
/// A reduction that returns its result waits for the stream. One that writes its result to device memory
/// waits only if the vectors are distributed over several ranks. No other operation waits.
/// @tparam T float, double or std::complex of either.
/// @ingroup vectors
template <typename T>
class Handle {
public:
  /// An input vector.
  using In = Span<const T>;
  /// An output vector.
  using Out = Span<T>;
  /// The operands of one dot product.
  struct Pair {
    In x; ///< The conjugated vector.
    In y; ///< The other vector.
  };
  /// The maximum number of distinct vectors in one call.
  static constexpr int max_vectors = 4;
  /// The maximum number of dot products in one call.
  static constexpr int max_pairs = 10;

  /// Creates a handle without allocating memory.
  /// @param stream The stream of all operations.
  /// @throws Error if `stream` is `cudaStreamPerThread`.
  explicit Handle(Stream stream = nullptr) : workspace_(stream) {}
  /// @return The workspace of the reductions.
  Workspace &workspace() { return workspace_; }

  /// Sets x_i = a.
  /// @param a The value.
  /// @param x The output.
  /// @throws Error if the operands are incompatible.
  void fill(const Scalar<T> &a, Out x) const;

  /// Sets y = x.
  /// @param x The source.
  /// @param y The destination.
  /// @throws Error if the operands are incompatible.
  void copy(In x, Out y) const;

  /// Sets y = x, converting between float and double.
  /// @param x The source.
  /// @param y The destination.
  /// @throws Error if the operands are incompatible.
  void copy(Span<const OtherPrecision<T>> x, Out y) const;

  /// Exchanges the entries of two vectors.
  /// @param x,y The vectors.
  /// @throws Error if the operands are incompatible.
  void swap(Out x, Out y) const;

  /// Computes x = a x.
  /// @param a The factor.
  /// @param x The vector to scale.
  /// @throws Error if the operands are incompatible.
  void scal(const Scalar<T> &a, Out x) const;

  /// Computes y += a x.
  /// @param a The factor of `x`.
  /// @param x The input.
  /// @param y The vector to update.
  /// @throws Error if the operands are incompatible.
  void axpy(const Scalar<T> &a, In x, Out y) const;

  /// Computes y = a x + b y.
  /// @param a The factor of `x`.
  /// @param x The input.
  /// @param b The factor of `y`. Zero discards `y`, even if it holds NaN.
  /// @param y The vector to update.
  /// @throws Error if the operands are incompatible.
  void axpby(const Scalar<T> &a, In x, const Scalar<T> &b, Out y) const;

  /// Computes z_i = x_i y_i.
  /// @param x,y The factors.
  /// @param z The output.
  /// @throws Error if the operands are incompatible.
  void multiply(In x, In y, Out z) const;

  /// Computes z_i = x_i / y_i.
  /// @param x The numerators.
  /// @param y The denominators.
  /// @param z The output.
  /// @throws Error if the operands are incompatible.
  void divide(In x, In y, Out z) const;

  /// Computes the dot product. Collective.
  /// @param x,y The vectors.
  /// @return Σ conj(x_i) y_i.
  /// @throws Error if the operands are incompatible.
  T dot(In x, In y) {
    return reduce_to_host<T>([&](auto buffer) { compute_dot(x, y, buffer); })[0];
  }

  /// Computes Σ conj(x_i) y_i into device memory. Collective.
  /// @param x,y The vectors.
  /// @param result One entry in device memory.
  /// @throws Error if the operands are incompatible or the result array is invalid.
  void dot(In x, In y, Out result) { compute_dot(x, y, make_device_buffer(result)); }

  /// Computes the dot product without conjugation. Collective.
  /// @param x,y The vectors.
  /// @return Σ x_i y_i.
  /// @throws Error if the operands are incompatible.
  T dotu(In x, In y) {
    return reduce_to_host<T>([&](auto buffer) { compute_dotu(x, y, buffer); })[0];
  }

  /// Computes Σ x_i y_i into device memory. Collective.
  /// @param x,y The vectors.
  /// @param result One entry in device memory.
  /// @throws Error if the operands are incompatible or the result array is invalid.
  void dotu(In x, In y, Out result) { compute_dotu(x, y, make_device_buffer(result)); }

  /// Sums the magnitudes. Collective.
  /// @param x The vector.
  /// @return Σ |re x_i| + |im x_i|.
  Real<T> asum(In x) {
    return reduce_to_host<Real<T>>([&](auto buffer) { compute_asum(x, buffer); })[0];
  }

  /// Computes Σ |re x_i| + |im x_i| into device memory. Collective.
  /// @param x The vector.
  /// @param result One entry in device memory.
  /// @throws Error if the result array is invalid.
  void asum(In x, Span<Real<T>> result) { compute_asum(x, make_device_buffer(result)); }

  /// Computes the Euclidean norm, which overflows or underflows only if the result does. Collective.
  /// @param x The vector.
  /// @return The norm.
  Real<T> nrm2(In x) { return norms({x})[0]; }

  /// Computes the Euclidean norm into device memory. Collective.
  /// @param x The vector.
  /// @param result One entry in device memory.
  /// @throws Error if the result array is invalid.
  void nrm2(In x, Span<Real<T>> result) { norms({x}, result); }

  /// Finds the entry of largest magnitude |re x_i| + |im x_i|. Collective.
  /// @param x The vector.
  /// @return The global index, from 0, of the first NaN, or else of the first largest entry; -1 if `x` is
  ///   empty.
  GlobalIndex iamax(In x) {
    return reduce_to_host<GlobalIndex>([&](auto buffer) { compute_iamax(x, buffer); })[0];
  }

  /// Computes the index that iamax(In) returns into device memory. Collective.
  /// @param x The vector.
  /// @param result One entry in device memory.
  /// @throws Error if the result array is invalid.
  void iamax(In x, Span<GlobalIndex> result) { compute_iamax(x, make_device_buffer(result)); }

  /// Computes several dot products, reading each vector once: `auto [xx, xy] = dots({{x, x}, {x, y}})`.
  /// Collective.
  /// @tparam k The number of pairs.
  /// @param pairs The operands.
  /// @return dot() of each pair.
  /// @throws Error if the operands are incompatible, or exceed max_vectors or max_pairs.
  template <std::size_t k>
  std::array<T, k> dots(const Pair (&pairs)[k]) {
    return reduce_to_host<T, k>([&](auto buffer) { compute_dots(nullptr, pairs, buffer); });
  }

  /// Computes several dot products into device memory, reading each vector once. Collective.
  /// @tparam k The number of pairs.
  /// @param pairs The operands.
  /// @param results `k` entries in device memory.
  /// @throws Error if the operands are incompatible or exceed max_vectors or max_pairs, or if the result
  ///   array is invalid.
  template <std::size_t k>
  void dots(const Pair (&pairs)[k], Out results) {
    compute_dots(nullptr, pairs, make_device_buffer(results));
  }

  /// Computes y = a x + b y and then dot products, in one pass. Collective.
  /// @tparam k The number of pairs.
  /// @param a,x,b,y The arguments of axpby().
  /// @param pairs The operands of the dot products. They may include `x` and `y`.
  /// @return dot() of each pair, with the updated `y`.
  /// @throws Error if the operands are incompatible, or exceed max_vectors or max_pairs.
  template <std::size_t k>
  std::array<T, k> axpby_dots(const Scalar<T> &a, In x, const Scalar<T> &b, Out y, const Pair (&pairs)[k]) {
    const Update update{a, b, x, y};
    return reduce_to_host<T, k>([&](auto buffer) { compute_dots(&update, pairs, buffer); });
  }

  /// Computes y = a x + b y and then dot products into device memory, in one pass. Collective.
  /// @tparam k The number of pairs.
  /// @param a,x,b,y The arguments of axpby().
  /// @param pairs The operands of the dot products. They may include `x` and `y`.
  /// @param results `k` entries in device memory.
  /// @throws Error if the operands are incompatible or exceed max_vectors or max_pairs, or if the result
  ///   array is invalid.
  template <std::size_t k>
  void axpby_dots(const Scalar<T> &a, In x, const Scalar<T> &b, Out y, const Pair (&pairs)[k], Out results) {
    const Update update{a, b, x, y};
    compute_dots(&update, pairs, make_device_buffer(results));
  }

  /// Computes several Euclidean norms in one pass. Collective.
  /// @tparam k The number of vectors.
  /// @param vectors The vectors.
  /// @return nrm2() of each vector.
  /// @throws Error if the operands are incompatible, or if `k` exceeds max_vectors.
  template <std::size_t k>
  std::array<Real<T>, k> norms(const In (&vectors)[k]) {
    return reduce_to_host<Real<T>, k>([&](auto buffer) { compute_norms(vectors, buffer); });
  }

  /// Computes several Euclidean norms into device memory, in one pass. Collective.
  /// @tparam k The number of vectors.
  /// @param vectors The vectors.
  /// @param results `k` entries in device memory.
  /// @throws Error if the operands are incompatible, if `k` exceeds max_vectors, or if the result array is
  ///   invalid.
  template <std::size_t k>
  void norms(const In (&vectors)[k], Span<Real<T>> results) {
    compute_norms(vectors, make_device_buffer(results));
  }

private:
  struct Update {
    const Scalar<T> &a, &b;
    In x;
    Out y;
  };

  template <typename U, std::size_t k = 1, typename Reduction>
  static std::array<U, k> reduce_to_host(const Reduction &reduction) {
    std::array<U, k> results{};
    reduction(detail::ResultBuffer<U>{results.data(), k, false});
    return results;
  }
  template <typename U>
  static detail::ResultBuffer<U> make_device_buffer(Span<U> results) {
    return {results.data(), results.size(), true};
  }

  void compute_dot(In x, In y, detail::ResultBuffer<T> buffer);
  void compute_dotu(In x, In y, detail::ResultBuffer<T> buffer);
  void compute_asum(In x, detail::ResultBuffer<Real<T>> buffer);
  void compute_iamax(In x, detail::ResultBuffer<GlobalIndex> buffer);
  void compute_dots(const Update *update, std::span<const Pair> pairs, detail::ResultBuffer<T> buffer);
  void compute_norms(std::span<const In> x, detail::ResultBuffer<Real<T>> buffer);

  Workspace workspace_;
};

} // namespace quadrille::blas
