# The command-line programs.
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(quadrille_program INTERFACE)
target_include_directories(quadrille_program INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(quadrille_program INTERFACE quadrille::base CLI11::CLI11 nlohmann_json::nlohmann_json)

# quadrille_add_program(<name> HOST <source>... USES <target>...)
# Defines and installs quadrille-<name>. Its sources can include program.h.
function(quadrille_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HOST;USES")
  add_executable(quadrille-${name} ${arg_HOST})
  target_link_libraries(quadrille-${name} PRIVATE quadrille_program ${arg_USES})
  if(QUADRILLE_FAST_COMPILE)
    target_compile_options(quadrille-${name} PRIVATE -O0) # Most of the code is that of CLI11 and nlohmann_json.
  endif()
  install(TARGETS quadrille-${name})
endfunction()

if(QUADRILLE_COMPLEX)
  quadrille_add_program(spmv HOST spmv.cc USES quadrille::sparse)
endif()
add_subdirectory(solve)
