quadrille_add_layer(matrix_free
  HOST coefficient.cc face_functional.cc lumped_mass.cc operator.cc rectangular_operator.cc assembly/couplings.cc
       dofs/block_gather_table.cc dofs/cell_colors.cc dofs/cell_indices.cc dofs/cell_order.cc dofs/constraint_table.cc
       dofs/discretization.cc dofs/ghost_constraint_buffer_setup.cc element/basis.cc element/tensor_product.cc
       execution/annotate.cc execution/bound_physics.cc execution/face_operator.cc execution/face_state.cc
       execution/master_shapes.cc execution/pipeline.cc execution/rectangular_tables.cc form/kernel_list.cc
       form/traced_physics.cc space/cell_group.cc space/cell_space.cc space/face_geometry.cc space/face_set.cc
       space/geometry.cc space/position_cache.cc space/trace_tables.cc
  DEVICE assemble.cc block_operator.cc functional.cc inverse_cell_mass.cc point_blocks.cc point_values.cc
         assembly/face_assembly.cc dofs/ghost_constraint_buffer.cc dofs/ordered_sum.cc
         dofs/output_initialization_mask.cc execution/constrained_diagonal.cc execution/face_columns.cc
         execution/face_diagonal.cc execution/traces.cc
  USES quadrille::sparse)

# Bit n of a mask is set if the degree or the dimension n is configured.
quadrille_expand_degrees(degrees ${QUADRILLE_DEGREES})
list(JOIN degrees "|1<<" degree_bits)
list(JOIN QUADRILLE_DIMENSIONS "|1<<" dimension_bits)
math(EXPR degree_mask "1<<${degree_bits}")
math(EXPR dimension_mask "1<<${dimension_bits}")
set_source_files_properties(inverse_cell_mass.cc execution/traces.cc PROPERTIES
  COMPILE_DEFINITIONS "QUADRILLE_DEGREE_MASK=${degree_mask};QUADRILLE_DIMENSION_MASK=${dimension_mask}")

quadrille_add_physics(quadrille_matrix_free HEADER quadrille/matrix_free/form/built_in.h
  PHYSICS quadrille::detail::Load quadrille::detail::Sample PRECISIONS double RULES ${QUADRILLE_RULES})
