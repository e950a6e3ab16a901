add_subdirectory(mesh)
quadrille_add_layer(dealii
  HOST check_mesh.cc describe_element.cc describe_faces.cc describe_maps.cc describe_dofs.cc faces.cc
       multigrid.cc point_transfer.cc renumber.cc space.cc write_vtu.cc
  USES quadrille::physics quadrille::solvers quadrille::deal_ii)

# Before 9.8, deal.II takes no Trilinos without ML.
if(DEAL_II_TRILINOS_WITH_ML OR (DEAL_II_WITH_TRILINOS AND DEAL_II_VERSION VERSION_LESS 9.8))
  set(aggregates aggregates_ml.cc)
elseif(DEAL_II_TRILINOS_WITH_TPETRA_MUELU)
  set(aggregates aggregates_muelu.cc)
endif()
if(aggregates)
  target_sources(quadrille_dealii PRIVATE ${aggregates})
  target_compile_definitions(quadrille_dealii PRIVATE QUADRILLE_HAS_AGGREGATES)
endif()
