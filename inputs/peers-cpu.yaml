# The tuned kernels beside Kokkos Kernels on a CPU, with matrices of about 20 M entries.
# docs/performance.md has the results.
name: peers-cpu
defaults:
  precision: f64_r
  variant: [baseline, tuned, kokkos-kernels]
cases:
  - {name: swap-d, function: swap, n: 2^25}
  - {name: perm-random, function: inverse_permutation, n: 2^26, pattern: random, variant: [baseline, tuned]}
  - {name: spmv-27pt, function: hybmv, matrix: {kind: stencil27, grid: 91}}
  - {name: spmv-7pt, function: hybmv, matrix: {kind: stencil7, grid: 142}}
  - {name: spmv-uniform, function: hybmv, matrix: {kind: uniform, rows: 1_250_000, per_row: 16}}
  - {name: spmv-dense-rows, function: hybmv, matrix: {kind: band, rows: 650_000, width: 15, dense_rows: 16}}
  - {name: spmv-rmat, function: hybmv, matrix: {kind: rmat, scale: 20, per_row: 20}}
