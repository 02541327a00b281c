cmake_minimum_required(VERSION 3.21)
project(minimove VERSION 1.0.0 LANGUAGES CXX
  DESCRIPTION "A Kokkos mini-app that verifies and times four data-movement kernels")

option(MINIMOVE_BUILD_DRIVER "Build the minimove program" ${PROJECT_IS_TOP_LEVEL})
option(MINIMOVE_BUILD_TESTS "Build the tests, which need the driver" ${MINIMOVE_BUILD_DRIVER})

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_CXX_EXTENSIONS OFF)
endif()

include(GNUInstallDirs)
include(cmake/CompileOptions.cmake)
include(cmake/FindDependencies.cmake)

# With CUDA, Kokkos puts its own launcher before the compiler, and that does not see through ccache.
find_program(MINIMOVE_CCACHE ccache)
if(PROJECT_IS_TOP_LEVEL AND MINIMOVE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER AND NOT CUDA IN_LIST Kokkos_DEVICES)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${MINIMOVE_CCACHE})
endif()

add_subdirectory(src/minimove)
if(MINIMOVE_BUILD_DRIVER)
  add_subdirectory(src/driver)
  if(MINIMOVE_BUILD_TESTS)
    enable_testing()
    add_subdirectory(test)
  endif()
endif()
include(cmake/Install.cmake)
