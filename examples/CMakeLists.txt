# cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=/where/minimove/is/installed
cmake_minimum_required(VERSION 3.21)
project(minimove_examples CXX)
set(CMAKE_CXX_EXTENSIONS OFF)
find_package(minimove 2.0 REQUIRED)

foreach(name first_product conjugate_gradient)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE minimove::minimove)
  minimove_use_kokkos_language(${name})  # This matters only if Kokkos was built as a CMake language.
endforeach()
