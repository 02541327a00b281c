minimove_add_layer(minimove_judge *)
target_link_libraries(minimove_judge PUBLIC minimove_common PRIVATE CLI11::CLI11)
minimove_host_code(minimove_judge)

# --help names a deck by its path from the program. A link makes that hold in the build folder too.
file(RELATIVE_PATH deck ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/minimove/inputs/quick.yaml)
set_source_files_properties(cli/program.cpp PROPERTIES COMPILE_DEFINITIONS "MINIMOVE_FIRST_DECK=\"${deck}\"")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/minimove)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/inputs ${PROJECT_BINARY_DIR}/share/minimove/inputs SYMBOLIC)
