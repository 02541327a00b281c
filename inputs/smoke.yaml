# The first thing to run on a new machine or toolchain. It verifies every function, precision and tier on
# sizes that an emulator can run, and times nothing. It leaves out exchange, which needs several ranks.
name: smoke
ceiling: false
defaults:
  precision: [f32_r, f64_r, f32_c, f64_c]
  variant: [baseline, tuned]
  timing: false
  guard: 64
cases:
  - function: [set_vector, get_vector, set_get_vector, set_vector_async, get_vector_async, set_get_vector_async]
    n: 301
    incx: 2
    incy: 3
  - function: [set_matrix, get_matrix, set_get_matrix, set_matrix_async, get_matrix_async, set_get_matrix_async]
    rows: 33
    cols: 5
    lda: 40
  - {function: set_get_vector, precision: f64_r, n: 301, host_memory: [pageable, pinned]}
  - {function: duplex_vector, n: 301, incx: 2}

  - {function: swap, n: 301, incx: 1, incy: -2}
  - {function: [swap_batched, swap_strided_batched], n: 70, batch_count: 3}
  # From this size on, a GPU takes the tuned kernels.
  - {function: swap, n: 32771, incy: [1, -1]}
  - {function: [swap_batched, swap_strided_batched], n: 11003, batch_count: 3}
  - {function: swap, precision: f64_r, n: 301, launch: graph}

  - {function: [csr2hyb, hyb2csr], matrix: &graph {kind: rmat, scale: 7, per_row: 8}, base: 1}
  - {function: hybmv, matrix: *graph, trans: [N, C], alpha: {re: 2, im: -1}, beta: 0.5}
  - {function: hybmv, precision: f64_r, matrix: {kind: stencil27, grid: 6}, trans: [N, T]}
  - {function: hybmv, precision: [f64_r, f32_c], matrix: *graph, vectors: 4, layout: [right, left]}
  - {function: hybmv, precision: f64_r, matrix: *graph, distributed: true}

  # A GPU takes its tuned inversion only from millions of entries on. `ctest -L small` runs it on tiny ones.
  - {function: [inverse_permutation, identity], precision: [i32, i64], n: 3001}

  - function: [swap_bad_arg, swap_batched_bad_arg, swap_strided_batched_bad_arg, hybmv_bad_arg, csr2hyb_bad_arg,
               hyb2csr_bad_arg]
  - {function: [identity_bad_arg, inverse_permutation_bad_arg], precision: [i32, i64]}
