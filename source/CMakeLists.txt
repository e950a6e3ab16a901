# Each layer uses only the layers before it.
add_subdirectory(base)
add_subdirectory(blas)
add_subdirectory(sparse)
add_subdirectory(matrix_free)
add_subdirectory(physics)
add_subdirectory(solvers)
add_subdirectory(dealii)

if(NOT QUADRILLE_COMPLEX)
  if(QUADRILLE_TESTS)
    message(FATAL_ERROR "quadrille: the tests need QUADRILLE_COMPLEX. Set it to ON, or set QUADRILLE_TESTS to OFF.")
  endif()
  set_property(TARGET quadrille_blas_device quadrille_sparse quadrille_sparse_device
               APPEND PROPERTY COMPILE_DEFINITIONS QUADRILLE_NO_COMPLEX)
endif()

# The device sources of blas and solvers have other floating-point options than the precompiled header.
quadrille_precompile_kokkos(quadrille_base quadrille_sparse)
if(QUADRILLE_FAST_COMPILE)
  quadrille_reduce_kernel_compile_time(quadrille_matrix_free NO_PRECOMPILED_HEADER)
  quadrille_reduce_kernel_compile_time(quadrille_physics)
else()
  quadrille_precompile_kokkos(quadrille_matrix_free quadrille_physics)
endif()

add_library(quadrille INTERFACE)
add_library(quadrille::quadrille ALIAS quadrille)
target_link_libraries(quadrille INTERFACE quadrille::dealii quadrille::mesh)
install(TARGETS quadrille EXPORT quadrille)
