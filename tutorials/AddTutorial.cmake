# quadrille_add_tutorial(<NN-name> <the library's kernels that it needs, as for quadrille_tests_need>)
# Builds the program tutorial-<name>. One test checks its output and its README.md against expected.txt, and another
# builds the directory alone against the installed package.
function(quadrille_add_tutorial directory)
  string(REGEX REPLACE "^[0-9]+-" tutorial- program ${directory})
  add_subdirectory(${directory})
  quadrille_reduce_compile_time(${program})
  quadrille_precompile_kokkos(${program})

  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${directory})
  add_test(NAME ${program} WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${directory}
           COMMAND ${CMAKE_COMMAND} -DTUTORIAL_DIRECTORY=${source} -DPROGRAM=$<TARGET_FILE:${program}>
                   -DMPIEXEC=${MPIEXEC_EXECUTABLE} -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
  set_tests_properties(${program} PROPERTIES LABELS tutorials TIMEOUT 900 ENVIRONMENT "${quadrille_test_environment}")
  quadrille_tests_need(${program} ${ARGN})
  quadrille_add_project_test(${program}-builds-alone ${source})
endfunction()
