# A first look: all four kernels, tuned beside baseline, in well under a minute on two cores.
name: quick
defaults:
  precision: f64_r
  variant: [baseline, tuned]
cases:
  - {name: set, function: set_vector, n: 2^24}
  - {name: get-strided, function: get_vector, n: 2^23, incx: 1, incy: 2}
  - {name: swap, function: swap, n: 2^24}
  - {name: spmv-stencil, function: hybmv, matrix: {kind: stencil27, grid: 80}}
  - {name: spmv-graph, function: hybmv, matrix: {kind: rmat, scale: 19, per_row: 20}}
  - {name: invert, function: inverse_permutation, n: 2^25, pattern: random}
