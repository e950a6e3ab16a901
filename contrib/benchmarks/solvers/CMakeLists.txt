quadrille_add_program(bench-solvers HOST iterations.cc main.cc systems.cc
                      USES quadrille_bench_problems)
if(TARGET quadrille_ceed)
  target_sources(quadrille-bench-solvers PRIVATE ceed_cg.cc)
  target_link_libraries(quadrille-bench-solvers PRIVATE quadrille_ceed ${blas_peer})
endif()
quadrille_reduce_compile_time(quadrille-bench-solvers)
# The program fails unless its solves converge.
add_test(NAME bench-solvers COMMAND quadrille-bench-solvers --degrees 2 --unknowns 1e4 --repeats 1
                                    --solves cube:12:2,adaptive:2:1)
set_tests_properties(bench-solvers PROPERTIES LABELS solvers ENVIRONMENT "${quadrille_test_environment}")
quadrille_tests_need(bench-solvers DEGREES 1 2 DIMENSIONS 3 RULES gauss gauss_plus_one lobatto)
