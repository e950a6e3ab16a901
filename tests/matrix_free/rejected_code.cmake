# cmake -DCOMPILER=<path> -DFLAGS=<list> -DOUTPUT_DIRECTORY=<path> -P rejected_code.cmake
# Checks that each statement below fails to compile, with one error that gives the remedy in a few lines.
set(max_line_count 50)
file(MAKE_DIRECTORY ${OUTPUT_DIRECTORY})
set(header ${OUTPUT_DIRECTORY}/precompiled.h)
file(WRITE ${header} "#include \"${CMAKE_CURRENT_LIST_DIR}/rejected_code.h\"\n")
execute_process(COMMAND ${COMPILER} -std=c++20 ${FLAGS} -x c++-header ${header} -o ${header}.gch COMMAND_ERROR_IS_FATAL ANY)
set(compile ${COMPILER} -std=c++20 ${FLAGS} -fsyntax-only -include ${header} ${CMAKE_CURRENT_LIST_DIR}/rejected_code.cc)
execute_process(COMMAND ${compile} COMMAND_ERROR_IS_FATAL ANY)

function(expect_rejection remedy)
  foreach(statement IN LISTS ARGN)
    execute_process(COMMAND ${compile} "-DSTATEMENT=${statement}" ERROR_VARIABLE output)
    string(REGEX MATCHALL "\n" lines "${output}")
    string(REGEX MATCHALL "error:" errors "${output}")
    list(LENGTH lines line_count)
    list(LENGTH errors error_count)
    if(NOT output MATCHES "error:[^\n]*${remedy}" OR NOT error_count EQUAL 1 OR line_count GREATER max_line_count)
      message(SEND_ERROR "`${statement}` gives ${error_count} errors in ${line_count} lines; expected one that names "
                         "${remedy}, in at most ${max_line_count}:\n${output}")
    endif()
  endforeach()
endfunction()

expect_rejection(quadrille::select
  "if (x > 0.3) k = T(10)" "k = u > 0 ? x : k" "k = quadrille::select(x > 0 && u > 0, x, k)"
  "k = quadrille::select(x > 0 || u > 0, x, k)" "k = std::max(x, k)" "k = std::clamp(x, T(0), k)" "k = (x > 0) * u"
  "k = 2.5 * (x > 0)" "k = T(x > 0)" "bool b = x > 0")
expect_rejection(quadrille::exp "k = std::exp(u)" "k = std::pow(2 * x, 2)" "k = std::abs(x)")
file(REMOVE ${header}.gch)
