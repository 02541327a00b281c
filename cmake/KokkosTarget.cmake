# Debian's binary Kokkos, a part of Trilinos, gives its target an include folder that does not exist.
if(TARGET trilinos_kokkoscore)
  set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${Kokkos_INCLUDE_DIRS}")
endif()

# A Kokkos built with Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE gives its flags only to sources of that language,
# HIP or CUDA. This makes a target's sources such, once the language is enabled. With any other it does nothing.
function(minimove_use_kokkos_language target)
  set(language ${Kokkos_COMPILE_LANGUAGE})
  if(language MATCHES "^(HIP|CUDA)$")
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.(cpp|cc|cxx|C)$")
    set_source_files_properties(${sources} PROPERTIES LANGUAGE ${language})
    set_target_properties(${target} PROPERTIES ${language}_EXTENSIONS OFF)
    if(Kokkos_${language}_ARCHITECTURES)
      set_property(TARGET ${target} PROPERTY ${language}_ARCHITECTURES ${Kokkos_${language}_ARCHITECTURES})
    endif()
  endif()
endfunction()

if(Kokkos_COMPILE_LANGUAGE MATCHES "^(HIP|CUDA)$")
  # Or CMake would look for a GPU on the machine that builds.
  if(NOT CMAKE_${Kokkos_COMPILE_LANGUAGE}_ARCHITECTURES AND Kokkos_${Kokkos_COMPILE_LANGUAGE}_ARCHITECTURES)
    set(CMAKE_${Kokkos_COMPILE_LANGUAGE}_ARCHITECTURES ${Kokkos_${Kokkos_COMPILE_LANGUAGE}_ARCHITECTURES})
  endif()
  enable_language(${Kokkos_COMPILE_LANGUAGE})
endif()
