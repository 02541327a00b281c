# With 3.json, a deck and its result file in schema_version 3. Neither may ever change.
# The file is a merge of two hosts, and passes. One run was resumed; the other host gave a wrong result, and was repaired.
name: released-3
defaults: {iters: 5, variant: [baseline, tuned], max_below_median: 50%}
cases:
  - {name: swap, function: swap, cache_multiple: 4, weight: 2, floor: {tuned: 0.5}, max_noise: 25%}
  - {name: spmv, function: hybmv, matrix: {kind: stencil5, grid: 30}}
  - {name: memory, function: check_memory, n: 1000, variant: tuned}
