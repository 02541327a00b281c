# Run on every build. It touches OUTPUT only when the revision or the SETTINGS have changed.
include(${CMAKE_CURRENT_LIST_DIR}/Revision.cmake)
include(${SETTINGS})
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [=[
#include "common/support/build_info.hpp"

const minimove::driver::BuildInfo minimove::driver::build_info{
    "@version@", "@commit@", @dirty@, R"text(@compiler@)text", R"text(@flags@)text", "@peers@"};
]=])
