# The target reference: Doxygen's pages on the public headers, in reference/html of the build directory.
find_package(Doxygen QUIET)
if(DOXYGEN_FOUND)
  set(DOXYGEN_PROJECT_NAME Quadrille)
  set(DOXYGEN_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/reference)
  set(DOXYGEN_STRIP_FROM_PATH ${PROJECT_SOURCE_DIR}/include)
  set(DOXYGEN_STRIP_FROM_INC_PATH ${PROJECT_SOURCE_DIR}/include)
  set(DOXYGEN_EXCLUDE_SYMBOLS detail internal)
  set(DOXYGEN_JAVADOC_AUTOBRIEF YES)
  set(DOXYGEN_GENERATE_TREEVIEW YES)
  set(DOXYGEN_HAVE_DOT NO)
  set(DOXYGEN_MACRO_EXPANSION YES)
  set(DOXYGEN_EXPAND_ONLY_PREDEF YES)
  set(DOXYGEN_PREDEFINED QUADRILLE_FUNCTION= QUADRILLE_INLINE= "DEAL_II_NAMESPACE_OPEN=namespace dealii {"
                         "DEAL_II_NAMESPACE_CLOSE=}")
  set(DOXYGEN_QUIET YES)
  set(DOXYGEN_WARN_AS_ERROR FAIL_ON_WARNINGS)
  set(DOXYGEN_WARN_NO_PARAMDOC YES)

  # The headers at the top of each layer, and the class that a cell functor receives.
  set(header_directory ${PROJECT_SOURCE_DIR}/include/quadrille)
  file(GLOB public_headers CONFIGURE_DEPENDS ${header_directory}/*.h ${header_directory}/*/*.h)
  doxygen_add_docs(reference docs/reference.dox ${public_headers} ${header_directory}/matrix_free/kernel/cell_evaluation.h)
endif()
