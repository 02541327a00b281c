option(MINIMOVE_NATIVE "Use the vector instructions of the machine that builds" OFF)
option(MINIMOVE_PORTABLE "Use nothing but Kokkos, as on a back end that has not been tuned" OFF)
option(MINIMOVE_FOR_EMULATOR "Avoid the instructions that AMD's emulator gets wrong" OFF)
option(MINIMOVE_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

function(minimove_compile_options target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  if(MINIMOVE_NATIVE)
    target_compile_options(${target} PRIVATE -march=native)
  endif()
  if(MINIMOVE_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
endfunction()

# For a target whose sources include Kokkos. Call it once they are all listed.
function(minimove_device_code target)
  minimove_compile_options(${target})
  minimove_use_kokkos_language(${target})
  # Without this, ROCm 6 makes each addition a compare-and-swap loop, which crawls on a long row.
  # The baseline product still takes such a loop on memory where the instruction is not safe.
  if(HIP IN_LIST Kokkos_DEVICES)
    target_compile_options(${target} PRIVATE -munsafe-fp-atomics)
  endif()
endfunction()

# A library of all the sources in some folders.
function(minimove_add_layer target)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${target} STATIC ${sources})
endfunction()

# For a target of plain C++. hipcc and nvcc_wrapper take every source for device code unless they are told.
function(minimove_host_code target)
  minimove_compile_options(${target})
  # A fused multiply-add would make generated data, sizes and figures differ from machine to machine.
  target_compile_options(${target} PRIVATE -ffp-contract=off)
  # Most of the time for such a source goes on the headers that all of them share, so they are compiled in batches.
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
  if(CMAKE_CXX_COMPILER MATCHES "hipcc$")
    target_compile_options(${target} PRIVATE -xc++)
  elseif(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper$")
    target_compile_options(${target} PRIVATE --host-only)
  endif()
endfunction()
