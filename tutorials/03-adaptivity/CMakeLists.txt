cmake_minimum_required(VERSION 4.4)
project(adaptivity LANGUAGES CXX)
if(NOT TARGET quadrille::quadrille)
  find_package(quadrille REQUIRED)
endif()

add_executable(tutorial-adaptivity adaptivity.cc)
target_link_libraries(tutorial-adaptivity PRIVATE quadrille::quadrille)
