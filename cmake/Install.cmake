include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/minimove)
set(data_dir ${CMAKE_INSTALL_DATADIR}/minimove)

install(TARGETS minimove EXPORT minimoveTargets)
install(EXPORT minimoveTargets NAMESPACE minimove:: DESTINATION ${package_dir})
foreach(header ${minimove_public_headers})
  cmake_path(GET header PARENT_PATH folder)
  install(FILES src/minimove/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/minimove/${folder})
endforeach()
configure_file(cmake/minimoveConfig.cmake.in minimoveConfig.cmake @ONLY)
write_basic_package_version_file(minimoveConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/minimoveConfig.cmake ${PROJECT_BINARY_DIR}/minimoveConfigVersion.cmake
  cmake/KokkosTarget.cmake DESTINATION ${package_dir})

if(MINIMOVE_BUILD_DRIVER)
  install(TARGETS minimove_driver)
  # Python follows the link, and so finds the report's modules beside the script.
  install(PROGRAMS scripts/report DESTINATION ${data_dir})
  install(DIRECTORY scripts/minimove_report DESTINATION ${data_dir} PATTERN __pycache__ EXCLUDE)
  file(RELATIVE_PATH report ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/minimove/report)
  file(CREATE_LINK ${report} ${PROJECT_BINARY_DIR}/minimove-report SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/minimove-report TYPE BIN)
  install(DIRECTORY inputs docs DESTINATION ${data_dir})
  install(FILES README.md scripts/acceptance.sbatch scripts/reframe_check.py DESTINATION ${data_dir})
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_VERBATIM_VARIABLES ON)
  # Every hidden folder but .ci, and the build folders.
  string(REGEX REPLACE "[][+.*()^$?|\\\\]" "\\\\\\0" root "${PROJECT_SOURCE_DIR}")
  set(CPACK_SOURCE_IGNORE_FILES "^${root}/\\.([^c/]|c[^i/])[^/]*/" "^${root}/build(-[^/]*)?/" "/__pycache__/"
    "/_CPack_Packages/" "^${root}/[^/]*\\.tar\\.gz$")
  set(CPACK_MINIMOVE_SOURCE ${PROJECT_SOURCE_DIR})
  set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/StampSource.cmake)
  include(CPack)
endif()
