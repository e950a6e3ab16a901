/// @file
/// A distributed vector in device memory, with the interface that deal.II's solvers expect.
#pragma once

#include <quadrille/blas/dealii_index.h>
#include <quadrille/blas/entry.h>
#include <quadrille/blas/handle.h>

#include <algorithm>
#include <complex>
#include <memory>
#include <vector>

namespace quadrille {

namespace detail {
template <typename T>
class VectorAdapter;
} // namespace detail

/// A vector in device memory, distributed over MPI ranks. The local storage has the locally owned entries,
/// then the ghost entries.
///
/// Arithmetic reads and writes locally owned entries only, and accepts any vectors with the same partition,
/// whatever their ghost entries. Reductions wait for the device; other arithmetic does not.
/// @tparam T float, double or std::complex of either.
/// @ingroup vectors
template <typename T>
class Vector {
public:
  /// The type of an entry.
  using value_type = T;
  /// The type of a norm.
  using real_type = blas::Real<T>;
  /// deal.II's index type, which its preconditioners require. size() is never truncated to it.
  using size_type = DealiiIndex;

  /// Creates an empty vector.
  Vector();

  /// Creates a zero vector on the calling process alone.
  /// @param size The number of entries.
  explicit Vector(std::size_t size);

  /// Creates a zero vector.
  /// @param layout The partition and the ghost indices.
  /// @throws Error if `layout` is null.
  explicit Vector(std::shared_ptr<const Layout> layout);

  /// Copies the layout and the locally owned entries. The ghost entries are zero.
  /// @param other The vector to copy.
  Vector(const Vector &other);

  /// Takes over the memory of another vector, wrapped or not.
  /// @param other The vector, which becomes empty.
  Vector(Vector &&other) noexcept;

  /// Copies a vector of the other precision.
  /// @tparam U `T` with float and double exchanged.
  /// @param other The vector to convert.
  template <typename U>
  explicit Vector(const Vector<U> &other) : Vector() {
    *this = other;
  }
  ~Vector();

  /// Creates a vector on the caller's device memory, on the calling process alone. Its size cannot change.
  /// @param entries The memory, which must outlive the vector.
  /// @return The vector.
  static Vector wrap(blas::Span<T> entries);

  /// Creates a distributed vector on the caller's device memory. Its local size cannot change. Collective.
  /// @param entries The locally owned entries, then the ghost entries. The memory must outlive the vector.
  /// @param layout The partition and the ghost indices.
  /// @return The vector.
  /// @throws Error if `layout` is null, or if `entries` does not have its local size.
  static Vector wrap(blas::Span<T> entries, const std::shared_ptr<const Layout> &layout);

  /// Copies the locally owned entries. This vector keeps its layout if the partitions match, and takes that
  /// of `other` otherwise.
  /// @param other The vector to copy.
  /// @return `*this`.
  /// @throws Error if this vector wraps memory and its local size would change.
  Vector &operator=(const Vector &other);

  /// Copies the locally owned entries of a vector of the other precision. This vector keeps its layout if the
  /// partitions match, and takes that of `other` otherwise.
  /// @tparam U `T` with float and double exchanged.
  /// @param other The vector to convert.
  /// @return `*this`.
  /// @throws Error if this vector wraps memory and its local size would change.
  template <typename U>
  Vector &operator=(const Vector<U> &other);

  /// Takes over the memory of another vector, wrapped or not.
  /// @param other The vector, which becomes empty.
  /// @return `*this`.
  Vector &operator=(Vector &&other) noexcept;

  /// Sets all locally owned entries to one value, and the ghost entries to zero.
  /// @param value The value.
  /// @return `*this`.
  Vector &operator=(T value);

  /// Changes the layout. Keeps the memory if the local size does not change.
  /// @param layout The partition and the ghost indices.
  /// @param omit_zeroing Whether to leave the entries unspecified instead of setting them to zero.
  /// @throws Error if `layout` is null, or if this vector wraps memory and its local size would change.
  void reinit(std::shared_ptr<const Layout> layout, bool omit_zeroing = false);

  /// Makes this a vector on the calling process alone.
  /// @param size The number of entries.
  /// @param omit_zeroing Whether to leave the entries unspecified instead of setting them to zero.
  /// @throws Error if this vector wraps memory and its local size would change.
  void reinit(std::size_t size, bool omit_zeroing = false);

  /// Takes the layout of another vector.
  /// @tparam U Any number type.
  /// @param other The vector whose layout is shared.
  /// @param omit_zeroing Whether to leave the entries unspecified instead of setting them to zero.
  /// @throws Error if this vector wraps memory and its local size would change.
  template <typename U>
  void reinit(const Vector<U> &other, bool omit_zeroing = false) {
    reinit(other.layout(), omit_zeroing);
  }

  /// Exchanges the contents of two vectors. If either wraps memory, the entries are exchanged instead of the
  /// pointers, so that a solver's swap cannot move the caller's memory to a temporary.
  /// @param other The other vector.
  /// @throws Error if either vector wraps memory and the local sizes differ.
  void swap(Vector &other);

  /// @return The partition and the ghost indices.
  const std::shared_ptr<const Layout> &layout() const { return layout_; }
  /// @return The global number of entries.
  std::size_t size() const { return layout_->size(); }
  /// @return The number of locally owned entries.
  std::size_t locally_owned_size() const { return layout_->n_owned(); }
  /// @return The communicator of the layout.
  MPI_Comm get_mpi_communicator() const { return layout_->get_communicator().handle(); }
  /// @return The size of this object and of the entries that it has allocated, in bytes.
  std::size_t memory_consumption() const { return sizeof(*this) + storage_.get_bytes(); }

  /// @return The locally owned indices, convertible to a `dealii::IndexSet`.
  OwnedRange locally_owned_elements() const { return OwnedRange(*layout_); }

  /// Accesses one entry. Each access waits for the device, so use it for set-up and tests only.
  /// @param index A locally owned global index.
  /// @return A proxy that can be read and assigned.
  /// @throws Error if this rank does not own `index`.
  VectorEntry<T> operator()(GlobalIndex index) {
    return VectorEntry<T>(data() + locally_owned_elements().get_local_index(index));
  }

  /// Reads one entry, and waits for the device.
  /// @param index A locally owned global index.
  /// @return The value.
  /// @throws Error if this rank does not own `index`.
  T operator()(GlobalIndex index) const { return const_cast<Vector &>(*this)(index); }

  /// Does nothing, since only locally owned entries can be written.
  /// @tparam Operation deal.II's `VectorOperation::values`.
  template <typename Operation>
  void compress(Operation /*operation*/) {}

  /// @return The local storage, in device memory.
  T *data() { return local_.data(); }
  /// @copydoc data()
  const T *data() const { return local_.data(); }

  /// Returns data() as a pointer to another complex type.
  /// @tparam U cuComplex, cuDoubleComplex or Kokkos::complex, of the precision of `T`.
  /// @return The local storage, in device memory.
  /// @throws Error if wrapped memory does not have the alignment of `U`.
  template <blas::LayoutCompatible<const T> U>
  U *data_as() {
    return const_cast<U *>(std::as_const(*this).template data_as<U>());
  }
  /// @copydoc data_as()
  template <blas::LayoutCompatible<const T> U>
  const U *data_as() const {
    require(reinterpret_cast<std::uintptr_t>(data()) % alignof(U) == 0,
            "data_as: the type needs an alignment of ", alignof(U),
            " bytes, which the wrapped memory lacks. Copy the vector first.");
    return reinterpret_cast<const U *>(data());
  }

  /// Copies to the host, and waits for the device.
  /// @return The locally owned entries.
  std::vector<T> to_host() const;

  /// Copies from the host. Collective.
  /// @param owned The locally owned entries.
  /// @throws Error if the size of `owned` is not locally_owned_size() on some rank.
  void from_host(const std::vector<T> &owned);

  /// Multiplies by a scalar.
  /// @param a The factor.
  /// @return `*this`.
  Vector &operator*=(T a);

  /// Multiplies by the reciprocal of a scalar.
  /// @param a The divisor.
  /// @return `*this`.
  Vector &operator/=(T a);

  /// Adds a vector.
  /// @param x The vector to add.
  /// @return `*this`.
  /// @throws Error if the partitions differ, or if wrapped memory partly overlaps.
  Vector &operator+=(const Vector &x);

  /// Subtracts a vector.
  /// @param x The vector to subtract.
  /// @return `*this`.
  /// @throws Error if the partitions differ, or if wrapped memory partly overlaps.
  Vector &operator-=(const Vector &x);

  /// Adds a scalar to each entry.
  /// @param a The scalar.
  void add(T a);

  /// Computes this += a x.
  /// @param a The factor.
  /// @param x The vector to add.
  /// @throws Error if the partitions differ, or if wrapped memory partly overlaps.
  void add(T a, const Vector &x);

  /// Computes this += a x + b y.
  /// @param a,b The factors.
  /// @param x,y The vectors to add.
  /// @throws Error if the partitions differ, or if wrapped memory partly overlaps.
  void add(T a, const Vector &x, T b, const Vector &y);

  /// Computes this = s this + x.
  /// @param s The factor of this vector.
  /// @param x The vector to add.
  /// @throws Error if the partitions differ, or if wrapped memory partly overlaps.
  void sadd(T s, const Vector &x);

  /// Computes this = s this + a x.
  /// @param s The factor of this vector.
  /// @param a The factor of `x`.
  /// @param x The vector to add.
  /// @throws Error if the partitions differ, or if wrapped memory partly overlaps.
  void sadd(T s, T a, const Vector &x);

  /// Sets this = a x.
  /// @param a The factor.
  /// @param x The source.
  /// @throws Error if the partitions differ, or if wrapped memory partly overlaps.
  void equ(T a, const Vector &x);

  /// Computes this_i *= x_i.
  /// @param x The factors.
  /// @throws Error if the partitions differ, or if wrapped memory partly overlaps.
  void scale(const Vector &x);

  /// Sets this_i = x_i y_i.
  /// @param x,y The factors.
  /// @throws Error if the partitions differ, or if wrapped memory partly overlaps.
  void product(const Vector &x, const Vector &y);

  /// Sets this_i = x_i / y_i.
  /// @param x The numerators.
  /// @param y The denominators.
  /// @throws Error if the partitions differ, or if wrapped memory partly overlaps.
  void ratio(const Vector &x, const Vector &y);
  /// Sets this_i = 1 / this_i.
  void reciprocal();

  /// Computes the dot product. Collective.
  /// @param x The vector that is conjugated, as in deal.II.
  /// @return Σ this_i conj(x_i).
  /// @throws Error if the partitions differ.
  T operator*(const Vector &x) const;

  /// Computes this += a x and a dot product in one pass. Collective.
  /// @param a The factor.
  /// @param x The vector to add.
  /// @param y The second operand of the dot product.
  /// @return `*this * y` after the update.
  /// @throws Error if the partitions differ, or if wrapped memory partly overlaps.
  T add_and_dot(T a, const Vector &x, const Vector &y);

  /// Collective.
  /// @return The square of the Euclidean norm.
  real_type norm_sqr() const;

  /// Collective.
  /// @return The sum of the absolute values.
  real_type l1_norm() const;

  /// Collective.
  /// @return The Euclidean norm, which overflows or underflows only if the result does.
  real_type l2_norm() const;

  /// Collective.
  /// @return The largest absolute value; NaN if an entry is NaN, and 0 if the vector is empty.
  real_type linfty_norm() const;

  /// Collective.
  /// @return The arithmetic mean of the entries.
  /// @throws Error if the vector is empty.
  T mean_value() const;

  /// Collective.
  /// @return Whether all entries are zero.
  bool all_zero() const;

private:
  friend class detail::VectorAdapter<T>;

  bool is_wrapper() const { return local_.data() != storage_.data(); }
  void swap_storage(Vector &other) noexcept;

  std::shared_ptr<const Layout> layout_;
  DeviceArray<T> storage_;
  /// The storage, or wrapped memory.
  blas::Span<T> local_;
  mutable blas::Handle<T> blas_;
};

/// Calls `a.swap(b)`.
/// @tparam T The number type.
/// @param a,b The vectors.
/// @throws Error if either vector wraps memory and the local sizes differ.
/// @ingroup vectors
template <typename T>
void swap(Vector<T> &a, Vector<T> &b) {
  a.swap(b);
}

} // namespace quadrille
