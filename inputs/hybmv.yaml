# y = alpha * op(A) * x + beta * y, with A in HYB format. For your own matrix, write matrix: {file: a.mtx}.
name: hybmv
defaults:
  function: hybmv
  variant: [baseline, tuned]
cases:
  # Regular rows: nearly all of the matrix is in the ELL part.
  - {name: stencil, matrix: {kind: stencil27, grid: 80}, trans: [N, T]}
  # No locality in x.
  - {name: uniform, matrix: {kind: uniform, rows: 2^20, per_row: 12}}
  # Very uneven rows: most entries are in the COO part.
  - {name: graph, matrix: {kind: rmat, scale: 19, per_row: 20}}
  - {name: dense-rows, matrix: {kind: band, rows: 2^19, width: 15, dense_rows: 8}}
  # The ELL width: the mean row length, the longest row, or your own.
  - {name: partitions, matrix: {kind: stencil7, grid: 100}, partition: [auto, max, user], ell_width: 3}
  # `repeat` runs the case again, and compares the results byte for byte.
  - name: complex
    matrix: {kind: stencil9, grid: 800}
    precision: f64_c
    trans: C
    alpha: {re: 1, im: -0.5}
    beta: 0.5
    repeat: 3
  - {name: convert, function: [csr2hyb, hyb2csr], matrix: {kind: rmat, scale: 18, per_row: 20}}
