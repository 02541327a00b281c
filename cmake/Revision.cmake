# Sets `commit` and `dirty` for the tree at SOURCE: from git, or from the REVISION file of a source archive.
set(commit unknown)
set(dirty false)
find_package(Git QUIET)
if(GIT_FOUND AND EXISTS ${SOURCE}/.git)
  execute_process(COMMAND ${GIT_EXECUTABLE} rev-parse HEAD WORKING_DIRECTORY ${SOURCE}
    OUTPUT_VARIABLE head RESULT_VARIABLE failed OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  # An untracked file counts only where the build would pick it up.
  execute_process(COMMAND ${GIT_EXECUTABLE} --no-optional-locks status --porcelain --untracked-files=no
    WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE changed ERROR_QUIET)
  execute_process(COMMAND ${GIT_EXECUTABLE} ls-files --others --exclude-standard src
    WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE added ERROR_QUIET)
  if(NOT failed)
    set(commit ${head})
  endif()
  if(changed OR added)
    set(dirty true)
  endif()
elseif(EXISTS ${SOURCE}/REVISION)
  file(STRINGS ${SOURCE}/REVISION lines)
  list(GET lines 0 commit)
  list(GET lines 1 dirty)
endif()
