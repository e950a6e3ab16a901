// The functors of the entry-wise vector operations.
#pragma once

#include <quadrille/blas/operands.h>

#include <cstring>

namespace quadrille::detail::vector_kernels {

template <typename R>
QUADRILLE_FUNCTION auto get_bits(R x) {
  std::conditional_t<sizeof(R) == 4, std::uint32_t, std::uint64_t> bits = 0;
  memcpy(&bits, &x, sizeof(x));
  return bits;
}

/// Returns `x` if `condition` holds, and 0 otherwise. It uses a bit mask, because GCC turns related
/// conditionals into branches, which it cannot vectorize.
template <typename R>
QUADRILLE_FUNCTION R select_or_zero(bool condition, R x) {
  auto bits = get_bits(x);
  bits &= -static_cast<decltype(bits)>(condition);
  memcpy(&x, &bits, sizeof(x));
  return x;
}
template <typename R>
QUADRILLE_FUNCTION Kokkos::complex<R> select_or_zero(bool condition, const Kokkos::complex<R> &x) {
  return {select_or_zero(condition, x.real()), select_or_zero(condition, x.imag())};
}

struct Assign {
  template <typename From, typename N>
  QUADRILLE_FUNCTION void operator()(const From &x, N &y) const {
    y = N(x);
  }
};

struct Swap {
  template <typename N>
  QUADRILLE_FUNCTION void operator()(N &x, N &y) const {
    const N old_x = x;
    x = y;
    y = old_x;
  }
};

struct Product {
  template <typename N>
  QUADRILLE_FUNCTION void operator()(const N &x, const N &y, N &z) const {
    z = x * y;
  }
};

struct Scale {
  template <typename N>
  QUADRILLE_FUNCTION void operator()(const N &a, N &x) const {
    x = a * x;
  }
};

struct Quotient {
  template <typename N>
  QUADRILLE_FUNCTION void operator()(const N &x, const N &y, N &z) const {
    z = x / y;
  }
};

struct Shift {
  template <typename N>
  QUADRILLE_FUNCTION void operator()(const N &a, N &x) const {
    x += a;
  }
};

struct Axpy {
  template <typename N>
  QUADRILLE_FUNCTION void operator()(const N &a, const N &x, N &y) const {
    y += a * x;
  }
  template <typename N>
  QUADRILLE_FUNCTION void operator()(const N &a, const N &x, const N &b, const N &y, N &z) const {
    z += a * x + b * y;
  }
};

struct Axpby {
  template <typename N>
  QUADRILLE_FUNCTION void operator()(const N &a, const N &x, const N &b, N &y) const {
    y = a * x + b * select_or_zero(b != N(0), y);
  }
};

} // namespace quadrille::detail::vector_kernels
