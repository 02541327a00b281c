# The scored deck for a data-centre GPU or a server node; docs/run-rules.md has the rules.
# Each case takes a share of the device's memory, and at least 6 times its last-level cache.
# Each of the four kernels carries a quarter of the weight. Put floors in a contract: docs/procurement.md.
name: procurement-2
defaults:
  precision: f64_r
  variant: [baseline, tuned]
  memory_share: 4%
  cache_multiple: 6
  partition: auto
  seed: 1
cases:
  - {name: set-pinned, function: set_vector, host_memory: pinned, weight: 1}
  - {name: get-pinned, function: get_vector, host_memory: pinned, weight: 1}
  # These are bound by the host, whose threads share it with the operating system.
  - {name: set-pageable, function: set_vector, host_memory: pageable, weight: 1, max_noise: 25%}
  - {name: get-pageable, function: get_vector, host_memory: pageable, weight: 1, max_noise: 25%}

  - {name: swap, function: swap, weight: 3}
  - {name: swap-strided, function: swap, incx: 2, incy: 2, weight: 1}

  - {name: spmv-stencil, function: hybmv, matrix: {kind: stencil27}, weight: 1}
  - {name: spmv-mesh, function: hybmv, matrix: {kind: mesh, unknowns: 1, order: rcm}, weight: 1}
  - {name: spmv-uniform, function: hybmv, matrix: {kind: uniform, per_row: 16}, weight: 1}
  - {name: spmv-graph, function: hybmv, matrix: {kind: rmat, per_row: 16}, weight: 1}

  - {name: perm-random, function: inverse_permutation, pattern: random, weight: 4}
