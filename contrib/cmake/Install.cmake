# The installed package, for find_package(quadrille). Each library and program has its own install() call.
include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/quadrille)

install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE FILES_MATCHING PATTERN *.h)
install(EXPORT quadrille NAMESPACE quadrille:: FILE quadrille-targets.cmake DESTINATION ${package_directory})
install(DIRECTORY contrib/cmake/ DESTINATION ${package_directory}
        REGEX "/(Ccache|CompileTime|Install|Targets|quadrille-config)\\.cmake" EXCLUDE)

configure_file(contrib/cmake/quadrille-config.cmake.in package/quadrille-config.cmake @ONLY)
write_basic_package_version_file(package/quadrille-config-version.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_directory})
