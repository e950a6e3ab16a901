# Tutorial 1 in a project that fetches Quadrille from the git URL in REPOSITORY, at TAG. contrib/test-packages builds it.
cmake_minimum_required(VERSION 4.4)
project(fetched LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(quadrille GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${TAG})
FetchContent_MakeAvailable(quadrille)

add_subdirectory(${quadrille_SOURCE_DIR}/tutorials/01-helmholtz helmholtz)
