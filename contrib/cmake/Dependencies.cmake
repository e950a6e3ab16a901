# Finds Quadrille's dependencies, and wraps them in two targets:
#   quadrille::deal_ii  for sources that include deal.II
#   quadrille::kokkos   for sources that include Kokkos
# The installed package includes this file too.

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(deal.II 9.4 REQUIRED)
if(NOT DEAL_II_WITH_MPI)
  message(FATAL_ERROR "quadrille: the deal.II in ${DEAL_II_PATH} has no MPI. Set deal.II_DIR to one that has.")
endif()

add_library(quadrille::deal_ii INTERFACE IMPORTED GLOBAL)
if(TARGET dealii::dealii_release)
  target_link_libraries(quadrille::deal_ii INTERFACE dealii::dealii_release)
else()
  target_include_directories(quadrille::deal_ii INTERFACE ${DEAL_II_INCLUDE_DIRS})
  target_compile_definitions(quadrille::deal_ii INTERFACE ${DEAL_II_USER_DEFINITIONS})
  target_link_libraries(quadrille::deal_ii INTERFACE ${DEAL_II_LIBRARIES_RELEASE})
  # deal.II's flags select a fast linker; the default one takes half a minute for its two hundred libraries.
  separate_arguments(linker_flags UNIX_COMMAND "${DEAL_II_LINKER_FLAGS}")
  target_link_options(quadrille::deal_ii INTERFACE ${linker_flags} LINKER:--as-needed)
endif()

set(QUADRILLE_DEAL_II_HAS_CUDA OFF)
set(kokkos_includes "")
if(TARGET dealii::interface_kokkos)
  get_target_property(kokkos_includes dealii::interface_kokkos INTERFACE_INCLUDE_DIRECTORIES)
  get_target_property(kokkos_options dealii::interface_kokkos INTERFACE_COMPILE_OPTIONS)
  if(kokkos_options MATCHES "sm_[0-9]+")
    set(QUADRILLE_DEAL_II_HAS_CUDA ON)
  endif()
endif()

add_library(quadrille::kokkos INTERFACE IMPORTED GLOBAL)
if(QUADRILLE_GPU)
  include(${CMAKE_CURRENT_LIST_DIR}/CudaKokkos.cmake)
elseif(QUADRILLE_DEAL_II_HAS_CUDA)
  message(FATAL_ERROR "quadrille: the deal.II in ${DEAL_II_PATH} was built for a GPU. "
                      "Configure with -DQUADRILLE_GPU=ON, or set deal.II_DIR to another.")
else()
  find_package(xsimd REQUIRED)
  target_include_directories(quadrille::kokkos INTERFACE ${xsimd_INCLUDE_DIRS})
  if(kokkos_includes)
    target_link_libraries(quadrille::kokkos INTERFACE dealii::interface_kokkos)
  else()
    # deal.II uses the Kokkos of Trilinos, or its bundled copy. Its target is then empty or absent.
    target_link_libraries(quadrille::kokkos INTERFACE quadrille::deal_ii)
  endif()
  if(QUADRILLE_NATIVE)
    target_compile_options(quadrille::kokkos INTERFACE -march=native)
  endif()
  # GCC warns of the undefined operands in its own AVX-512 intrinsics.
  target_compile_options(quadrille::kokkos INTERFACE $<$<CONFIG:Release>:-O2> -ffp-contract=fast -fno-math-errno
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>")
  # A project that names no build type still gets fast kernels.
  target_compile_options(quadrille::kokkos INTERFACE $<$<CONFIG:>:-O2>)
endif()
