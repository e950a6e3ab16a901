quadrille_add_test(sparse HOST matrix.cc DEVICE user_kernels.cc USES quadrille::sparse RANKS 1 2 3)
quadrille_add_test(matrix-market HOST matrix_market.cc USES quadrille::sparse)

add_test(NAME spmv.reports-every-format COMMAND quadrille-spmv ${CMAKE_CURRENT_SOURCE_DIR}/three.mtx --json)
set_tests_properties(spmv.reports-every-format PROPERTIES LABELS sparse PASS_REGULAR_EXPRESSION
  "^{\"rows\":3,\"columns\":3,\"entries\":4,\"norm\":(7\\.0|6\\.99999999).*csr.*msr.*symmetric_edge.*block_msr/3.*}\n$")
add_test(NAME spmv.names-file-and-line COMMAND quadrille-spmv ${CMAKE_CURRENT_LIST_FILE})
set_tests_properties(spmv.names-file-and-line PROPERTIES LABELS sparse PASS_REGULAR_EXPRESSION
  "^quadrille-spmv: [^\n]*CMakeLists.txt:1: [^\n]*\n$")
