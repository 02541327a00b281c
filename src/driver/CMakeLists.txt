find_package(CLI11 2 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(LibArchive 3.4 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Threads REQUIRED)
find_package(OpenMP QUIET COMPONENTS CXX)
option(MINIMOVE_WITH_MPI "Build with MPI, if it is found" ON)
if(MINIMOVE_WITH_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
include(${PROJECT_SOURCE_DIR}/cmake/Machine.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Peers.cmake)
set(minimove_has_kokkos_kernels ${KokkosKernels_FOUND} PARENT_SCOPE)

# A library of all the sources in some folders.
function(minimove_add_layer target)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${target} STATIC ${sources})
endfunction()

# The driver is three layers. Only the middle one includes Kokkos, and so needs the GPU compiler.

minimove_add_layer(minimove_input support model deck problem reference host)
target_include_directories(minimove_input PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_features(minimove_input PUBLIC cxx_std_17)
# yaml-cpp's target gained its namespace in 0.8.
target_link_libraries(minimove_input PUBLIC fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp> OpenSSL::Crypto
  LibArchive::LibArchive ZLIB::ZLIB ${CMAKE_DL_LIBS})
if(OpenMP_CXX_FOUND)
  target_link_libraries(minimove_input PRIVATE OpenMP::OpenMP_CXX)
else()
  target_compile_options(minimove_input PRIVATE -Wno-unknown-pragmas)
endif()
# A fused multiply-add would make the generated data differ from machine to machine.
target_compile_options(minimove_input PRIVATE -ffp-contract=off)
minimove_link_machine_libraries(minimove_input)

minimove_add_layer(minimove_device device kernels kernels/*)
target_sources(minimove_device PRIVATE ${minimove_peer_sources})
target_include_directories(minimove_device PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(minimove_device PUBLIC minimove_input minimove_build_info
  PRIVATE minimove::minimove ${minimove_peer_libraries})

minimove_add_layer(minimove_control verdict formats run rocm cli)
target_link_libraries(minimove_control PUBLIC minimove_device nlohmann_json::nlohmann_json
  PRIVATE CLI11::CLI11 Threads::Threads)
if(MINIMOVE_WITH_MPI AND MPI_CXX_FOUND)
  target_compile_definitions(minimove_control PRIVATE MINIMOVE_HAVE_MPI)
  if(minimove_peer_names MATCHES PETSc)
    target_compile_definitions(minimove_control PRIVATE MINIMOVE_HAVE_PETSC)
  endif()
  target_link_libraries(minimove_control PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})
  set(minimove_mpiexec ${MPIEXEC_EXECUTABLE} PARENT_SCOPE)
endif()
message(STATUS "MPI: ${MPI_CXX_VERSION}")

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(settings ${CMAKE_CURRENT_BINARY_DIR}/build_settings.cmake)
set(build_info ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
get_target_property(options minimove COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "^-W")
# That of the kernels, which differs if Kokkos was built as a CMake language.
set(language CXX)
if(Kokkos_COMPILE_LANGUAGE MATCHES "^(HIP|CUDA)$")
  set(language ${Kokkos_COMPILE_LANGUAGE})
endif()
string(JOIN " " flags ${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${build_type}} ${options} "Kokkos_ARCH=${Kokkos_ARCH}")
set(compiler "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
if(NOT language STREQUAL CXX)
  string(APPEND compiler ", kernels by ${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}")
elseif(CUDA IN_LIST Kokkos_DEVICES)
  string(APPEND compiler ", kernels by ${Kokkos_CXX_COMPILER_ID} ${Kokkos_CXX_COMPILER_VERSION}")
endif()
file(CONFIGURE OUTPUT ${settings} @ONLY CONTENT [=[
set(version @PROJECT_VERSION@)
set(compiler [[@compiler@]])
set(flags [[@flags@]])
set(peers [[@minimove_peer_names@]])
]=])
add_custom_target(minimove_revision BYPRODUCTS ${build_info} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DSETTINGS=${settings} -DOUTPUT=${build_info}
    -P ${PROJECT_SOURCE_DIR}/cmake/WriteBuildInfo.cmake)
add_library(minimove_build_info STATIC ${build_info})
target_include_directories(minimove_build_info PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_features(minimove_build_info PRIVATE cxx_std_17)
add_dependencies(minimove_build_info minimove_revision)

add_executable(minimove_driver main.cpp)
target_link_libraries(minimove_driver PRIVATE minimove_control)
set_target_properties(minimove_driver PROPERTIES OUTPUT_NAME minimove INSTALL_RPATH_USE_LINK_PATH ON)

minimove_device_code(minimove_device)
foreach(target minimove_input minimove_control minimove_build_info minimove_driver)
  minimove_host_code(${target})
endforeach()
