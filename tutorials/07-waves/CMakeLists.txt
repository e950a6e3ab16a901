cmake_minimum_required(VERSION 4.4)
project(waves LANGUAGES CXX)
if(NOT TARGET quadrille::quadrille)
  find_package(quadrille REQUIRED)
endif()

add_executable(tutorial-waves checkpoint.cc checkpoint_files.cc waves.cc)
target_link_libraries(tutorial-waves PRIVATE quadrille::quadrille)
