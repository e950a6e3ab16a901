# Programs that time Quadrille and other libraries.

if(QUADRILLE_GPU)
  set(blas_peer CUDA::cublas CUDA::cudart)
else()
  find_library(OPENBLAS_LIBRARY openblas REQUIRED)
  set(blas_peer ${OPENBLAS_LIBRARY})
endif()
quadrille_add_program(bench-blas HOST blas.cc USES quadrille::blas ${blas_peer})
# The program compares its reductions with the peer's.
add_test(NAME bench-blas COMMAND quadrille-bench-blas --sizes 1001 --milliseconds 0.01 --json)
set_tests_properties(bench-blas PROPERTIES LABELS blas)

add_library(quadrille_bench_problems STATIC operators/problem.cc)
target_link_libraries(quadrille_bench_problems PUBLIC quadrille::quadrille)
quadrille_expand_degrees(degrees ${QUADRILLE_DEGREES})
set(low_degrees 1 ${degrees})
list(FILTER low_degrees INCLUDE REGEX "^[1-4]$")
if(QUADRILLE_FAST_COMPILE) # The tests of the benchmarks run degree 2 only.
  set(degrees 2)
  set(low_degrees 2)
endif()
quadrille_add_physics(quadrille_bench_problems HEADER quadrille/physics/neo_hookean.h PHYSICS quadrille::NeoHookean
  DEGREES ${low_degrees} DIMENSIONS 3 COMPONENTS 3)
quadrille_add_physics(quadrille_bench_problems HEADER operators/user_physics.h PHYSICS quadrille::bench::NeoHookeanTangent
  DEGREES ${low_degrees} DIMENSIONS 3 COMPONENTS 3)
quadrille_add_physics(quadrille_bench_problems HEADER operators/user_physics.h PHYSICS quadrille::bench::UserLaplace
  DEGREES ${low_degrees} DIMENSIONS 3)
quadrille_add_physics(quadrille_bench_problems HEADER quadrille/physics/interior_penalty.h
  PHYSICS quadrille::InteriorPenalty quadrille::Nitsche DEGREES ${degrees} DIMENSIONS 3)
quadrille_add_physics(quadrille_bench_problems HEADER quadrille/physics/boundary.h PHYSICS quadrille::Robin
  DEGREES ${degrees} DIMENSIONS 3)
quadrille_add_program(bench HOST operators/user_physics_peer.cc operators/main.cc USES quadrille_bench_problems)
quadrille_device_sources(quadrille-bench operators/roofline.cc)
foreach(target quadrille_bench_problems quadrille-bench)
  if(QUADRILLE_FAST_COMPILE)
    quadrille_reduce_compile_time(${target})
  else()
    target_compile_options(${target} PRIVATE -O2)
  endif()
endforeach()
if(QUADRILLE_FAST_COMPILE)
  quadrille_reduce_kernel_compile_time(quadrille_bench_problems)
endif()
quadrille_add_program(bench-sparse HOST sparse.cc USES quadrille::dealii)
quadrille_reduce_compile_time(quadrille-bench-sparse)

find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(CEED QUIET IMPORTED_TARGET ceed)
endif()
if(CEED_FOUND)
  add_library(quadrille_ceed STATIC ceed_operator.cc)
  target_compile_definitions(quadrille_ceed INTERFACE QUADRILLE_CEED_HEADERS="${CEED_INCLUDEDIR}")
  target_compile_definitions(quadrille_ceed PRIVATE QUADRILLE_BENCHMARK_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(quadrille_ceed PUBLIC quadrille::base_headers PkgConfig::CEED)
  # The CUDA driver that libCEED may need is absent from a machine that only builds.
  target_link_options(quadrille_ceed INTERFACE LINKER:--allow-shlib-undefined)
  target_sources(quadrille-bench PRIVATE operators/ceed_peer.cc)
  target_link_libraries(quadrille-bench PRIVATE quadrille_ceed)
  target_link_libraries(quadrille-bench-sparse PRIVATE quadrille_ceed)
endif()

# deal.II is a peer where it was built for the device: with SIMD, or from 9.8 with CUDA.
find_file(DEAL_II_CONFIG_HEADER deal.II/base/config.h HINTS ${DEAL_II_PATH}/${DEAL_II_INCLUDE_RELDIR} REQUIRED)
file(STRINGS ${DEAL_II_CONFIG_HEADER} dealii_has_simd REGEX "define DEAL_II_VECTORIZATION_WIDTH_IN_BITS +[1-9]")
if(dealii_has_simd AND NOT QUADRILLE_GPU)
  target_sources(quadrille-bench PRIVATE operators/dealii_peer.cc)
  set_source_files_properties(operators/dealii_peer.cc PROPERTIES COMPILE_OPTIONS
    "-march=native;-ffp-contract=fast;-funroll-loops;-fopenmp-simd;-w" SKIP_PRECOMPILE_HEADERS ON)
  target_compile_definitions(quadrille-bench PRIVATE QUADRILLE_DEALII_PEER)
elseif(QUADRILLE_DEAL_II_HAS_CUDA AND DEAL_II_VERSION VERSION_GREATER_EQUAL 9.8)
  target_sources(quadrille-bench PRIVATE operators/portable_peer.cc)
  target_compile_definitions(quadrille-bench PRIVATE QUADRILLE_DEALII_PEER)
else()
  message(STATUS "quadrille-bench omits deal.II: without SIMD or CUDA support, the comparison would be unfair")
endif()

quadrille_add_program(bench-scaling HOST scaling.cc USES quadrille::dealii)
quadrille_reduce_compile_time(quadrille-bench-scaling)
add_executable(quadrille-scratch-banks scratch_banks.cc)
target_link_libraries(quadrille-scratch-banks PRIVATE quadrille_program)
target_compile_options(quadrille-scratch-banks PRIVATE $<$<BOOL:${QUADRILLE_FAST_COMPILE}>:-O0>)

# quadrille-bench compares its variants' results, and quadrille-bench-scaling its model's messages with real ones.
set(small_bench $<TARGET_FILE:quadrille-bench> --cases gauss,curved,hanging,shuffled-renumbered --degrees 2
                --unknowns 1e3,1e4 --extras --milliseconds 0)
add_test(NAME bench COMMAND ${small_bench} --parallel-setup)
add_test(NAME bench-by-hand COMMAND quadrille-bench --cases own,neo-hookean,dg,robin --degrees 2 --unknowns 1e3 --milliseconds 0)
add_test(NAME bench.np2 COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 ${small_bench})
add_test(NAME bench-scaling COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 5
         $<TARGET_FILE:quadrille-bench-scaling> --refine 3 --rate 30 --launch 10 --gpus 1,8)
set(tests bench bench-by-hand bench.np2 bench-scaling)
set_tests_properties(${tests} PROPERTIES LABELS matrix_free ENVIRONMENT "${quadrille_test_environment}")
quadrille_tests_need(${tests} DEGREES 2 DIMENSIONS 3 PRECISIONS float RULES gauss)

# The program compares each matrix with the matrix-free operator.
add_test(NAME bench-sparse COMMAND quadrille-bench-sparse --entries 1 --degrees 2 --json)
set_tests_properties(bench-sparse PROPERTIES LABELS sparse)
quadrille_tests_need(bench-sparse DEGREES 2 DIMENSIONS 3 RULES gauss)

add_subdirectory(solvers)
