# Exchanging two device vectors.
name: swap
defaults:
  variant: [baseline, tuned]
cases:
  # Lists multiply: this is eight cases.
  - {name: types, function: swap, n: 2^24, precision: [s, d, c, z]}
  # A negative increment runs through the vector backwards.
  - {name: strided, function: swap, n: 2^23, incx: 2, incy: [2, -1]}
  # A small swap is all launch overhead, which a replayed graph cuts.
  - {name: small, function: swap, n: 1024, variant: [tuned, vendor]}
  - {name: small-graph, function: swap, n: 1024, variant: tuned, launch: graph}
  # This size fits in cache, unless the cache is flushed before each call.
  - {name: cache, function: swap, n: 2^18, cache: [warm, cold], variant: tuned}
  - {name: batched, function: [swap_batched, swap_strided_batched], n: 10_000, batch_count: 1000}
