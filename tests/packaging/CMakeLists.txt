# These tests use the package after it was installed and then moved. contrib/test-packages has those that build the
# library again.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/moved)
add_test(NAME install-and-move COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DSOURCE=${PROJECT_SOURCE_DIR}
                                       -DPREFIX=${prefix} -P ${CMAKE_CURRENT_SOURCE_DIR}/install.cmake)
set_tests_properties(install-and-move PROPERTIES LABELS packaging FIXTURES_SETUP installed)

# quadrille_add_project_test(<name> <source_directory>)
# Builds the CMake project in source_directory against that package, in the build directory projects/<name>.
function(quadrille_add_project_test name source_directory)
  set(test_directory ${PROJECT_BINARY_DIR}/tests/packaging)
  add_test(NAME ${name} COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${source_directory} ${test_directory}/projects/${name}
           --build-generator ${CMAKE_GENERATOR} --build-noclean
           --build-options -DCMAKE_PREFIX_PATH=${test_directory}/moved -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                           -DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS} -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER})
  set_tests_properties(${name} PROPERTIES LABELS packaging TIMEOUT 900 FIXTURES_REQUIRED installed FIXTURES_SETUP ${name})
endfunction()

add_test(NAME installed-program-runs COMMAND ${prefix}/${CMAKE_INSTALL_BINDIR}/quadrille-solve --degree 2 --refine 1 --verify)
set_tests_properties(installed-program-runs PROPERTIES
  LABELS packaging FIXTURES_REQUIRED installed ENVIRONMENT "${quadrille_test_environment}")
quadrille_tests_need(installed-program-runs DEGREES 2 DIMENSIONS 3 RULES gauss)
