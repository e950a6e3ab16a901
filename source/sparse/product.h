// The sparse matrix-vector product on device arrays, including the ghost exchange.
#pragma once

#include <quadrille/base/ghost_exchange.h>
#include <quadrille/sparse/matrix.h>

namespace quadrille::detail::sparse {

/// Returns the number of lanes per row for Kernel::rows, from the mean row length.
int get_default_lane_count(const Pattern &pattern);

/// A product with the entries in locally owned columns that has its own data, as an alternative to RowKernel.
template <typename T>
class ProductKernel {
public:
  virtual ~ProductKernel() = default;
  /// Updates any copy of the values after they have changed.
  virtual void refresh() {}
  virtual std::size_t device_bytes() const = 0;
  /// Computes y = alpha (D + A) x + beta y, where D is the separately stored `diagonal`, or zero if that is
  /// null.
  virtual void apply(T alpha, const T *diagonal, const T *x, T beta, T *y) = 0;
};

/// The product of one matrix in the selected variant. The pattern and the values must outlive it.
template <typename T>
class SparseProduct {
public:
  SparseProduct(const Pattern &pattern, const T *values);

  bool supports_kernel(Kernel kernel) const;
  Variant get_default_variant() const;
  Variant get_variant() const { return variant_; }
  void use(Variant variant);
  void refresh();
  std::size_t device_bytes() const;

  void apply(T alpha, const T *x, T beta, T *y, Multiply options);

private:
  const Pattern &pattern_;
  const T *values_;
  GhostExchange<T> exchange_;
  DeviceArray<T> ghosts_;
  Variant variant_;
  std::unique_ptr<ProductKernel<T>> product_kernel_;
};

} // namespace quadrille::detail::sparse
