quadrille_add_test(dealii-vector HOST vector.cc DEVICE user_kokkos.cc USES quadrille::blas quadrille::deal_ii RANKS 1 2)
add_test(NAME dealii-vector.user-kokkos COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 1 $<TARGET_FILE:test-dealii-vector>)
set_tests_properties(dealii-vector.user-kokkos PROPERTIES
  LABELS dealii ENVIRONMENT "${quadrille_test_environment};QUADRILLE_TEST_USER_STARTS_KOKKOS=1")
quadrille_report_skipped_cases(dealii-vector.user-kokkos dealii)
# deal.II's vector pool is emptied after main, which must pass without a message.
set_tests_properties(dealii-vector.np1 dealii-vector.user-kokkos PROPERTIES
  FAIL_REGULAR_EXPRESSION "PASSED  \\] [0-9]+ tests\\.\n.")
quadrille_add_test(mesh HOST mesh.cc mesh_abaqus.cc mesh_conformity.cc USES quadrille::mesh RANKS 1 2)
target_compile_definitions(test-mesh PRIVATE TEST_MESH_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}/meshes")
quadrille_add_test(dealii-sparse HOST sparse_matrix.cc USES quadrille::sparse quadrille::deal_ii RANKS 1 3)
if(DEAL_II_WITH_TRILINOS)
  quadrille_add_test(assemble HOST assemble.cc USES quadrille::dealii RANKS 1 3)
  target_compile_definitions(test-assemble PRIVATE "TEST_FLOAT=$<IN_LIST:float,${QUADRILLE_PRECISIONS}>")
  quadrille_tests_need(assemble.np1 assemble.np3 DEGREES 1-3 DIMENSIONS 2 3 RULES gauss)
else()
  message(STATUS "The assembly tests need a deal.II with Trilinos, and are not built")
endif()

if(QUADRILLE_DEAL_II_HAS_CUDA)
  quadrille_add_test(dealii-device HOST device_vector.cc USES quadrille::dealii RANKS 1 2)
  quadrille_tests_need(dealii-device.np1 dealii-device.np2 DEGREES 3 DIMENSIONS 3 RULES gauss)
endif()
