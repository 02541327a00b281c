# Run by CPack. A source archive has no git history, so it carries its revision in a file.
if(CPACK_INSTALLED_DIRECTORIES)
  set(SOURCE ${CPACK_MINIMOVE_SOURCE})
  include(${SOURCE}/cmake/Revision.cmake)
  file(WRITE ${CPACK_TEMPORARY_DIRECTORY}/REVISION "${commit}\n${dirty}\n")
endif()
