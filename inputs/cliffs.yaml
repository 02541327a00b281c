# Tuned beside the baseline and the peers, across precisions, row lengths and middle sizes, to look for cases that
# it loses. docs/performance.md has the results.
name: cliffs
defaults:
  variant: [baseline, tuned, kokkos-kernels, vendor]
  iters: 10
  cold_iters: 3
definitions:
  - &small {calls_per_sample: 20}
cases:
  - {name: swap, function: swap, n: [3001, 2^17, 2^21], precision: [s, z], <<: *small}
  - {name: swap-strided, function: swap, n: [3001, 600_011], incx: 2, incy: -3, <<: *small}
  - name: padded
    function: [set_matrix, get_matrix]
    host_memory: pinned
    rows: [250, 4000]
    cols: 2000
    lda: 4096
    ldb: 4096
  - {name: vector, function: [set_vector, get_vector], n: [3001, 50_021, 600_011], <<: *small}
  - name: invert
    function: inverse_permutation
    n: [50_021, 4_000_037, 8_000_009, 20_000_003]
    pattern: [near_identity, random]
    precision: [i32, i64]
    <<: *small
  - {name: invert, function: inverse_permutation, n: 20_000_003, pattern: [reverse, block], precision: i64, <<: *small}

  - {name: stencil, function: hybmv, matrix: {kind: stencil27, grid: [11, 23, 50]}, <<: *small}
  - {name: stencil, function: hybmv, matrix: {kind: stencil7, grid: 101}, precision: [s, c, z], <<: *small}
  - {name: mesh, function: hybmv, matrix: {kind: mesh, rows: [2000, 50_000, 400_000]}, <<: *small}
  - {name: mesh, function: hybmv, matrix: {kind: mesh, rows: 500_000}, precision: [s, c, z], <<: *small}
  - {name: mesh, function: hybmv, matrix: {kind: mesh, rows: 300_000, order: random}, <<: *small}
  - {name: graph, function: hybmv, matrix: {kind: rmat, scale: [11, 14, 17, 19]}, <<: *small}
  - {name: graph, function: hybmv, matrix: {kind: rmat, scale: 18}, precision: [s, z], <<: *small}
  - {name: short-rows, function: hybmv, matrix: {kind: uniform, rows: [50_021, 2^21], per_row: [1, 4]}, <<: *small}
  - {name: middle-rows, function: hybmv, matrix: {kind: uniform, rows: [20_000, 300_000], per_row: 40}, <<: *small}
  - {name: wide-rows, function: hybmv, matrix: {kind: uniform, rows: [8192, 65536], cols: 65536, per_row: 400}, <<: *small}
  - {name: long-rows, function: hybmv, matrix: {kind: uniform, rows: 3000, cols: 1e6, per_row: 5000}, <<: *small}
  - {name: band, function: hybmv, matrix: {kind: band, rows: [5000, 50_000], width: 201}, <<: *small}
