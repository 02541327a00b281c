find_package(GTest REQUIRED)
find_package(ZLIB REQUIRED)
set(MINIMOVE_SHARED_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
  "Public matrices and AMD's decks; the tests that read them skip if they are absent")

function(minimove_add_program name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINK})
  minimove_compile_options(${name})
endfunction()

function(minimove_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  # Threads that spin or are bound would fight over the cores when ctest runs tests side by side.
  set_tests_properties(${name} PROPERTIES TIMEOUT 900
    ENVIRONMENT "OMP_NUM_THREADS=2;OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive;PYTHONDONTWRITEBYTECODE=1")
endfunction()

# By suite, and not by discovery, which would run a GPU binary on the machine that only builds it.
function(minimove_add_suites program)
  foreach(suite ${ARGN})
    minimove_add_test(${program}.${suite} ${program} --gtest_filter=${suite}*)
  endforeach()
  list(JOIN ARGN "*:" named)
  minimove_add_test(${program}.Others ${program} --gtest_filter=-${named}*)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS minimove/*.cpp)
minimove_add_program(library_tests SOURCES ${sources} LINK minimove::minimove GTest::gtest)
if(minimove_has_kokkos_kernels)
  find_package(KokkosKernels CONFIG REQUIRED)
  target_compile_definitions(library_tests PRIVATE MINIMOVE_HAVE_KOKKOS_KERNELS)
  target_link_libraries(library_tests PRIVATE Kokkos::kokkoskernels)
endif()
minimove_add_suites(library_tests Swap Transfer Conversion Hybmv Permutation)

file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
minimove_add_program(driver_tests SOURCES ${sources} LINK minimove_control GTest::gtest_main ZLIB::ZLIB)
target_compile_definitions(driver_tests PRIVATE MINIMOVE_SHARED_DATA="${MINIMOVE_SHARED_DATA}")
minimove_add_suites(driver_tests MatrixFiles)

minimove_add_program(faulty_minimove SOURCES cli/faulty_main.cpp LINK minimove_control)
minimove_add_program(minimove_scaling SOURCES bench/scaling.cpp LINK minimove_control)

# The command-line tests need jsonschema, which the first python3 on the path may lack.
find_program(MINIMOVE_PYTHON NAMES python3 REQUIRED)
execute_process(COMMAND ${MINIMOVE_PYTHON} -c "import jsonschema" RESULT_VARIABLE lacks OUTPUT_QUIET ERROR_QUIET)
if(lacks AND EXISTS /usr/bin/python3)
  set(MINIMOVE_PYTHON /usr/bin/python3)
endif()
file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
if(MINIMOVE_SANITIZE)
  list(FILTER scripts EXCLUDE REGEX test_install)  # A sanitized build is not one to install.
endif()
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  string(REPLACE test_ cli. name ${name})
  minimove_add_test(${name} ${CMAKE_COMMAND} -E env MINIMOVE_BIN=$<TARGET_FILE_DIR:minimove_driver>
    MINIMOVE_SHARED_DATA=${MINIMOVE_SHARED_DATA} MINIMOVE_MPIEXEC=${minimove_mpiexec} MINIMOVE_CXX=${CMAKE_CXX_COMPILER}
    ${MINIMOVE_PYTHON} ${script} -v)
endforeach()
