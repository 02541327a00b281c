find_package(Threads REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(LibArchive 3.4 REQUIRED)
find_package(ZLIB REQUIRED)

minimove_add_layer(minimove_common *)
target_include_directories(minimove_common PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_features(minimove_common PUBLIC cxx_std_17)
# yaml-cpp's target gained its namespace in 0.8.
target_link_libraries(minimove_common PUBLIC fmt::fmt nlohmann_json::nlohmann_json minimove_build_info
  PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp> OpenSSL::Crypto LibArchive::LibArchive ZLIB::ZLIB
  Threads::Threads)
if(OpenMP_CXX_FOUND)
  target_link_libraries(minimove_common PRIVATE OpenMP::OpenMP_CXX)
else()
  target_compile_options(minimove_common PRIVATE -Wno-unknown-pragmas)
endif()
minimove_host_code(minimove_common)
