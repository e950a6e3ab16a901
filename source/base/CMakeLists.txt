quadrille_add_layer(base
  HOST communicator.cc cuda_aware_mpi.cc gpu_selection.cc layout.cc output_file.cc write_file.cc
  DEVICE device_array.cc ghost_exchange.cc mixed_precision_array.cc runtime.cc)
