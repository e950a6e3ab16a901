# quadrille_device_sources(<target> <source>...)
# Adds sources that include Kokkos, and not deal.II, to a target. The device compiler builds them.
function(quadrille_device_sources target)
  set(objects ${target}_device)
  if(NOT TARGET ${objects})
    # A separate object library isolates Kokkos' flags and headers from the target's other sources.
    add_library(${objects} OBJECT)
    set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_SCAN_FOR_MODULES OFF)
    target_link_libraries(${objects} PRIVATE quadrille::kokkos quadrille::base_headers)
    target_include_directories(${objects} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${target} PRIVATE ${objects})
    if(QUADRILLE_GPU)
      # CMake adds the library directory of nvcc's host compiler, whose standard library must not come first.
      list(TRANSFORM CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES PREPEND -L OUTPUT_VARIABLE host_link_directories)
      target_link_options(${objects} INTERFACE ${host_link_directories})
      # Kokkos 4 and 5 depend on the CUDA driver library, which a machine without a GPU does not have.
      target_link_options(${target} PUBLIC LINKER:--allow-shlib-undefined)
    endif()
  endif()
  target_sources(${objects} PRIVATE ${ARGN})
  if(QUADRILLE_GPU)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  endif()
endfunction()
