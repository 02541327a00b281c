# procurement-2.yaml with stated sizes, so that every bidder solves the same problems; docs/run-rules.md has the rules.
# Each working set is at least 1.5 GiB. That is 6 times a last-level cache of 256 MiB, and passes up to one of 384 MiB.
# Each of the four kernels carries a quarter of the weight. Its scores do not compare with those of another deck.
name: procurement-fixed
defaults:
  precision: f64_r
  variant: [baseline, tuned]
  partition: auto
  seed: 1
cases:
  - {name: set-pinned, function: set_vector, n: 125e6, host_memory: pinned, weight: 1}
  - {name: get-pinned, function: get_vector, n: 125e6, host_memory: pinned, weight: 1}
  # These are bound by the host, whose threads share it with the operating system.
  - {name: set-pageable, function: set_vector, n: 125e6, host_memory: pageable, weight: 1, max_noise: 25%}
  - {name: get-pageable, function: get_vector, n: 125e6, host_memory: pageable, weight: 1, max_noise: 25%}

  - {name: swap, function: swap, n: 125e6, weight: 3}
  - {name: swap-strided, function: swap, n: 62.5e6, incx: 2, incy: 2, weight: 1}

  - {name: spmv-stencil, function: hybmv, matrix: {kind: stencil27, grid: 180}, weight: 1}
  - {name: spmv-mesh, function: hybmv, matrix: {kind: mesh, rows: 10e6, unknowns: 1, order: rcm}, weight: 1}
  - {name: spmv-uniform, function: hybmv, matrix: {kind: uniform, rows: 10e6, per_row: 16}, weight: 1}
  - {name: spmv-graph, function: hybmv, matrix: {kind: rmat, scale: 23, per_row: 16}, weight: 1}

  - {name: perm-random, function: inverse_permutation, n: 250e6, pattern: random, weight: 4}
