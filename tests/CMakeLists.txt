find_package(GTest REQUIRED)

add_library(quadrille_test_main OBJECT main.cc)
target_link_libraries(quadrille_test_main PUBLIC GTest::gtest GTest::gmock quadrille::base)
target_include_directories(quadrille_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

set(QUADRILLE_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
    "Directory of external meshes and matrices; tests that read them are skipped if it is absent")
# These allow Open MPI to run as root, and with more ranks than cores. The last variable is for version 5.
set(quadrille_test_environment QUADRILLE_TEST_DATA=${QUADRILLE_TEST_DATA} OMPI_ALLOW_RUN_AS_ROOT=1
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
set(quadrille_test_environment ${quadrille_test_environment} PARENT_SCOPE)

# The precompiled header of the tests, tutorials and benchmarks. Parsing deal.II would be most of their compile time.
add_library(quadrille_precompiled OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cc)
target_link_libraries(quadrille_precompiled PUBLIC GTest::gmock PRIVATE quadrille::base_headers quadrille::deal_ii)
target_compile_options(quadrille_precompiled PRIVATE -O1)
set(dealii_headers base/quadrature_lib distributed/tria dofs/dof_tools fe/fe_q fe/fe_system fe/fe_values fe/mapping_q
    grid/grid_tools lac/affine_constraints lac/la_parallel_block_vector grid/grid_generator lac/precondition
    lac/solver_cg numerics/data_out)
list(TRANSFORM dealii_headers REPLACE .+ <deal.II/\\0.h>)
# GoogleMock comes first, since deal.II's macro Assert would break it.
target_precompile_headers(quadrille_precompiled PRIVATE <gmock/gmock.h> ${dealii_headers})

# quadrille_reduce_compile_time(<target>)
# Compiles a target at -O1 with that header. It suits a program with deal.II that spends its run time in the libraries.
function(quadrille_reduce_compile_time target)
  target_compile_options(${target} PRIVATE -O1)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_link_libraries(${target} PRIVATE $<COMPILE_ONLY:quadrille_precompiled>)
    target_precompile_headers(${target} REUSE_FROM quadrille_precompiled)
  endif()
endfunction()

# quadrille_report_skipped_cases(<test> <label>)
# Adds the test <test>.all-cases-ran, which CTest lists as skipped if GoogleTest skipped a case of <test>. The status
# of <test> itself then shows only whether a case failed.
function(quadrille_report_skipped_cases test label)
  set(report ${CMAKE_CURRENT_BINARY_DIR}/${test}.xml)
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT_MODIFICATION GTEST_OUTPUT=set:xml:${report})
  set_property(TEST ${test} APPEND PROPERTY FIXTURES_SETUP ${test})
  add_test(NAME ${test}.all-cases-ran
           COMMAND ${CMAKE_COMMAND} -DREPORT=${report} -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/list_skipped_cases.cmake)
  set_tests_properties(${test}.all-cases-ran PROPERTIES LABELS ${label} FIXTURES_REQUIRED ${test} SKIP_RETURN_CODE 77)
endfunction()

# quadrille_add_test(<name> [HOST <source>...] [DEVICE <source>...] USES <target>... [RANKS <n>...])
# Defines the GoogleTest program test-<name>, labelled with its directory's name, and runs it on each number of ranks.
function(quadrille_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HOST;DEVICE;USES;RANKS")
  add_executable(test-${name} ${arg_HOST})
  set_target_properties(test-${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(test-${name} PRIVATE quadrille_test_main ${arg_USES})
  get_filename_component(label ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  if(label MATCHES "^(base|blas|sparse)$" OR name STREQUAL "pointwise") # These do not use deal.II.
    target_compile_options(test-${name} PRIVATE -O1)
  else()
    quadrille_reduce_compile_time(test-${name})
  endif()
  if(arg_DEVICE)
    quadrille_device_sources(test-${name} ${arg_DEVICE})
  endif()
  if(NOT arg_RANKS)
    set(arg_RANKS 1)
  endif()
  foreach(ranks IN LISTS arg_RANKS)
    add_test(NAME ${name}.np${ranks}
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:test-${name}>)
    set_tests_properties(${name}.np${ranks} PROPERTIES
      LABELS ${label} PROCESSORS ${ranks} TIMEOUT 900 ENVIRONMENT "${quadrille_test_environment}")
    quadrille_report_skipped_cases(${name}.np${ranks} ${label})
  endforeach()
endfunction()

# quadrille_tests_need(<test>... [DEGREES <p>...] [DIMENSIONS <d>...] [PRECISIONS <type>...] [RULES <rule>...])
# Unless the library has those kernels, CTest lists the tests as disabled.
function(quadrille_tests_need)
  cmake_parse_arguments(PARSE_ARGV 0 required "" "" "DEGREES;DIMENSIONS;PRECISIONS;RULES")
  quadrille_expand_degrees(required_DEGREES ${required_DEGREES})
  quadrille_expand_degrees(QUADRILLE_DEGREES ${QUADRILLE_DEGREES})
  set(tests ${required_UNPARSED_ARGUMENTS})
  foreach(test IN LISTS required_UNPARSED_ARGUMENTS)
    if(TEST ${test}.all-cases-ran)
      list(APPEND tests ${test}.all-cases-ran)
    endif()
  endforeach()
  foreach(setting DEGREES DIMENSIONS PRECISIONS RULES)
    foreach(item IN LISTS required_${setting})
      if(NOT item IN_LIST QUADRILLE_${setting})
        set_tests_properties(${tests} PROPERTIES DISABLED ON)
      endif()
    endforeach()
  endforeach()
endfunction()

add_subdirectory(base)
add_subdirectory(blas)
add_subdirectory(sparse)
add_subdirectory(matrix_free)
add_subdirectory(faces)
add_subdirectory(solvers)
add_subdirectory(dealii)
add_subdirectory(programs)
add_subdirectory(packaging)
add_subdirectory(docs)
add_subdirectory(includes)
include(headers.cmake)

# The tests' own kernels run on small meshes, so their compile time matters more than their speed.
foreach(name faces kernels operators physics solvers)
  quadrille_reduce_kernel_compile_time(test-${name})
endforeach()
