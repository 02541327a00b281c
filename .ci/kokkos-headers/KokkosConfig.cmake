# Stands in for a Kokkos 5 with HIP, which no package offers: the headers of Debian's libkokkos-dev, turned to
# the AMD GPU that the variable GPU names. Code compiles against it as against a real one, but cannot be linked.
set(Kokkos_DEVICES OPENMP HIP)
set(folder ${CMAKE_BINARY_DIR}/kokkos-headers)
file(CONFIGURE OUTPUT ${folder}/KokkosCore_Config_SetupBackend.hpp CONTENT "#include <setup/Kokkos_Setup_HIP.hpp>\n")
file(CONFIGURE OUTPUT ${folder}/KokkosCore_Config_FwdBackend.hpp
  CONTENT "#include <fwd/Kokkos_Fwd_OPENMP.hpp>\n#include <fwd/Kokkos_Fwd_HIP.hpp>\n")
file(CONFIGURE OUTPUT ${folder}/KokkosCore_Config_DeclareBackend.hpp
  CONTENT "#include <decl/Kokkos_Declare_OPENMP.hpp>\n#include <decl/Kokkos_Declare_HIP.hpp>\n")

string(TOUPPER ${GPU} architecture)
add_library(Kokkos::kokkos INTERFACE IMPORTED)
target_include_directories(Kokkos::kokkos INTERFACE ${folder} /usr/include/kokkos)
target_compile_features(Kokkos::kokkos INTERFACE cxx_std_20)
target_compile_options(Kokkos::kokkos INTERFACE -fopenmp -fno-gpu-rdc --offload-arch=${GPU})
target_compile_definitions(Kokkos::kokkos INTERFACE KOKKOS_ENABLE_HIP= DESUL_ATOMICS_ENABLE_HIP=
  KOKKOS_ARCH_AMD_${architecture}= KOKKOS_ARCH_AMD_GPU="${GPU}")
