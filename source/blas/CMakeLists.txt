if(DEAL_II_WITH_64BIT_INDICES)
  set(dealii_index std::uint64_t)
else()
  set(dealii_index "unsigned int")
endif()
configure_file(${PROJECT_SOURCE_DIR}/include/quadrille/blas/dealii_index.h.in
               ${PROJECT_BINARY_DIR}/include/quadrille/blas/dealii_index.h)

quadrille_add_layer(blas
  DEVICE handle.cc matrix.cc random_probes.cc support.cc vector.cc
  USES quadrille::base)
# GCC vectorizes a loop with a floating-point conditional only if it may evaluate both branches.
target_compile_options(quadrille_blas_device PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math>)
