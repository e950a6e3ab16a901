# Defines quadrille::kokkos from a CUDA Kokkos: deal.II's if it has CUDA, otherwise a private one. Only its headers,
# library and architecture are used, since its own targets would compile every source of a program with nvcc.

# This comes first, or the package of Kokkos 3 defines CUDA's targets, with a malformed list of include directories.
find_package(CUDAToolkit REQUIRED)

if(QUADRILLE_DEAL_II_HAS_CUDA)
  set(kokkos_target dealii::interface_kokkos)
  get_target_property(kokkos_library ${kokkos_target} INTERFACE_LINK_LIBRARIES)
  list(FILTER kokkos_library INCLUDE REGEX "libkokkoscore\\.so")
  if(NOT kokkos_library)
    message(FATAL_ERROR "quadrille: deal.II's Kokkos is not a shared library, so Quadrille's libraries cannot share it. "
                        "Build it with -DBUILD_SHARED_LIBS=ON.")
  endif()
  # deal.II's headers hold device code, and its targets carry nvcc's flags.
  include(CheckCXXSymbolExists)
  check_cxx_symbol_exists(__NVCC__ "" QUADRILLE_COMPILER_IS_NVCC)
  if(NOT QUADRILLE_COMPILER_IS_NVCC)
    message(FATAL_ERROR "quadrille: a deal.II with CUDA needs Kokkos' nvcc_wrapper. "
                        "Configure a new build directory with -DCMAKE_CXX_COMPILER=KOKKOS_PREFIX/bin/nvcc_wrapper.")
  endif()
  # nvcc warns of these in every file that includes deal.II.
  string(REGEX MATCHALL "-Xcudafe --diag_suppress=[0-9]+" suppressed_warnings "${DEAL_II_CXX_FLAGS}")
  list(TRANSFORM suppressed_warnings PREPEND SHELL:)
  target_compile_options(quadrille::deal_ii INTERFACE ${suppressed_warnings})
else()
  find_package(Kokkos QUIET NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH OPTIONAL_COMPONENTS separable_compilation)
  if(NOT "CUDA" IN_LIST Kokkos_DEVICES)
    message(FATAL_ERROR "quadrille: QUADRILLE_GPU needs a CUDA Kokkos. "
                        "Build one with contrib/build-kokkos PREFIX and configure with -DKokkos_ROOT=PREFIX.")
  endif()
  set(kokkos_target Kokkos::kokkoscore)
  get_target_property(kokkos_library ${kokkos_target} LOCATION)
  # Two builds of Kokkos in one process must not share symbols.
  file(STRINGS ${kokkos_library} kokkos_is_renamed REGEX QuadrilleKokkos LIMIT_COUNT 1)
  if(NOT kokkos_is_renamed)
    message(FATAL_ERROR "quadrille: ${kokkos_library} would conflict with the Kokkos that deal.II loads. Rebuild it with "
                        "-DCMAKE_CXX_FLAGS=-DKokkos=QuadrilleKokkos -DBUILD_SHARED_LIBS=ON, or use contrib/build-kokkos.")
  endif()
  target_compile_definitions(quadrille::kokkos INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:Kokkos=QuadrilleKokkos>)
  # From Kokkos 4, the atomic operations have a namespace of their own.
  file(STRINGS ${kokkos_library} desul_is_renamed REGEX quadrille_desul LIMIT_COUNT 1)
  if(desul_is_renamed)
    target_compile_definitions(quadrille::kokkos INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:desul=quadrille_desul>)
  endif()
endif()
get_target_property(kokkos_includes ${kokkos_target} INTERFACE_INCLUDE_DIRECTORIES)
get_target_property(kokkos_options ${kokkos_target} INTERFACE_COMPILE_OPTIONS)

string(REGEX MATCH "sm_([0-9]+)" kokkos_architecture "${kokkos_options}")
unset(CMAKE_CUDA_ARCHITECTURES) # Kokkos leaves it empty.
set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_MATCH_1}-real CACHE STRING "" FORCE)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared CACHE STRING "")
if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
# nvcc 13 rejects GCC 16.
if(NOT DEFINED ENV{CUDAHOSTCXX})
  set(CMAKE_CUDA_HOST_COMPILER /usr/bin/g++ CACHE FILEPATH "The compiler that nvcc calls")
endif()
enable_language(CUDA)

target_include_directories(quadrille::kokkos INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:${kokkos_includes}>")
target_link_libraries(quadrille::kokkos INTERFACE ${kokkos_library} CUDA::cudart)
target_compile_features(quadrille::kokkos INTERFACE cuda_std_20)
# A call to a host function from a kernel is only a warning by default, and gives wrong numbers.
target_compile_options(quadrille::kokkos INTERFACE
  $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda --expt-relaxed-constexpr --Werror=cross-execution-space-call>)
