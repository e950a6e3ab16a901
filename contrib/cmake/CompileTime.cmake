# Functions that shorten the compilation of this project's own targets. docs/contributing.md gives the reasons.
if(QUADRILLE_DEAL_II_HAS_CUDA)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON) # nvcc has no precompiled headers.
endif()

# quadrille_use_unity_build(<target>)
# Compiles the sources of the target as one translation unit, which parses and instantiates their headers once.
function(quadrille_use_unity_build target)
  # GCC takes an included source for a header, and warns about its types in anonymous namespaces.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    UNITY_BUILD_CODE_BEFORE_INCLUDE [[#pragma GCC diagnostic ignored "-Wsubobject-linkage"]])
endfunction()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cc CONTENT "")

# A precompiled header serves only sources with its own options, so each optimization level has one.
if(NOT QUADRILLE_GPU)
  foreach(target quadrille_precompiled_kokkos quadrille_precompiled_kernels)
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cc)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
    target_link_libraries(${target} PRIVATE quadrille::kokkos quadrille::base_headers)
  endforeach()
  target_precompile_headers(quadrille_precompiled_kokkos PRIVATE <Kokkos_Core.hpp> <xsimd/xsimd.hpp>)
  target_precompile_headers(quadrille_precompiled_kernels PRIVATE <quadrille/matrix_free/kernel/compile.h>)

  # These options come from a target so that they follow those of quadrille::kokkos on the command line.
  add_library(quadrille_fast_kernel_options INTERFACE)
  target_compile_definitions(quadrille_fast_kernel_options INTERFACE QUADRILLE_NO_FORCED_INLINING)
  # Without inlining, GCC does not know the sizes that std::memcpy receives, and gives false warnings.
  target_compile_options(quadrille_fast_kernel_options INTERFACE -O1 $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow>)
  target_link_libraries(quadrille_precompiled_kernels PRIVATE quadrille_fast_kernel_options)
endif()

# quadrille_precompile_kokkos(<target>...)
# On a CPU, gives the device sources of the targets precompiled headers of Kokkos and xsimd.
function(quadrille_precompile_kokkos)
  foreach(target IN LISTS ARGN)
    if(NOT QUADRILLE_GPU AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS AND TARGET ${target}_device)
      target_precompile_headers(${target}_device REUSE_FROM quadrille_precompiled_kokkos)
    endif()
  endforeach()
endfunction()

# quadrille_reduce_kernel_compile_time(<target> [NO_PRECOMPILED_HEADER])
# On a CPU, compiles the device sources of the target at -O1, without forced inlining and unrolling.
function(quadrille_reduce_kernel_compile_time target)
  if(QUADRILLE_GPU OR NOT TARGET ${target}_device)
    return()
  endif()
  target_link_libraries(${target}_device PRIVATE quadrille_fast_kernel_options)
  if(NOT "NO_PRECOMPILED_HEADER" IN_LIST ARGN AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target}_device REUSE_FROM quadrille_precompiled_kernels)
  endif()
endfunction()
