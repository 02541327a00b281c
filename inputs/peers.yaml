# Each kernel beside Kokkos Kernels and the vendor's library, at sizes for a data-centre GPU.
# docs/performance.md has the results. It needs about 8 GiB on the GPU and 12 GiB on the host.
name: peers
defaults:
  precision: f64_r
  variant: [baseline, tuned, kokkos-kernels, vendor]
cases:
  # 1 GiB a vector.
  - {name: swap-s, function: swap, precision: f32_r, n: 2^28}
  - {name: swap-d, function: swap, precision: f64_r, n: 2^27}
  - {name: swap-c, function: swap, precision: f32_c, n: 2^27}
  - {name: swap-z, function: swap, precision: f64_c, n: 2^26}
  - {name: swap-strided, function: swap, n: 2^26, incx: 2, incy: 2}
  # All launch overhead. swap.yaml has the same case replayed as a graph.
  - {name: swap-small, function: swap, n: 1024}

  - {name: set-pinned, function: set_vector, n: 2^25, host_memory: pinned}
  - {name: get-pinned, function: get_vector, n: 2^25, host_memory: pinned}
  - {name: set-pageable, function: set_vector, n: 2^25}
  - {name: get-pageable, function: get_vector, n: 2^25}
  - {name: set-strided, function: set_vector, n: 2^25, incx: 2, incy: 2}
  - {name: get-strided, function: get_vector, n: 2^25, incx: 2, incy: 2}

  - {name: perm-near-identity, function: inverse_permutation, n: 2^28, pattern: near_identity}
  - {name: perm-random, function: inverse_permutation, n: 2^28, pattern: random}
  - {name: perm-random-small, function: inverse_permutation, n: 2^24, pattern: random}

  - {name: spmv-27pt, function: hybmv, matrix: &box {kind: stencil27, grid: 160}}
  - {name: spmv-7pt, function: hybmv, matrix: {kind: stencil7, grid: 256}}
  - {name: spmv-uniform, function: hybmv, matrix: {kind: uniform, rows: 2^22, cols: 2^22, per_row: 16}}
  - {name: spmv-dense-rows, function: hybmv, matrix: {kind: band, rows: 2^22, width: 15, dense_rows: 16}}
  - {name: spmv-rmat, function: hybmv, matrix: &graph {kind: rmat, scale: 22, per_row: 16}}
  - {name: spmv-27pt-t, function: hybmv, matrix: *box, trans: T}
  - {name: spmv-rmat-t, function: hybmv, matrix: *graph, trans: T}
