#include "bench/cli/commands.hpp"

int main(int argc, char** argv) { return minimove::driver::driver_main(argc, argv); }
