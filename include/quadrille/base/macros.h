/// @file
/// Annotations for code that kernels call. They need no Kokkos header, so a host compiler can compile such
/// code too.
#pragma once

#include <quadrille/base/config.h>

/// @def QUADRILLE_FUNCTION
/// Precedes the declaration of a function that both kernels and host code can call, and forces inlining.
/// @ingroup base
#ifdef __CUDACC__
#define QUADRILLE_FUNCTION __host__ __device__ __forceinline__
#else
#define QUADRILLE_FUNCTION inline __attribute__((always_inline))
#endif

/// Follows the parameter list of a lambda in a kernel, and forces inlining.
/// @ingroup base
#define QUADRILLE_INLINE __attribute__((always_inline))

/// @def QUADRILLE_UNROLL
/// Unrolls the loop that follows. Its iteration count must be known at compile time.
/// @ingroup base

/// @def QUADRILLE_KEEP_LOOP
/// Prevents unrolling of the loop that follows.
/// @ingroup base
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define QUADRILLE_UNROLL _Pragma("unroll")
#define QUADRILLE_KEEP_LOOP _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define QUADRILLE_UNROLL
#define QUADRILLE_KEEP_LOOP
#else
#define QUADRILLE_UNROLL _Pragma("GCC unroll 128")
#define QUADRILLE_KEEP_LOOP _Pragma("GCC unroll 1")
#endif

namespace quadrille {
namespace detail {}
using namespace detail;
/// Whether kernels run on a GPU, in which case device memory is separate from host memory.
/// @ingroup base
inline constexpr bool on_gpu = QUADRILLE_GPU != 0;
} // namespace quadrille
