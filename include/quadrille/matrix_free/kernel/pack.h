// The number type of a kernel: a scalar on a GPU, and on a CPU a SIMD pack with one cell in each lane. Local
// tensors of packs are not declared const, because GCC 12 would not keep them in registers.
#pragma once

#include <quadrille/base/kokkos.h>
#include <quadrille/matrix_free/kernel/simd_pack.h>

#if QUADRILLE_GPU
#include <cuda_pipeline_primitives.h>
#endif

namespace quadrille::detail {

#if QUADRILLE_GPU
template <typename Number>
using Pack = Number;
#else
template <typename Number>
using Pack = SimdPack<Number>;
#endif

template <typename Number>
inline constexpr int n_lanes = sizeof(Pack<Number>) / sizeof(Number); // NOLINT(bugprone-sizeof-expression)

/// An index for each lane. xsimd has no batch of int of that size.
#if QUADRILLE_GPU
template <typename Number>
using IndexPack = int;
#else
template <typename Number>
using IndexPack __attribute__((vector_size(n_lanes<Number> * sizeof(int)))) = int;
#endif

/// Reads memory that no running kernel writes, which lets a GPU start the load early.
template <typename T>
QUADRILLE_FUNCTION T load_read_only(const T *address) {
#ifdef __CUDA_ARCH__
  return __ldg(address);
#else
  return *address;
#endif
}

template <typename Number>
QUADRILLE_FUNCTION Pack<Number> read_pack(const Number *lanes) {
#if QUADRILLE_GPU
  return load_read_only(lanes);
#else
  return Pack<Number>(xsimd::batch<Number>::load_unaligned(lanes));
#endif
}

/// With `is_aliased`, the running kernel may write the memory. A read-only load could be reordered after that
/// store.
template <bool is_aliased, typename T>
QUADRILLE_FUNCTION T load_scalar(const T *address) {
  return is_aliased ? *address : load_read_only(address);
}

template <bool is_aliased, typename Number>
QUADRILLE_FUNCTION Pack<Number> load_pack(const Number *lanes) {
#if QUADRILLE_GPU
  return load_scalar<is_aliased>(lanes);
#else
  return read_pack(lanes);
#endif
}

/// Starts a GPU thread's asynchronous copy into shared memory. It uses no register, and does not block before
/// finish_copies().
template <typename T>
QUADRILLE_FUNCTION void start_copy([[maybe_unused]] T *scratch, [[maybe_unused]] const T *address) {
#ifdef __CUDA_ARCH__
  __pipeline_memcpy_async(scratch, address, sizeof(T));
#endif
}

QUADRILLE_FUNCTION void finish_copies() {
#ifdef __CUDA_ARCH__
  __pipeline_commit();
  __pipeline_wait_prior(0);
#endif
}

/// The pack whose lane l is lane(l).
template <typename Number, typename F>
QUADRILLE_FUNCTION Pack<Number> make_pack(const F &lane) {
#if QUADRILLE_GPU
  return lane(0);
#else
  Number lanes[n_lanes<Number>];
  for (int l = 0; l < n_lanes<Number>; ++l)
    lanes[l] = lane(l);
  return read_pack(lanes);
#endif
}

/// The lanes of a pack as an array.
template <typename Number>
QUADRILLE_FUNCTION Number *get_lanes(Pack<Number> &pack) {
  return reinterpret_cast<Number *>(&pack);
}

template <typename Number>
QUADRILLE_FUNCTION void write_pack(Number *lanes, const Pack<Number> &pack) {
#if QUADRILLE_GPU
  *lanes = pack;
#else
  pack.batch.store_unaligned(lanes);
#endif
}

/// 1 / sqrt(x) for a normal floating-point number x.
template <typename T>
QUADRILLE_FUNCTION T reciprocal_sqrt(const T &x) {
#ifdef __CUDA_ARCH__
  T r;
  if constexpr (std::is_same_v<T, double>) {
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    const T error = 1 - x * r * r;
    r += r * error * (0.5 + 0.375 * error);
  } else {
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
  }
  return r;
#else
  using std::sqrt;
  return T(1) / sqrt(x);
#endif
}

/// Calls f(0), ..., f(n - 1), unrolled.
template <int n, typename F>
QUADRILLE_FUNCTION void unroll_loop(const F &f) {
  QUADRILLE_UNROLL
  for (int i = 0; i < n; ++i)
    f(i);
}

/// Calls f(0), ..., f(n - 1). A GPU unrolls the loop to keep arrays in registers. A CPU unrolls it only if it
/// is `tiny`, since that would otherwise increase code size and build time without a speed-up.
template <int n, bool tiny = false, typename F>
QUADRILLE_FUNCTION void unroll_on_gpu(const F &f) {
  if constexpr (on_gpu || tiny || n == 1) {
    unroll_loop<n>(f);
  } else {
    QUADRILLE_KEEP_LOOP
    for (int i = 0; i < n; ++i)
      f(i);
  }
}

} // namespace quadrille::detail
