quadrille_add_layer(physics USES quadrille::matrix_free)
foreach(physics Mass Laplace Helmholtz)
  string(TOLOWER ${physics} header)
  quadrille_add_physics(quadrille_physics HEADER quadrille/physics/${header}.h PHYSICS quadrille::${physics}
    PRECISIONS ${QUADRILLE_PRECISIONS} RULES ${QUADRILLE_RULES} MULTIGRID)
endforeach()
quadrille_add_physics(quadrille_physics HEADER quadrille/physics/elasticity.h PHYSICS quadrille::Elasticity
  PRECISIONS ${QUADRILLE_PRECISIONS} COMPONENTS dim MULTIGRID)
if(NOT QUADRILLE_GPU)
  target_precompile_headers(quadrille_physics_device PRIVATE <quadrille/matrix_free/kernel/compile.h>)
endif()
