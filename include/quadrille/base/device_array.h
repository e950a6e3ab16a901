/// @file
/// Arrays in the memory that kernels use. This header does not include Kokkos.
#pragma once

#include <quadrille/base/error.h>

#include <cstddef>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

namespace quadrille {

/// @addtogroup base
/// @{

/// The memory space of an allocation.
enum class Memory {
  device, ///< The memory of the device that runs the kernels. In a CPU build it is host memory.
  pinned  ///< Page-locked host memory, which kernels can access too.
};

/// @}

// Untyped forms of the operations below. All are ordered on the default execution space.
namespace detail::memory {
std::byte *allocate(const char *label, std::size_t byte_count, Memory space);
/// Does nothing after Kokkos is finalized, so that objects may outlive it.
void release(std::byte *data, Memory space) noexcept;
/// Does not wait.
void copy(void *destination, const void *source, std::size_t byte_count);
void copy_and_wait(void *destination, const void *source, std::size_t byte_count);
/// Does not wait.
void set_zero(void *device, std::size_t byte_count);
} // namespace detail::memory

/// @addtogroup base
/// @{

/// Copies from the host to the device after all earlier kernels, and waits until the copy is complete.
/// @tparam T A trivially copyable type.
/// @param device The destination, in device or pinned memory.
/// @param host The source, in host memory.
/// @param count The number of entries.
/// @throws Error if the copy or an earlier kernel fails on a GPU.
template <typename T>
void upload(T *device, const T *host, std::size_t count) {
  detail::memory::copy_and_wait(device, host, count * sizeof(T));
}

/// Copies from the device to the host after all earlier kernels, and waits until the copy is complete.
/// @tparam T A trivially copyable type.
/// @param host The destination, in host memory.
/// @param device The source, in device or pinned memory.
/// @param count The number of entries.
/// @throws Error if the copy or an earlier kernel fails on a GPU.
template <typename T>
void download(T *host, const T *device, std::size_t count) {
  detail::memory::copy_and_wait(host, device, count * sizeof(T));
}

/// Copies between two arrays in device or pinned memory after all earlier kernels. Does not wait.
/// @tparam T A trivially copyable type.
/// @param destination The array to write, which must not overlap `source`.
/// @param source The array to read.
/// @param count The number of entries.
/// @throws Error if CUDA rejects the copy.
template <typename T>
void copy_on_device(T *destination, const T *source, std::size_t count) {
  detail::memory::copy(destination, source, count * sizeof(T));
}

/// Sets all bytes of an array to zero after all earlier kernels. Does not wait.
/// @tparam T A trivially copyable type.
/// @param device The array, in device or pinned memory.
/// @param count The number of entries.
/// @throws Error if CUDA rejects the operation.
template <typename T>
void zero_on_device(T *device, std::size_t count) {
  detail::memory::set_zero(device, count * sizeof(T));
}

/// A movable array of fixed size that owns its device or pinned memory. The memory is aligned to 64 bytes.
/// An array may be destroyed after Kokkos is finalized.
/// @tparam T A trivially copyable type.
template <typename T>
class DeviceArray {
public:
  /// Constructs an empty array.
  DeviceArray() = default;

  /// Allocates uninitialized entries. The first allocation calls runtime::initialize().
  /// @param label The name of the allocation in profiles and error messages.
  /// @param size The number of entries.
  /// @param space The memory space.
  /// @throws Error if the memory is insufficient, or if runtime::initialize() fails.
  DeviceArray(const char *label, std::size_t size, Memory space = Memory::device)
      : size_(size), space_(space) {
    require(size <= std::numeric_limits<std::ptrdiff_t>::max() / sizeof(T), label, ": ", size,
            " entries exceed the address space.");
    data_ = reinterpret_cast<T *>(detail::memory::allocate(label, size * sizeof(T), space));
  }

  /// Allocates device memory and copies host values to it.
  /// @param label The name of the allocation in profiles and error messages.
  /// @param host The values.
  /// @throws Error if the allocation or the copy fails.
  DeviceArray(const char *label, const std::vector<T> &host) : DeviceArray(label, host.size()) {
    upload(data_, host.data(), size_);
  }

  DeviceArray(const DeviceArray &) = delete;
  DeviceArray &operator=(const DeviceArray &) = delete;

  /// Takes over the memory of another array.
  /// @param other The array to move from, which becomes empty.
  DeviceArray(DeviceArray &&other) noexcept { swap(other); }

  /// Frees the memory of this array, and takes over that of another.
  /// @param other The array to move from, which becomes empty.
  /// @return This array.
  DeviceArray &operator=(DeviceArray &&other) noexcept {
    DeviceArray(std::move(other)).swap(*this);
    return *this;
  }

  /// Frees the memory.
  ~DeviceArray() { detail::memory::release(reinterpret_cast<std::byte *>(data_), space_); }

  /// Exchanges the memory of two arrays, without copying entries.
  /// @param other The second array.
  void swap(DeviceArray &other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(space_, other.space_);
  }

  /// Gives access to the entries. In a GPU build the host may dereference only pinned memory.
  /// @return The address of the first entry, or null if the array is empty.
  T *data() { return data_; }

  /// @copydoc data()
  const T *data() const { return data_; }

  /// Counts the entries.
  /// @return The number of entries.
  std::size_t size() const { return size_; }

  /// Tests for an empty array.
  /// @return Whether size() is 0.
  bool empty() const { return size_ == 0; }

  /// Measures the allocation.
  /// @return Its size in bytes.
  std::size_t get_bytes() const { return size_ * sizeof(T); }

  /// Sets all bytes to zero after all earlier kernels. Does not wait.
  /// @throws Error if CUDA rejects the operation.
  void set_zero() { zero_on_device(data_, size_); }

  /// Copies the entries to the host after all earlier kernels.
  /// @return The copy.
  /// @throws Error if the copy or an earlier kernel fails on a GPU.
  std::vector<T> to_host() const {
    std::vector<T> host(size_);
    download(host.data(), data_, size_);
    return host;
  }

private:
  T *data_ = nullptr;
  std::size_t size_ = 0;
  Memory space_ = Memory::device;
};

/// @}

} // namespace quadrille
