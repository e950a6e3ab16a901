# With QUADRILLE_CCACHE, runs the compilers through ccache if it is installed. A launcher that the user set is kept.
if(QUADRILLE_CCACHE)
  find_program(ccache_program ccache NO_CACHE)
  foreach(language CXX CUDA)
    if(ccache_program AND NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER)
      set(CMAKE_${language}_COMPILER_LAUNCHER ${ccache_program})
    endif()
  endforeach()
endif()
