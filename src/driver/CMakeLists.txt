find_package(CLI11 2 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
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

# The driver is three layers. Only the middle one includes Kokkos, and so needs the GPU compiler.

# Input: decks, matrix files, generated data and the serial references.
file(GLOB sources CONFIGURE_DEPENDS support/*.cpp deck/*.cpp problem/*.cpp reference/*.cpp)
add_library(minimove_input STATIC ${sources})
target_include_directories(minimove_input PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_features(minimove_input PUBLIC cxx_std_17)
# yaml-cpp's target gained its namespace in 0.8.
target_link_libraries(minimove_input PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp> ZLIB::ZLIB OpenSSL::Crypto)
if(OpenMP_CXX_FOUND)
  target_link_libraries(minimove_input PRIVATE OpenMP::OpenMP_CXX)
else()
  target_compile_options(minimove_input PRIVATE -Wno-unknown-pragmas)
endif()
# A fused multiply-add would make the generated data differ from machine to machine.
target_compile_options(minimove_input PRIVATE -ffp-contract=off)

# Device: the cases, the peers, and the device itself.
file(GLOB sources CONFIGURE_DEPENDS cases/*.cpp system/device_*.cpp measure/device_*.cpp)
add_library(minimove_device STATIC ${sources} peers/peers.cpp peers/formats.cpp ${minimove_peer_sources})
target_compile_definitions(minimove_device PRIVATE ${minimove_peer_definitions})
target_link_libraries(minimove_device PUBLIC minimove_input PRIVATE minimove::minimove ${minimove_peer_libraries})

# Control: running, reporting and the command line.
file(GLOB sources CONFIGURE_DEPENDS system/*.cpp measure/*.cpp run/*.cpp report/*.cpp cli/*.cpp)
list(FILTER sources EXCLUDE REGEX "/device_[^/]*$|/main\\.cpp$")
add_library(minimove_control STATIC ${sources})
target_link_libraries(minimove_control PUBLIC minimove_device minimove_build_info
  PRIVATE CLI11::CLI11 Threads::Threads ${CMAKE_DL_LIBS})
if(MINIMOVE_WITH_MPI AND MPI_CXX_FOUND)
  target_compile_definitions(minimove_control PRIVATE MINIMOVE_HAVE_MPI)
  target_link_libraries(minimove_control PRIVATE MPI::MPI_CXX)
  set(minimove_mpiexec ${MPIEXEC_EXECUTABLE} PARENT_SCOPE)
endif()
message(STATUS "MPI: ${MPI_CXX_VERSION}")
minimove_link_machine_libraries(minimove_control)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(settings ${CMAKE_CURRENT_BINARY_DIR}/build_settings.cmake)
set(build_info ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
get_target_property(options minimove COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "^-W")
string(JOIN " " flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${options} "Kokkos_ARCH=${Kokkos_ARCH}")
set(compiler "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
if(CUDA IN_LIST Kokkos_DEVICES)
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

add_executable(minimove_driver cli/main.cpp)
target_link_libraries(minimove_driver PRIVATE minimove_control)
set_target_properties(minimove_driver PROPERTIES OUTPUT_NAME minimove INSTALL_RPATH_USE_LINK_PATH ON)

minimove_device_code(minimove_device)
foreach(target minimove_input minimove_control minimove_build_info minimove_driver)
  minimove_host_code(${target})
endforeach()
