# CPack reads this before it builds a package.
if(CPACK_GENERATOR STREQUAL "DEB" AND CPACK_QUADRILLE_IS_MACHINE_SPECIFIC)
  message(FATAL_ERROR "quadrille: this build needs the processor or the GPU of this machine. "
                      "Build the Debian package with: cmake --preset package && cmake --build --preset package")
endif()
