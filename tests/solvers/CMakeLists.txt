if(NOT TARGET quadrille_test_reference)
  return()
endif()
quadrille_add_test(solvers HOST invalid_systems.cc solvers.cc staleness.cc
  USES quadrille_test_reference quadrille::mesh RANKS 1 2 5)
quadrille_add_physics(test-solvers HEADER physics.h PHYSICS Drift DEGREES 1 2 DIMENSIONS 2)
quadrille_add_physics(test-solvers HEADER physics.h PHYSICS OnlyQuartic DEGREES 4 DIMENSIONS 2)
quadrille_add_physics(test-solvers HEADER physics.h PHYSICS HighDegreeDiffusion DEGREES 9 DIMENSIONS 2 MULTIGRID)
quadrille_add_physics(test-solvers HEADER physics.h PHYSICS Rectified Stiffening WithSource SymmetricDiffusion
  ReactionFunctor DEGREES 2 DIMENSIONS 2)
quadrille_add_test(interoperation HOST interoperation.cc USES quadrille_test_reference RANKS 1 3)

add_executable(test-without-mpi without_mpi.cc)
target_link_libraries(test-without-mpi PRIVATE quadrille::dealii)
quadrille_reduce_compile_time(test-without-mpi)
add_test(NAME without-mpi COMMAND test-without-mpi)
set_tests_properties(without-mpi PROPERTIES LABELS solvers ENVIRONMENT "${quadrille_test_environment}")
