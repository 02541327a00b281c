# With 2.json, a deck and its result file in schema_version 2. Neither may ever change.
# The file is a merge of two hosts. One run was resumed, and the other replaced an earlier attempt.
name: released-2
defaults: {iters: 5, variant: [baseline, tuned]}
cases:
  - {function: swap, cache_multiple: 4, weight: 2, floor: {tuned: 0.001}, max_below_median: 10%, max_drift: 8%}
  - {function: hybmv, matrix: {kind: mesh, rows: 200}, partition: user, ell_factor: 0.5, weight: 1}
  - {function: inverse_permutation, n: {from: 2^8, to: 2^9, factor: 2}, variant: tuned, max_spread: 50%}
  - {function: check_memory, n: 1000, variant: tuned}
