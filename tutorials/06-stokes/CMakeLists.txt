cmake_minimum_required(VERSION 4.4)
project(stokes LANGUAGES CXX)
if(NOT TARGET quadrille::quadrille)
  find_package(quadrille REQUIRED)
endif()

add_executable(tutorial-stokes stokes.cc)
target_link_libraries(tutorial-stokes PRIVATE quadrille::quadrille)
quadrille_add_physics(tutorial-stokes HEADER quadrille/physics/stokes.h PHYSICS quadrille::Stokes
                      DEGREES 2 DIMENSIONS 2 COMPONENTS 3)
