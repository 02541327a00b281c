# With 1.json, a deck and its result file in schema_version 1. Neither may ever change.
name: released-1
defaults: {iters: 5, variant: [baseline, tuned]}
cases:
  - {function: swap, cache_multiple: 4, incy: -2, weight: 2, floor: {tuned: 0.001}}
  - {function: set_get_vector, n: 1e3, ldd: 3, host_memory: pinned, variant: tuned}
  - {function: hybmv, matrix: {kind: rmat, scale: 5}, precision: z, trans: C, alpha: {re: 1, im: -0.5}, weight: 1}
  - {function: inverse_permutation, n: 2^8, base: 1, variant: [tuned, vendor]}
