/// @file
/// Access to single entries of a Vector, as deal.II's generic code needs it.
#pragma once

#include <quadrille/base/device_array.h>
#include <quadrille/base/layout.h>

namespace quadrille {

/// A proxy for one number in device memory. Each access waits for the device.
/// @tparam T The number type.
/// @ingroup vectors
template <typename T>
class VectorEntry {
public:
  /// Creates the proxy.
  /// @param address The number, in device memory.
  explicit VectorEntry(T *address) : address_(address) {}
  VectorEntry(const VectorEntry &) = delete;

  /// Copies the number to the host.
  /// @return Its value.
  operator T() const { // NOLINT(google-explicit-constructor)
    T value{};
    download(&value, address_, 1);
    return value;
  }

  /// Sets the number.
  /// @param value The new value.
  /// @return `*this`.
  VectorEntry &operator=(T value) {
    upload(address_, &value, 1);
    return *this;
  }

  /// Copies the value of another entry, through the host.
  /// @param other The entry to read.
  /// @return `*this`.
  VectorEntry &operator=(const VectorEntry &other) { // NOLINT(bugprone-unhandled-self-assignment)
    *this = T(other);
    return *this;
  }

private:
  T *address_;
};

/// The locally owned index range of a vector. It converts to a `dealii::IndexSet`.
/// @ingroup vectors
class OwnedRange {
public:
  /// Creates the range of the calling rank.
  /// @param layout The partition.
  explicit OwnedRange(const Layout &layout)
      : size_(layout.size()), begin_(layout.get_first_owned()), end_(begin_ + layout.n_owned()) {}

  /// Tests an index for ownership.
  /// @param index A global index.
  /// @return Whether this rank owns it.
  bool is_element(GlobalIndex index) const { return index >= begin_ && index < end_; }

  /// Converts a global index to a local one.
  /// @param index A locally owned global index.
  /// @return Its offset from the first locally owned index.
  /// @throws Error if this rank does not own `index`.
  std::int64_t get_local_index(GlobalIndex index) const {
    require(is_element(index), "entry ", index, " is outside the locally owned range [", begin_, ", ", end_,
            ").");
    return index - begin_;
  }

  /// Converts to an index set.
  /// @tparam IndexSet `dealii::IndexSet`.
  /// @return The locally owned indices.
  /// @throws Error if the global size does not fit deal.II's index type.
  template <typename IndexSet>
    requires requires { &IndexSet::add_range; }
  operator IndexSet() const { // NOLINT(google-explicit-constructor)
    require(std::uint64_t(size_) < std::numeric_limits<typename IndexSet::size_type>::max(), size_,
            " indices need a deal.II with 64-bit indices.");
    IndexSet set(size_);
    set.add_range(begin_, end_);
    return set;
  }

private:
  GlobalIndex size_, begin_, end_;
};

} // namespace quadrille
