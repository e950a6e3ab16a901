cmake_minimum_required(VERSION 4.4)
project(matrices LANGUAGES CXX)
if(NOT TARGET quadrille::quadrille)
  find_package(quadrille REQUIRED)
endif()

add_executable(tutorial-matrices matrices.cc)
target_link_libraries(tutorial-matrices PRIVATE quadrille::quadrille)
quadrille_device_sources(tutorial-matrices springs.cc)
