// A Kokkos tool that prints each region as it opens and closes.
#include <cstdio>

extern "C" void kokkosp_push_profile_region(const char* label) { std::printf("push %s\n", label); }
extern "C" void kokkosp_pop_profile_region() { std::puts("pop"); }
