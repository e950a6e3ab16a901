find_package(nlohmann_json REQUIRED)

# This test starts mpirun itself, so it cannot run under MPI as those of quadrille_add_test do.
add_executable(test-solve-program solve.cc solve_files.cc)
add_dependencies(test-solve-program quadrille-solve)
target_link_libraries(test-solve-program PRIVATE GTest::gmock_main nlohmann_json::nlohmann_json quadrille::base_headers)
target_include_directories(test-solve-program PRIVATE ..)
target_compile_options(test-solve-program PRIVATE -O0)
target_compile_definitions(test-solve-program PRIVATE
  PROGRAM="$<TARGET_FILE:quadrille-solve>" MPIEXEC="${MPIEXEC_EXECUTABLE}")
add_test(NAME solve-program COMMAND test-solve-program --gtest_filter=Solve.*:SolveFiles.*)
add_test(NAME solve-program.outside-meshes COMMAND test-solve-program --gtest_filter=SolveOutsideMeshes.*)
set_tests_properties(solve-program solve-program.outside-meshes PROPERTIES LABELS programs TIMEOUT 1800
  ENVIRONMENT "${quadrille_test_environment}")
quadrille_report_skipped_cases(solve-program programs)
quadrille_report_skipped_cases(solve-program.outside-meshes programs)
quadrille_tests_need(solve-program DEGREES 1-3 DIMENSIONS 2 3 RULES gauss)
quadrille_tests_need(solve-program.outside-meshes DEGREES 1-4 DIMENSIONS 2 3 RULES gauss)

if(QUADRILLE_TUTORIALS)
  target_sources(test-solve-program PRIVATE checkpoint.cc)
  add_dependencies(test-solve-program tutorial-waves)
  set(definitions TUTORIAL="$<TARGET_FILE:tutorial-waves>")
  # `mpirun -n 2 tutorial-waves` wrote these files in checkpoint version 1. Only deal.II 9.4 reads its own format.
  if(DEAL_II_VERSION VERSION_LESS 9.5)
    file(ARCHIVE_EXTRACT INPUT ${CMAKE_CURRENT_SOURCE_DIR}/checkpoint_version_1.tar.xz DESTINATION checkpoint_version_1)
    list(APPEND definitions VERSION_1_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}/checkpoint_version_1")
  endif()
  set_source_files_properties(checkpoint.cc PROPERTIES COMPILE_DEFINITIONS "${definitions}")
  add_test(NAME tutorial-waves.checkpoint COMMAND test-solve-program --gtest_filter=Checkpoint.*)
  set_tests_properties(tutorial-waves.checkpoint PROPERTIES LABELS tutorials TIMEOUT 900
    ENVIRONMENT "${quadrille_test_environment}")
  quadrille_report_skipped_cases(tutorial-waves.checkpoint tutorials)
  quadrille_tests_need(tutorial-waves.checkpoint DEGREES 4 DIMENSIONS 2 RULES lobatto)
endif()
