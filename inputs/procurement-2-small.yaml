# procurement-2.yaml for a workstation: the same cases and weights, sized by the cache alone, and with
# room for the noise of a shared machine. Its scores do not compare with those of the full deck.
# Each of the four kernels carries a quarter of the weight. Put floors in a contract: docs/procurement.md.
name: procurement-2-small
defaults:
  precision: f64_r
  variant: [baseline, tuned]
  cache_multiple: 6
  max_noise: 25%
  partition: auto
  seed: 1
cases:
  - {name: set-pinned, function: set_vector, host_memory: pinned, weight: 1}
  - {name: get-pinned, function: get_vector, host_memory: pinned, weight: 1}
  - {name: set-pageable, function: set_vector, host_memory: pageable, weight: 1}
  - {name: get-pageable, function: get_vector, host_memory: pageable, weight: 1}

  - {name: swap, function: swap, weight: 3}
  - {name: swap-strided, function: swap, incx: 2, incy: 2, weight: 1}

  - {name: spmv-stencil, function: hybmv, matrix: {kind: stencil27}, weight: 1}
  - {name: spmv-mesh, function: hybmv, matrix: {kind: mesh, unknowns: 1, order: rcm}, weight: 1}
  - {name: spmv-uniform, function: hybmv, matrix: {kind: uniform, per_row: 16}, weight: 1}
  - {name: spmv-graph, function: hybmv, matrix: {kind: rmat, per_row: 16}, weight: 1}

  - {name: perm-random, function: inverse_permutation, pattern: random, weight: 4}
