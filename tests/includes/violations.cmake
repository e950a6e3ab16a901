# cmake -DROOT=<temporary directory> -P violations.cmake
# Checks that check.cmake accepts a valid source tree, and rejects each kind of violation.
cmake_minimum_required(VERSION 4.4)
set(matrix_free include/quadrille/matrix_free)

# Writes a valid tree, adds an #include of <header> to <file>, and expects the error <message>, or success if it is "".
function(expect_result file header message)
  file(REMOVE_RECURSE ${ROOT}/include ${ROOT}/source)
  file(WRITE ${ROOT}/${matrix_free}/tables.h "#include <quadrille/base/error.h>\n")
  file(WRITE ${ROOT}/${matrix_free}/kernel/cell.h "#include <quadrille/matrix_free/tables.h>\n")
  file(WRITE ${ROOT}/source/matrix_free/assembly/couplings.h "#include <quadrille/matrix_free/kernel/cell.h>\n")
  file(APPEND ${ROOT}/${file} "#include ${header}\n")
  execute_process(COMMAND ${CMAKE_COMMAND} -DROOT=${ROOT} -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check.cmake
                  RESULT_VARIABLE status ERROR_VARIABLE output)
  string(REGEX REPLACE "[ \n]+" " " output "${output}")
  if(message STREQUAL "" AND NOT status EQUAL 0)
    message(SEND_ERROR "${header} in ${file} is valid, but gives: ${output}")
  elseif(NOT message STREQUAL "" AND (status EQUAL 0 OR NOT output MATCHES "${message}"))
    message(SEND_ERROR "${header} in ${file} gives the status ${status} and '${output}'; expected '${message}'.")
  endif()
endfunction()

expect_result(source/dealii/space.cc <deal.II/grid/tria.h> "")
expect_result(source/matrix_free/assemble.cc [["assembly/couplings.h"]] "")
expect_result(source/solvers/jacobi.cc <deal.II/grid/tria.h> "only dealii/ may include")
expect_result(include/quadrille/blas/vector.h <quadrille/sparse/matrix.h> "later layer")
expect_result(source/dealii/space.cc <quadrille/quadrille.h> "later layer")
expect_result(${matrix_free}/form/signature.h <quadrille/matrix_free/kernel/cell.h> "later directory")
expect_result(source/matrix_free/space/geometry.cc <quadrille/matrix_free/operator.h> "later directory")
expect_result(source/matrix_free/space/geometry.cc [["../assembly/couplings.h"]] "later directory")
expect_result(source/matrix_free/space/geometry.cc [["assembly/couplings.h"]] "later directory")
expect_result(${matrix_free}/assembly/target.h <vector> "unknown directory")
expect_result(${matrix_free}/other/target.h <vector> "unknown directory")
expect_result(${matrix_free}/tables.h <quadrille/matrix_free/kernel/cell.h> "Include cycle")
