find_package(GTest REQUIRED)
find_package(ZLIB REQUIRED)
set(MINIMOVE_SHARED_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
  "Public matrices and AMD's decks; the tests that read them skip if they are absent")

# A program of plain C++.
function(minimove_add_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE minimove_bench ${ARGN})
  minimove_host_code(${name})
endfunction()

# The label is small for a test that an emulator can run, and large for the rest.
function(minimove_add_test name label)
  add_test(NAME ${name} COMMAND ${ARGN})
  # Threads that spin or are bound would fight over the cores when ctest runs tests side by side.
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 LABELS ${label}
    ENVIRONMENT "OMP_NUM_THREADS=2;OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive;PYTHONDONTWRITEBYTECODE=1")
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT "MINIMOVE_SHARED_DATA=${MINIMOVE_SHARED_DATA}")
endfunction()

# By suite, and not by discovery, which would run a GPU binary on the machine that only builds it.
# A test with Large in its name goes to the suite of that name.
function(minimove_add_suites program)
  foreach(suite ${ARGN})
    minimove_add_test(${program}.${suite} small ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${program}>
      --gtest_filter=${suite}*:-*Large*)
  endforeach()
  list(JOIN ARGN "*:" named)
  minimove_add_test(${program}.Others small ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${program}>
    --gtest_filter=-${named}*:*Large*)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS minimove/*.cpp)
add_executable(library_tests ${sources})
target_link_libraries(library_tests PRIVATE minimove::minimove GTest::gtest)
minimove_device_code(library_tests)
if(minimove_has_kokkos_kernels)
  find_package(KokkosKernels CONFIG REQUIRED)
  target_compile_definitions(library_tests PRIVATE MINIMOVE_HAVE_KOKKOS_KERNELS)
  target_link_libraries(library_tests PRIVATE Kokkos::kokkoskernels)
endif()
minimove_add_suites(library_tests Swap Transfer Conversion Hybmv Vectors Permutation Views Plan Graph Copies Manners Tuning)
minimove_add_test(library_tests.Large large ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:library_tests>
  --gtest_filter=*Large*)

file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
minimove_add_program(driver_tests "${sources}" GTest::gtest_main ZLIB::ZLIB)
target_compile_options(driver_tests PRIVATE -O0)  # Optimising them takes longer than running them.
minimove_add_test(driver_tests small ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:driver_tests>)

add_library(bare_kokkos STATIC cli/bare_kokkos.cpp)
target_link_libraries(bare_kokkos PRIVATE minimove::minimove)
minimove_device_code(bare_kokkos)
minimove_add_program(faulty_minimove cli/faulty_main.cpp bare_kokkos)
if(minimove_mpiexec)
  target_compile_definitions(faulty_minimove PRIVATE MINIMOVE_HAVE_MPI)
endif()
add_library(region_tool MODULE cli/region_tool.cpp)
set_target_properties(region_tool PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:minimove_driver>)
minimove_host_code(region_tool)
minimove_add_program(minimove_scaling bench/scaling.cpp)
minimove_add_program(minimove_fleet bench/fleet.cpp)
foreach(name update vectors)
  add_executable(minimove_${name} bench/${name}.cpp)
  target_link_libraries(minimove_${name} PRIVATE minimove_device minimove::minimove)
  minimove_device_code(minimove_${name})
endforeach()

# It must not compile, and so is left out of everything but its test.
add_library(wrong_types OBJECT EXCLUDE_FROM_ALL compile/wrong_types.cpp)
target_link_libraries(wrong_types PRIVATE minimove::minimove)
set_target_properties(wrong_types PROPERTIES UNITY_BUILD OFF)
minimove_device_code(wrong_types)

# The command-line tests need jsonschema and matplotlib, which the first python3 on the path may lack.
find_program(MINIMOVE_PYTHON NAMES python3 REQUIRED)
execute_process(COMMAND ${MINIMOVE_PYTHON} -c "import jsonschema, matplotlib" RESULT_VARIABLE lacks OUTPUT_QUIET ERROR_QUIET)
if(lacks AND EXISTS /usr/bin/python3)
  set(MINIMOVE_PYTHON /usr/bin/python3)
endif()
file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
if(MINIMOVE_SANITIZE)
  list(FILTER scripts EXCLUDE REGEX test_install)  # A sanitized build is not one to install.
endif()
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "\t" emulator)
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  string(REPLACE test_ cli. name ${name})
  set(label large)
  if(name MATCHES "^cli.(smoke|launch_scripts)$")
    set(label small)
  elseif(minimove_portable)
    continue()  # The decks of the others take the tuned tier.
  endif()
  minimove_add_test(${name} ${label} ${CMAKE_COMMAND} -E env MINIMOVE_BIN=$<TARGET_FILE_DIR:minimove_driver>
    MINIMOVE_MPIEXEC=${minimove_mpiexec} MINIMOVE_CXX=${CMAKE_CXX_COMPILER} MINIMOVE_PORTABLE=$<BOOL:${minimove_portable}>
    "MINIMOVE_EMULATOR=${emulator}" ${MINIMOVE_PYTHON} ${script} -v)
  if(name MATCHES "^cli.(mpi|links|install)$")
    set_tests_properties(${name} PROPERTIES COST 100)  # The longest start first.
  endif()
endforeach()
