quadrille_add_layer(solvers
  HOST spectrum.cc multigrid/coarsen_degree.cc multigrid/coarsen_dofs.cc multigrid/coarsen_mesh.cc
       multigrid/coarsen_to_continuous.cc multigrid/default_coarse_solver.cc multigrid/dof_index_map.cc
       multigrid/hierarchy.cc multigrid/level.cc multigrid/level_setup.cc multigrid/stretched_cells.cc
  DEVICE chebyshev_smoother.cc conjugate_gradient.cc jacobi.cc vector_range.cc multigrid/boundary_transfer.cc
         multigrid/coefficient_transfer.cc multigrid/dense_inverse.cc multigrid/transfer.cc multigrid/user_components.cc
  USES quadrille::matrix_free)
# GCC vectorizes a loop that selects between two values only if it may compute both.
target_compile_options(quadrille_solvers_device PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math>)

# Transfer kernels are compiled for the configured degrees and their coarser levels. Bit n of a mask stands for the
# degree or dimension n.
quadrille_expand_degrees(degrees ${QUADRILLE_DEGREES})
quadrille_get_transfer_mask(degree_mask ${degrees})
list(JOIN QUADRILLE_DIMENSIONS "|1<<" dimension_bits)
math(EXPR dimension_mask "1<<${dimension_bits}")
set_source_files_properties(multigrid/transfer.cc PROPERTIES
  COMPILE_DEFINITIONS "QUADRILLE_DEGREE_MASK=${degree_mask};QUADRILLE_DIMENSION_MASK=${dimension_mask}")
