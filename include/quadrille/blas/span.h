/// @file
/// A non-owning view of vector entries in device memory.
#pragma once

#include <quadrille/base/device_array.h>
#include <quadrille/base/layout.h>
#include <quadrille/blas/number.h>

namespace quadrille {
template <typename T>
class Vector;

namespace blas {

/// A non-owning view of contiguous entries in device memory. A Vector, a DeviceArray and `{pointer, size}`
/// convert to it implicitly.
/// @tparam T The entry type; const if the entries are only read.
/// @ingroup vectors
template <typename T>
class Span {
  template <typename Owner>
  using MatchConst = CopyConst<T, Owner>;

public:
  /// Creates an empty span.
  Span() = default;

  /// Views an array.
  /// @tparam U `T`, or a complex type with the same representation.
  /// @param data The first entry, in device memory.
  /// @param size The number of entries.
  /// @throws Error if `data` is null and `size` is not 0, or if `size` exceeds the address space.
  template <LayoutCompatible<T> U>
  Span(U *data, std::size_t size) : data_(reinterpret_cast<T *>(data)), size_(size) {
    require(data != nullptr || size == 0, "a null pointer cannot hold ", size, " entries.");
    require(size <= std::numeric_limits<std::ptrdiff_t>::max() / sizeof(T), "a size cannot be ",
            static_cast<std::ptrdiff_t>(size), ".");
  }

  /// Views all entries of a device array.
  /// @param array The array.
  Span(MatchConst<DeviceArray<std::remove_const_t<T>>> &array) : data_(array.data()), size_(array.size()) {}

  /// Views the locally owned entries of a vector. Reductions over the span are collective.
  /// @param vector The vector.
  Span(MatchConst<Vector<std::remove_const_t<T>>> &vector)
      : data_(vector.data()), size_(vector.locally_owned_size()),
        distributed_layout_(vector.layout()->get_communicator().size() > 1 ? vector.layout().get()
                                                                           : nullptr) {}

  /// Converts a mutable span to a read-only one.
  /// @tparam U `T` without const.
  /// @param other The mutable span.
  template <typename U>
    requires std::is_same_v<const U, T>
  Span(const Span<U> &other)
      : data_(other.data()), size_(other.size()), distributed_layout_(other.get_distributed_layout()) {}

  /// @return The first entry, in device memory.
  T *data() const { return data_; }
  /// @return The number of entries on this rank.
  std::size_t size() const { return size_; }
  /// @return The layout, if the span views a vector that is distributed over several ranks; otherwise null.
  const Layout *get_distributed_layout() const { return distributed_layout_; }

private:
  T *data_ = nullptr;
  std::size_t size_ = 0;
  const Layout *distributed_layout_ = nullptr;
};

/// @cond
template <typename U>
Span(U *, std::size_t) -> Span<StandardNumber<U>>;
template <typename T>
Span(DeviceArray<T> &) -> Span<T>;
template <typename T>
Span(const DeviceArray<T> &) -> Span<const T>;
template <typename T>
Span(Vector<T> &) -> Span<T>;
template <typename T>
Span(const Vector<T> &) -> Span<const T>;
/// @endcond

} // namespace blas
} // namespace quadrille
