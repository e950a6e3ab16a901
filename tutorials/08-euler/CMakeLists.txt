cmake_minimum_required(VERSION 4.4)
project(euler LANGUAGES CXX)
if(NOT TARGET quadrille::quadrille)
  find_package(quadrille REQUIRED)
endif()

add_executable(tutorial-euler euler.cc)
target_link_libraries(tutorial-euler PRIVATE quadrille::quadrille)
quadrille_add_physics(tutorial-euler HEADER vortex.h PHYSICS quadrille::Euler quadrille::EulerFlux VortexOutside SquaredError
  DEGREES 5 DIMENSIONS 2 COMPONENTS 4 RULES gauss_plus_one)
