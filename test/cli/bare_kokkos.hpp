// What a careless kernel might do, without a label of ours.
#pragma once

void bare_fence();
void bare_allocation();
