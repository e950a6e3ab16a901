# The target check-headers compiles each header of include/ as a source of its own, with the host compiler. A public
# header is compiled alone. An internal header follows precompiled third-party headers, and a header of dealii/ follows
# the common headers of deal.II; these must still include every header of Quadrille that they use.
file(GLOB_RECURSE headers RELATIVE ${PROJECT_SOURCE_DIR}/include CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h)
foreach(target check-headers check-internal-headers)
  add_library(${target} OBJECT EXCLUDE_FROM_ALL)
  target_link_libraries(${target} PRIVATE quadrille::base_headers quadrille::kokkos)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
target_precompile_headers(check-internal-headers PRIVATE
  <algorithm> <cmath> <complex> <functional> <memory> <sstream> <vector> <mpi.h>)
if(NOT QUADRILLE_GPU)
  target_precompile_headers(check-internal-headers PRIVATE <Kokkos_Core.hpp> <xsimd/xsimd.hpp>)
endif()

add_library(check-dealii-headers OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(check-dealii-headers PRIVATE quadrille::base_headers quadrille::deal_ii)
quadrille_reduce_compile_time(check-dealii-headers)
add_dependencies(check-headers check-dealii-headers check-internal-headers)

foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT headers/${header}.cc CONTENT "#include <${header}>\n")
  if(header MATCHES "^quadrille/(dealii/|quadrille\\.h)")
    set(target check-dealii-headers)
  elseif(header MATCHES "^quadrille/[^/]+/[^/]+/")
    set(target check-internal-headers)
  else()
    set(target check-headers)
  endif()
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.cc)
endforeach()
