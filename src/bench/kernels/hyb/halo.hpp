// Brings a rank the elements of x that other ranks own.
#pragma once

#include "bench/kernels/hyb/sparse.hpp"
#include "bench/kernels/library.hpp"

namespace minimove::driver {

/// The halo lands in x, after the rank's own part. If it is `direct`, MPI is given device memory, and
/// otherwise pinned memory.
class Halo {
 public:
  Halo(const Case& c, const MatrixShare& share, const Array& x, bool direct);

  struct UnderWay {
    Transits arrivals, departures;
  };

  /// Packs what the neighbours need, and starts the messages. x must not be in use by earlier work.
  UnderWay start(const Queue& queue) const;

  /// Once the arrivals are done, before the queue's next work. With `beside`, it does not wait for the
  /// earlier.
  void deliver(const Queue& queue, bool beside) const;

 private:
  Team& team_;
  Precision precision_;
  const MatrixShare& share_;
  bool direct_;
  Parcel x_, tail_, wanted_, outgoing_, incoming_;
};

}  // namespace minimove::driver
