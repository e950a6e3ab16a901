cmake_minimum_required(VERSION 4.4)
project(helmholtz LANGUAGES CXX)
if(NOT TARGET quadrille::quadrille)
  find_package(quadrille REQUIRED)
endif()

add_executable(tutorial-helmholtz helmholtz.cc)
target_link_libraries(tutorial-helmholtz PRIVATE quadrille::quadrille)
quadrille_add_physics(tutorial-helmholtz HEADER physics.h PHYSICS MyHelmholtz
                      DEGREES 3 DIMENSIONS 3 PRECISIONS double RULES gauss)
