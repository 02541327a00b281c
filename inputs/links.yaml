# The links between the ranks, which docs/ranks.md describes. Start one rank for each device.
# `pairs: all` tries every pair, in about as many rounds as there are ranks.
name: links
defaults:
  function: exchange
  pairs: [node, spread]
cases:
  - {name: latency, n: 1}
  # 128 MiB each way.
  - {name: bandwidth, n: 2^24}
  - {name: strided, n: 2^23, incx: 2, incy: 2}
  - {name: host-both-ways, function: duplex_vector, n: 2^25}
