cmake_minimum_required(VERSION 4.4)
project(elasticity LANGUAGES CXX)
if(NOT TARGET quadrille::quadrille)
  find_package(quadrille REQUIRED)
endif()

add_executable(tutorial-elasticity elasticity.cc)
target_link_libraries(tutorial-elasticity PRIVATE quadrille::quadrille)
quadrille_add_physics(tutorial-elasticity HEADER quadrille/physics/boundary.h PHYSICS quadrille::Traction
  DEGREES 2 DIMENSIONS 3 COMPONENTS 3)
