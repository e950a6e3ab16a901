// The destination of the results of a reduction.
#pragma once

#include <cstddef>

namespace quadrille::detail {

/// An array of `size` results in device or host memory.
template <typename T>
struct ResultBuffer {
  T *data;
  std::size_t size;
  bool on_device;
};

} // namespace quadrille::detail
