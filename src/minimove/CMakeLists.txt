file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
# The tuned tier is written for CUDA, HIP and the host back ends.
set(portable ${MINIMOVE_PORTABLE})
if(Kokkos_DEVICES MATCHES SYCL)
  set(portable ON)
endif()
set(minimove_portable ${portable} PARENT_SCOPE)
if(portable)
  message(STATUS "Left out: the tuned tier, and every call of a vendor's runtime")
  file(GLOB tuned */tuned/*.cpp)
  list(REMOVE_ITEM sources ${tuned})
endif()

add_library(minimove STATIC ${sources})
target_compile_definitions(minimove PUBLIC $<$<BOOL:${portable}>:MINIMOVE_PORTABLE=1>)
add_library(minimove::minimove ALIAS minimove)
target_include_directories(minimove PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(minimove PUBLIC cxx_std_17)
target_link_libraries(minimove PUBLIC Kokkos::kokkos)
set_target_properties(minimove PROPERTIES POSITION_INDEPENDENT_CODE ON)
minimove_device_code(minimove)
if(HIP IN_LIST Kokkos_DEVICES AND (MINIMOVE_FOR_EMULATOR OR CMAKE_CROSSCOMPILING_EMULATOR))
  # Clang would pack pairs of floats into instructions that AMD's emulator gets wrong. docs/amd.md has its faults.
  target_compile_options(minimove PRIVATE -DMINIMOVE_FOR_EMULATOR=1 -fno-slp-vectorize)
endif()

# A tuning belongs to the sources, compiler and flags that it was measured with.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources} ${headers})
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
get_target_property(options minimove COMPILE_OPTIONS)
set(digests "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${options} ${Kokkos_ARCH} ${Kokkos_CXX_COMPILER_VERSION}")
foreach(file ${sources} ${headers})
  file(SHA256 ${file} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 digest "${digests}")
string(SUBSTRING ${digest} 0 12 digest)
file(CONFIGURE OUTPUT build_name.cpp CONTENT "namespace minimove::detail {
const char* build_name() {
  return \"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}, Kokkos ${Kokkos_VERSION}, sources and flags ${digest}\";
}
}
")
target_sources(minimove PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/build_name.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/build_name.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# What is installed: the entry points, and what they include.
set(minimove_public_headers
  minimove.hpp swap/swap.hpp transfer/transfer.hpp permutation/permutation.hpp permutation/apply.hpp
  hyb/matrix.hpp hyb/hybmv.hpp hyb/from_kokkos_kernels.hpp
  core/arguments.hpp core/error.hpp core/kokkos.hpp core/launch.hpp core/method.hpp core/overlap.hpp core/queue.hpp core/runtime.hpp
  core/scalar.hpp core/scratch.hpp core/tuning.hpp core/variant.hpp
  PARENT_SCOPE)
