quadrille_add_layer(mesh
  HOST abaqus.cc abaqus_assembly.cc abaqus_model.cc abaqus_syntax.cc boundary.cc cell_checks.cc conformity.cc
       contacts.cc gmsh.cc group_ids.cc kershaw.cc mesh.cc mesh_data.cc named_groups.cc ucd.cc vtk.cc
  USES quadrille::base quadrille::deal_ii)
target_compile_options(quadrille_mesh PRIVATE -O1) # Compiles faster; reading a mesh is a small part of any run.
