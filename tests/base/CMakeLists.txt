quadrille_add_test(base HOST base.cc cuda_aware_mpi.cc gpu_selection.cc launch_bounds.cc write_file.cc
                   DEVICE slow_fill.cc USES quadrille::base RANKS 1 3)
target_include_directories(test-base PRIVATE ${PROJECT_SOURCE_DIR}/source/base)
