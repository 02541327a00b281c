# Finds Kokkos. A site's own comes first: Kokkos_ROOT and CMAKE_PREFIX_PATH outrank the hint below,
# which is where scripts/setup builds one.
set(MINIMOVE_LANE openmp CACHE STRING "Which Kokkos of the set-up cache to fall back on")
if(DEFINED ENV{MINIMOVE_CACHE})
  set(minimove_cache $ENV{MINIMOVE_CACHE})
elseif(DEFINED ENV{XDG_CACHE_HOME})
  set(minimove_cache $ENV{XDG_CACHE_HOME}/minimove)
else()
  set(minimove_cache $ENV{HOME}/.cache/minimove)
endif()

if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos CONFIG QUIET HINTS ${minimove_cache}/${MINIMOVE_LANE})
  if(NOT Kokkos_FOUND)
    message(FATAL_ERROR "Kokkos was not found. Point at one with -DKokkos_ROOT=/its/prefix, "
      "or on Debian or Ubuntu run scripts/setup ${MINIMOVE_LANE}. See docs/building.md.")
  endif()
  message(STATUS "Kokkos ${Kokkos_VERSION} (${Kokkos_DEVICES}) from ${Kokkos_DIR}")
endif()
# The set-up falls back on 3.4 where the mirror lacks a newer one, and that serves only for a CPU.
set(minimove_least_kokkos 3.4)
if(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  set(minimove_least_kokkos 4.5)
endif()
if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS minimove_least_kokkos)
  message(FATAL_ERROR "For ${Kokkos_DEVICES}, miniMove needs Kokkos ${minimove_least_kokkos} or later, but the one at ${Kokkos_DIR} "
    "is ${Kokkos_VERSION}. Point at another with -DKokkos_ROOT=/its/prefix, in a new build folder.")
endif()
include(${CMAKE_CURRENT_LIST_DIR}/KokkosTarget.cmake)

string(TOUPPER "${MINIMOVE_LANE}" minimove_back_end)
if(minimove_back_end MATCHES "^(CUDA|HIP)$" AND NOT minimove_back_end IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR "This preset needs a Kokkos with ${minimove_back_end}, but the one at ${Kokkos_DIR} "
    "has ${Kokkos_DEVICES}. Point at another with -DKokkos_ROOT=/its/prefix, in a new build folder.")
endif()
