// Casts pointers to std::complex, which has no arithmetic in kernels, to Kokkos::complex.
#pragma once

#include "instantiate.h"

#include <quadrille/blas/detail/operand_access.h>

namespace quadrille::detail::sparse {

using vector_kernels::KernelNumber;

template <typename T>
KernelNumber<T> *cast_for_kernel(T *data) {
  return reinterpret_cast<KernelNumber<T> *>(data);
}
template <typename T>
const KernelNumber<T> *cast_for_kernel(const T *data) {
  return reinterpret_cast<const KernelNumber<T> *>(data);
}

} // namespace quadrille::detail::sparse
