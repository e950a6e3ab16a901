# Compiler options and installation rules of this project's own libraries and programs.
include(${CMAKE_CURRENT_LIST_DIR}/AddPhysics.cmake)

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>")
set(CMAKE_COMPILE_WARNING_AS_ERROR ${QUADRILLE_WERROR})
if(QUADRILLE_DEAL_II_HAS_CUDA)
  # nvcc compiles the host sources too, and these pass their lambdas to functions that kernels can call.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:--expt-relaxed-constexpr>)
endif()
if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  # These checks guard every local array of an unrolled kernel, which then takes six times as long to compile.
  target_compile_options(quadrille::kokkos INTERFACE -g0 -fno-sanitize-address-use-after-scope
                         -fno-sanitize=null,alignment,pointer-overflow,object-size,vptr)
endif()
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

configure_file(include/quadrille/base/config.h.in include/quadrille/base/config.h)
add_library(quadrille_base_headers INTERFACE)
add_library(quadrille::base_headers ALIAS quadrille_base_headers)
set_target_properties(quadrille_base_headers PROPERTIES EXPORT_NAME base_headers)
target_include_directories(quadrille_base_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(quadrille_base_headers INTERFACE cxx_std_20)
target_link_libraries(quadrille_base_headers INTERFACE MPI::MPI_CXX)
install(TARGETS quadrille_base_headers EXPORT quadrille)

# quadrille_add_layer(<name> [HOST <source>...] [DEVICE <source>...] [USES <target>...])
# Defines the shared library quadrille::<name>.
function(quadrille_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HOST;DEVICE;USES")
  add_library(quadrille_${name} SHARED ${arg_HOST})
  add_library(quadrille::${name} ALIAS quadrille_${name})
  set_target_properties(quadrille_${name} PROPERTIES EXPORT_NAME ${name} LINKER_LANGUAGE CXX)
  target_link_libraries(quadrille_${name} PUBLIC quadrille::base_headers ${arg_USES})
  set(targets quadrille_${name})
  if(arg_DEVICE)
    quadrille_device_sources(quadrille_${name} ${arg_DEVICE})
    list(APPEND targets quadrille_${name}_device)
  endif()
  foreach(target IN LISTS targets)
    # Parsing deal.II takes longer than compiling a source, so a layer that includes it is always a unity build.
    if(CMAKE_UNITY_BUILD OR quadrille::deal_ii IN_LIST arg_USES)
      quadrille_use_unity_build(${target})
    endif()
  endforeach()
  install(TARGETS quadrille_${name} EXPORT quadrille)
endfunction()
