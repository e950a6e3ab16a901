// Atomic updates of matrix values and of the missing-entry record. For device sources.
#pragma once

#include <quadrille/base/kokkos.h>
#include <quadrille/sparse/view.h>

namespace quadrille::detail {

/// atomic_add() for real and complex numbers.
template <typename T>
QUADRILLE_FUNCTION void add_atomically(T *target, const T &value) {
  if constexpr (std::is_floating_point_v<T>) {
    detail::atomic_add(target, value);
  } else {
    auto *parts = reinterpret_cast<typename T::value_type *>(target);
    detail::atomic_add(parts, value.real());
    detail::atomic_add(parts + 1, value.imag());
  }
}

/// Records an entry, unless one is recorded already. The host throws after the kernel has completed.
QUADRILLE_FUNCTION void record_missing_entry(MissingEntry *missing, GlobalIndex row, GlobalIndex column) {
  if (Kokkos::atomic_exchange(&missing->found, 1) == 0) {
    missing->row = row;
    missing->column = column;
  }
}

} // namespace quadrille::detail
