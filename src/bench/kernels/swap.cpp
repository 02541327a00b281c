// swap, swap_batched and swap_strided_batched.
#include "minimove/swap/swap.hpp"

#include "bench/kernels/library.hpp"
#include "bench/kernels/peers.hpp"
#include "bench/kernels/problems.hpp"
#include "bench/reference/moves.hpp"
#include "common/functions/swap.hpp"

namespace minimove::driver {
namespace {

/// Every argument of the three routines. For a listed batch, x and y are the lists.
struct SwapArguments {
  Batching batching;
  Precision precision;
  int64_t n, incx, incy, stride_x, stride_y, batch_count;
  Output x, y;
};

void call_library(const Queue& queue, const SwapArguments& a, const Method& variant) {
  with_library_type(a.precision, [&](auto type) {
    using T = decltype(type);
    const auto as = [](auto element, const Output& memory) {
      using Element = decltype(element);
      return Span<Element>(reinterpret_cast<Element*>(memory.data), memory.bytes / sizeof(Element));
    };
    if (a.batching == Batching::none) {
      minimove::swap(queue, a.n, as(T(), a.x), a.incx, as(T(), a.y), a.incy, variant);
    } else if (a.batching == Batching::strided) {
      swap_strided_batched(queue, a.n, as(T(), a.x), a.incx, a.stride_x, as(T(), a.y), a.incy, a.stride_y,
                           a.batch_count, variant);
    } else {
      swap_batched(queue, a.n, as(VectorPointer<T>(), a.x), a.incx, as(VectorPointer<T>(), a.y), a.incy,
                   a.batch_count, variant);
    }
  });
}

class SwapProblem : public Problem {
 public:
  SwapProblem(const Case& c, const SwapParameters& p)
      : p_(p),
        arguments_{p.batching,
                   c.precision,
                   p.n,
                   p.incx,
                   p.incy,
                   static_cast<int64_t>(p.step(p.incx, p.stride_x)),
                   static_cast<int64_t>(p.step(p.incy, p.stride_y)),
                   p.batch_count},
        x_(vectors(c, "x", p.extent(p.incx, p.stride_x), Stream::x)),
        y_(vectors(c, "y", p.extent(p.incy, p.stride_y), Stream::y)) {
    const bool listed = arguments_.batching == Batching::listed;
    arguments_.x = listed ? list_of(x_, arguments_.stride_x) : x_.output();
    arguments_.y = listed ? list_of(y_, arguments_.stride_y) : y_.output();
  }

  Candidates candidates(Contender contender) override {
    const auto moved = [this] { return 2 * p_.touched(arguments_.precision, sector_bytes()); };
    if (is_peer(contender) && arguments_.batching == Batching::none) {
      return Peers<SwapOperands>::all().candidates(
          contender, {arguments_.precision, p_.n, x_.data(), p_.incx, y_.data(), p_.incy, moved});
    }
    const Method variant = library_method(contender);
    Implementation ours{"", [this, variant](const Queue& queue) { call_library(queue, arguments_, variant); },
                        moved};
    ours.recordable = true;
    return only(ours);
  }

  void reset() override {
    x_.reset();
    y_.reset();
  }

  Fault check() override {
    if (expected_x_.empty()) {
      expected_x_ = x_.initial();
      expected_y_ = y_.initial();
      run_reference([&] {
        const int64_t size = size_of(arguments_.precision);
        for (int64_t b = 0; b < p_.batch_count; ++b) {
          reference::swap(p_.n, size, expected_x_.data() + b * arguments_.stride_x * size, p_.incx,
                          expected_y_.data() + b * arguments_.stride_y * size, p_.incy);
        }
      });
    }
    const Fault fault = x_.check(expected_x_.data());
    return fault ? fault : y_.check(expected_y_.data());
  }

  std::vector<Output> outputs() override { return {x_.output(), y_.output()}; }

 private:
  Array vectors(const Case& c, const char* name, double extent, Stream stream) const {
    return {c,
            name,
            device_space(c),
            c.precision,
            static_cast<int64_t>(extent),
            moved_data(c, size_of(c.precision), stream, p_.n)};
  }

  /// Last vector first, so that a kernel which assumed a fixed stride would be caught.
  Output list_of(const Array& vectors, int64_t stride) {
    std::vector<std::byte*> pointers(p_.batch_count);
    for (int64_t b = 0; b < p_.batch_count; ++b)
      pointers[p_.batch_count - 1 - b] = vectors.data() + b * stride * size_of(arguments_.precision);
    lists_.push_back(uploaded("pointers", pointers));
    return {lists_.back().data, lists_.back().bytes};
  }

  SwapParameters p_;
  SwapArguments arguments_;
  Array x_, y_;
  std::vector<Parcel> lists_;
  Bytes expected_x_, expected_y_;
};

/// A call that would be sound, but for what `spoil` does to it.
Probe swap_probe(Batching batching, Precision precision, const char* what, Status expected,
                 const std::function<void(SwapArguments&)>& spoil) {
  const auto memory = device::allocate(device::Space::device, "probe", 8192);
  const Output x{memory.get(), 4096};
  SwapArguments a{batching, precision, 100, 1, 1, 100, 100, 2, x, x.part(4096, 4096)};
  spoil(a);
  return {what, expected,
          [a, memory](const Queue& queue, Variant variant) { call_library(queue, a, variant); }};
}

std::vector<Probe> swap_probes(Batching batching, Precision precision) {
  std::vector<Probe> probes;
  const auto add = [&](const char* what, Status expected, void (*spoil)(SwapArguments&)) {
    probes.push_back(swap_probe(batching, precision, what, expected, spoil));
  };
  add("null x", Status::invalid_pointer, [](auto& a) { a.x = {}; });
  add("null y", Status::invalid_pointer, [](auto& a) { a.y = {}; });
  add("short x", Status::invalid_size, [](auto& a) { a.x.bytes = 8; });
  add("incy = 0", Status::invalid_value, [](auto& a) { a.incy = 0; });
  add("n = 0 and null vectors", Status::success,
      [](auto& a) { a = {a.batching, a.precision, 0, 1, 1, 1, 1, 2}; });
  add("n < 0 and null vectors", Status::success,
      [](auto& a) { a = {a.batching, a.precision, -1, 1, 1, 1, 1, 2}; });
  if (batching != Batching::none) {
    add("batch_count = 0 and null vectors", Status::success,
        [](auto& a) { a = {a.batching, a.precision, 100, 1, 1, 1, 1, 0}; });
  }
  if (batching != Batching::listed)
    add("x and y the same", Status::invalid_value, [](auto& a) { a.y = a.x; });
  return probes;
}

}  // namespace

std::unique_ptr<Problem> make_swap(const Case& c) {
  if (const auto* bad = c.own.as_if<BadArgParameters>())
    return status_problem(swap_probes(bad->of.as<SwapParameters>().batching, c.precision));
  const auto& p = c.own.as<SwapParameters>();
  if (p.swaps_data()) return std::make_unique<SwapProblem>(c, p);
  const bool nothing = p.n <= 0 || p.batch_count <= 0;
  const auto resize = [&](SwapArguments& a) {
    a.n = std::min(p.n, a.n);
    a.batch_count = std::min(p.batch_count, a.batch_count);
    a.incx = p.incx == 0 ? 0 : 1;
    a.incy = p.incy == 0 ? 0 : 1;
    if (nothing) a.x = a.y = {};
  };
  return status_problem({swap_probe(p.batching, c.precision, "these sizes",
                                    nothing ? Status::success : Status::invalid_value, resize)});
}

}  // namespace minimove::driver
