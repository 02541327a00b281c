# The program. At the top level its file would take the name of the library's target, in Ninja.
add_executable(minimove_driver ${minimove_top}/main.cpp)
target_link_libraries(minimove_driver PRIVATE minimove_${minimove_top} CLI11::CLI11)
set_target_properties(minimove_driver PROPERTIES OUTPUT_NAME minimove INSTALL_RPATH_USE_LINK_PATH ON)
minimove_host_code(minimove_driver)
