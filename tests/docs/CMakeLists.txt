add_test(NAME docs COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
set_tests_properties(docs PROPERTIES LABELS docs)
