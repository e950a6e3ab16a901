add_test(NAME includes COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
add_test(NAME includes.detects-violations COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_BINARY_DIR}/example
                                                  -P ${CMAKE_CURRENT_SOURCE_DIR}/violations.cmake)
set_tests_properties(includes includes.detects-violations PROPERTIES LABELS includes)
