add_library(quadrille_simulation OBJECT discretization.cc output.cc solve.cc thresholds.cc verify.cc)
target_link_libraries(quadrille_simulation PUBLIC quadrille::quadrille PRIVATE quadrille_program)
quadrille_use_unity_build(quadrille_simulation)
# Most of the run time is spent in the libraries, so the build time of these sources matters more than their speed.
target_compile_options(quadrille_simulation PRIVATE -O1)

quadrille_add_program(solve HOST main.cc report.cc USES quadrille_simulation)
quadrille_use_unity_build(quadrille-solve)
target_compile_options(quadrille-solve PRIVATE -O0) # These sources only parse options and print the report.
