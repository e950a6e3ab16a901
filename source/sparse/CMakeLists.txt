quadrille_add_layer(sparse
  HOST compare.cc matrix.cc matrix_market_read.cc matrix_market_write.cc measure.cc off_rank_entries.cc pattern.cc
       tune.cc
  DEVICE assembly.cc jacobi.cc merge.cc product.cc
  USES quadrille::blas)
if(QUADRILLE_GPU)
  target_link_libraries(quadrille_sparse PRIVATE CUDA::cusparse)
endif()
