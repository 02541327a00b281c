# Tuned beside baseline from 2^10 to 2^28 elements, on and off the powers of two, to look for cliffs.
# scripts/report plots the rates against size. Cases that do not fit in memory are skipped.
name: sweep
definitions:
  - &small [2^10, 3001, 2^13, 50_021, 2^17, 600_011, 2^21]
  - &large [5_000_011, 2^24, 2^26]
defaults:
  variant: [baseline, tuned]
cases:
  - {name: swap, function: swap, n: [*small, *large], precision: [s, d, c, z]}
  - {name: swap, function: swap, n: 2^28, precision: s}
  - {name: swap-strided, function: swap, n: [*small, *large], incx: 2, incy: -3}
  - {name: set, function: set_vector, n: [*small, *large]}
  - {name: get-strided, function: get_vector, n: [*small, 2^24], incx: 2, incy: 3}
  - {name: invert, function: inverse_permutation, n: [*small, *large, 2^28]}
  - name: invert-patterns
    function: inverse_permutation
    n: [600_011, 20_000_003]
    pattern: [near_identity, reverse, rotate, block, bit_reverse]
    precision: [i32, i64]
  - {name: stencil, function: hybmv, matrix: {kind: stencil27, grid: [4, 11, 23, 50, 101]}, precision: [s, d, c, z]}
  - {name: stencil-t, function: hybmv, matrix: {kind: stencil5, grid: [32, 301, 2001]}, trans: T}
  - {name: uniform, function: hybmv, matrix: {kind: uniform, rows: [2^10, 50_021, 2^20], per_row: [2, 40]}}
  - {name: max, function: hybmv, matrix: {kind: stencil7, grid: [10, 40, 130]}, partition: max}
  - {name: coo, function: hybmv, matrix: {kind: stencil7, grid: [10, 40, 130]}, partition: user, ell_width: 0}
  - {name: graph, function: hybmv, matrix: {kind: rmat, scale: [8, 12, 16, 20]}, trans: [N, T]}
