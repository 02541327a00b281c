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

# What is installed: the entry points, and what they include.
set(minimove_public_headers
  minimove.hpp swap/swap.hpp transfer/transfer.hpp permutation/permutation.hpp permutation/apply.hpp
  hyb/matrix.hpp hyb/hybmv.hpp hyb/from_kokkos_kernels.hpp
  core/arguments.hpp core/error.hpp core/kokkos.hpp core/launch.hpp core/method.hpp core/overlap.hpp core/queue.hpp core/runtime.hpp
  core/scalar.hpp core/scratch.hpp core/variant.hpp
  PARENT_SCOPE)
