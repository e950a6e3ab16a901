include(AddTutorial.cmake)

quadrille_add_tutorial(01-helmholtz DEGREES 3 DIMENSIONS 3 RULES gauss)
quadrille_add_tutorial(02-matrices DEGREES 2 DIMENSIONS 2 RULES gauss)
quadrille_add_tutorial(03-adaptivity DEGREES 2 DIMENSIONS 2 RULES gauss)
quadrille_add_tutorial(04-elasticity DEGREES 2 DIMENSIONS 3 RULES gauss)
quadrille_add_tutorial(05-newton DEGREES 2 DIMENSIONS 2 RULES gauss)
quadrille_add_tutorial(06-stokes DEGREES 2 DIMENSIONS 2 RULES gauss)
quadrille_add_tutorial(07-waves DEGREES 4 DIMENSIONS 2 RULES lobatto)
quadrille_add_tutorial(08-euler DEGREES 5 DIMENSIONS 2 RULES gauss_plus_one)
quadrille_add_tutorial(09-cell-kernel DEGREES 2 DIMENSIONS 2 RULES gauss)

add_test(NAME tutorial-helmholtz-runs-alone COMMAND ${CMAKE_COMMAND}
         -DTUTORIAL_DIRECTORY=${CMAKE_CURRENT_SOURCE_DIR}/01-helmholtz
         -DPROGRAM=${PROJECT_BINARY_DIR}/tests/packaging/projects/tutorial-helmholtz-builds-alone/tutorial-helmholtz
         -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
set_tests_properties(tutorial-helmholtz-runs-alone PROPERTIES
  LABELS packaging TIMEOUT 900 FIXTURES_REQUIRED tutorial-helmholtz-builds-alone)
quadrille_tests_need(tutorial-helmholtz-runs-alone DEGREES 3 DIMENSIONS 3 RULES gauss)
