# q[p[i]] = i. For your own permutation, write p: p.mtx in place of n and pattern.
name: permutation
defaults:
  function: inverse_permutation
  variant: [baseline, tuned]
  n: 2^25
cases:
  # Every write misses the cache, so the tuned kernel partitions first.
  - {name: scattered, pattern: [random, bit_reverse]}
  # The writes are local already, and it scatters straight away.
  - {name: local, pattern: [near_identity, reverse, rotate, block]}
  - {name: wide, precision: i64, base: 1}
  - {name: identity, function: identity}
