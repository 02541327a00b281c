# Debian's binary Kokkos, a part of Trilinos, gives its target an include folder that does not exist.
if(TARGET trilinos_kokkoscore)
  set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${Kokkos_INCLUDE_DIRS}")
endif()
