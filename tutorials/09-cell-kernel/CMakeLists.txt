cmake_minimum_required(VERSION 4.4)
project(cell-kernel LANGUAGES CXX)
if(NOT TARGET quadrille::quadrille)
  find_package(quadrille REQUIRED)
endif()

add_executable(tutorial-cell-kernel transport.cc)
target_link_libraries(tutorial-cell-kernel PRIVATE quadrille::quadrille)
quadrille_add_physics(tutorial-cell-kernel HEADER subgrid_viscosity.h PHYSICS SubgridViscosity DEGREES 2 DIMENSIONS 2)
quadrille_add_physics(tutorial-cell-kernel HEADER quadrille/physics/advection_diffusion_reaction.h
                      PHYSICS quadrille::AdvectionDiffusionReaction DEGREES 2 DIMENSIONS 2)
