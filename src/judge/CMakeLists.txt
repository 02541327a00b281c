minimove_add_layer(minimove_judge *)
target_link_libraries(minimove_judge PUBLIC minimove_common PRIVATE CLI11::CLI11)
minimove_host_code(minimove_judge)
