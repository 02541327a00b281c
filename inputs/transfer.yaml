# Copies between host and device. On a CPU back end they are host copies, and the table says so.
name: transfer
defaults:
  variant: [baseline, tuned]
  n: 2^24
cases:
  # Pinned memory goes straight over the link. Pageable memory is packed into pinned buffers by the host threads.
  - {name: contiguous, function: [set_vector, get_vector], host_memory: [pageable, pinned]}
  # incx is the source's increment and incy the destination's, in either direction.
  - {name: strided, function: [set_vector, get_vector], incx: 2, incy: 3}
  # There and back, as rocBLAS times it. ldd is the increment on the device.
  - {name: round-trip, function: set_get_vector, incx: 2, ldd: 3}
  # A set and a get of pinned memory at once, on two streams.
  - {name: both-ways, function: duplex_vector}
  # An element is any number of bytes.
  - {name: records, function: set_vector, n: 2^22, elem_size: 24, incx: 2}
  # A block of a column-major matrix.
  - {name: block, function: set_matrix_async, rows: 4000, cols: 4000, lda: 4096, host_memory: pinned}
