// swap, swap_batched and swap_strided_batched.
#include "minimove/swap/swap.hpp"

#include "driver/kernels/library.hpp"
#include "driver/kernels/swap/operands.hpp"
#include "driver/reference/moves.hpp"

namespace minimove::driver {
namespace {

enum class Batching { none, listed, strided };

Batching batching_of(const Case& c) {
  const std::string& name = c.function->name;
  return name.find("strided") != std::string::npos   ? Batching::strided
         : name.find("batched") != std::string::npos ? Batching::listed
                                                     : Batching::none;
}

/// Every argument of the three routines. For a listed batch, x and y are the lists.
struct SwapArguments {
  Batching batching;
  Precision precision;
  int64_t n, incx, incy, stride_x, stride_y, batch_count;
  Output x, y;
};

void call_library(const Queue& queue, const SwapArguments& a, Variant variant) {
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

double span_of_one(int64_t n, int64_t increment) {
  return 1 + static_cast<double>(n - 1) * std::abs(static_cast<double>(increment));
}

bool swaps_data(const Case& c) {
  return c.n > 0 && c.batch_count > 0 && (c.n == 1 || (c.incx != 0 && c.incy != 0));
}

/// A listed batch lies in one array too, with a gap after each vector.
int64_t stride_of(const Case& c, int64_t increment, int64_t stride) {
  if (c.batch_count <= 1) return 0;
  return batching_of(c) == Batching::strided ? stride : static_cast<int64_t>(span_of_one(c.n, increment)) + 3;
}

double batch_extent(const Case& c, int64_t increment, int64_t stride) {
  const double span = span_of_one(c.n, increment);
  const double step = batching_of(c) == Batching::strided ? static_cast<double>(stride) : span + 3;
  return span + static_cast<double>(c.batch_count - 1) * step;
}

class SwapProblem : public Problem {
 public:
  explicit SwapProblem(const Case& c)
      : case_(c),
        arguments_{batching_of(c),
                   c.precision,
                   c.n,
                   c.incx,
                   c.incy,
                   stride_of(c, c.incx, c.stride_x),
                   stride_of(c, c.incy, c.stride_y),
                   c.batch_count},
        x_(vectors("x", c.incx, c.stride_x, Stream::x)),
        y_(vectors("y", c.incy, c.stride_y, Stream::y)) {
    const bool listed = arguments_.batching == Batching::listed;
    arguments_.x = listed ? list_of(x_, arguments_.stride_x) : x_.output();
    arguments_.y = listed ? list_of(y_, arguments_.stride_y) : y_.output();
  }

  Candidates candidates(Contender contender) override {
    const auto moved = [this] {
      const double n = static_cast<double>(case_.n) * static_cast<double>(case_.batch_count);
      return 2 * (touched_bytes(n, size_of(case_.precision), case_.incx, sector_bytes()) +
                  touched_bytes(n, size_of(case_.precision), case_.incy, sector_bytes()));
    };
    if (is_peer(contender) && arguments_.batching == Batching::none) {
      return Peers<SwapOperands>::all().candidates(
          contender, {case_.precision, case_.n, x_.data(), case_.incx, y_.data(), case_.incy, moved});
    }
    const Variant variant = library_variant(contender);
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
        const int64_t size = size_of(case_.precision);
        for (int64_t b = 0; b < case_.batch_count; ++b) {
          reference::swap(case_.n, size, expected_x_.data() + b * arguments_.stride_x * size, case_.incx,
                          expected_y_.data() + b * arguments_.stride_y * size, case_.incy);
        }
      });
    }
    const Fault fault = x_.check(expected_x_.data());
    return fault ? fault : y_.check(expected_y_.data());
  }

  std::vector<Output> outputs() override { return {x_.output(), y_.output()}; }

 private:
  Array vectors(const char* name, int64_t increment, int64_t stride, Stream stream) const {
    return {case_,
            name,
            device_space(case_),
            case_.precision,
            static_cast<int64_t>(batch_extent(case_, increment, stride)),
            moved_data(case_, size_of(case_.precision), stream)};
  }

  /// Last vector first, so that a kernel which assumed a fixed stride would be caught.
  Output list_of(const Array& vectors, int64_t stride) {
    std::vector<std::byte*> pointers(case_.batch_count);
    for (int64_t b = 0; b < case_.batch_count; ++b)
      pointers[case_.batch_count - 1 - b] = vectors.data() + b * stride * size_of(case_.precision);
    const auto bytes = static_cast<int64_t>(pointers.size() * sizeof(std::byte*));
    lists_.push_back(device::allocate(device::Space::device, "pointers", bytes));
    device::upload(lists_.back().get(), pointers.data(), bytes);
    return {lists_.back().get(), bytes};
  }

  Case case_;
  SwapArguments arguments_;
  Array x_, y_;
  std::vector<std::shared_ptr<std::byte>> lists_;
  Bytes expected_x_, expected_y_;
};

/// Spoils one argument at a time of a call that would be sound.
class SwapProbes {
 public:
  explicit SwapProbes(const Case& c)
      : memory_(device::allocate(device::Space::device, "probe", 8192)),
        sound_{batching_of(c),
               c.precision,
               100,
               1,
               1,
               100,
               100,
               2,
               {memory_.get(), 4096},
               {memory_.get() + 4096, 4096}} {}

  void add(const char* what, Status expected, const std::function<void(SwapArguments&)>& spoil) {
    SwapArguments arguments = sound_;
    spoil(arguments);
    probes.push_back({what, expected, [arguments, keep = memory_](const Queue& queue, Variant variant) {
                        call_library(queue, arguments, variant);
                      }});
  }

  std::vector<Probe> probes;

 private:
  std::shared_ptr<std::byte> memory_;
  SwapArguments sound_;
};

std::unique_ptr<Problem> make_swap(const Case& c) {
  if (swaps_data(c)) return std::make_unique<SwapProblem>(c);
  SwapProbes list(c);
  const bool nothing = c.n <= 0 || c.batch_count <= 0;
  list.add("these sizes", nothing ? Status::success : Status::invalid_value, [&](SwapArguments& a) {
    a.n = std::min(c.n, a.n);
    a.batch_count = std::min(c.batch_count, a.batch_count);
    a.incx = c.incx == 0 ? 0 : 1;
    a.incy = c.incy == 0 ? 0 : 1;
    if (nothing) a.x = a.y = {};
  });
  return status_problem(list.probes);
}

std::unique_ptr<Problem> make_swap_bad_arg(const Case& c) {
  SwapProbes list(c);
  list.add("null x", Status::invalid_pointer, [](auto& a) { a.x = {}; });
  list.add("null y", Status::invalid_pointer, [](auto& a) { a.y = {}; });
  list.add("short x", Status::invalid_size, [](auto& a) { a.x.bytes = 8; });
  list.add("incy = 0", Status::invalid_value, [](auto& a) { a.incy = 0; });
  list.add("n = 0 and null vectors", Status::success,
           [](auto& a) { a = {a.batching, a.precision, 0, 1, 1, 1, 1, 2}; });
  list.add("n < 0 and null vectors", Status::success,
           [](auto& a) { a = {a.batching, a.precision, -1, 1, 1, 1, 1, 2}; });
  if (batching_of(c) != Batching::none) {
    list.add("batch_count = 0 and null vectors", Status::success,
             [](auto& a) { a = {a.batching, a.precision, 100, 1, 1, 1, 1, 0}; });
  }
  if (batching_of(c) != Batching::listed)
    list.add("x and y the same", Status::invalid_value, [](auto& a) { a.y = a.x; });
  return status_problem(list.probes);
}

void complete_operand(Case& c, const char* increment_key, int64_t increment, const char* stride_key,
                      int64_t& stride) {
  if (increment == 0 && c.n != 0 && c.n != 1 && !c.check_status) {
    throw KeyError(increment_key,
                   fmt::format("'{}' is 0, which would swap every element with the same one", increment_key));
  }
  if (!swaps_data(c)) return;
  const double span = span_of_one(c.n, increment);
  require_addressable("n", span * size_of(c.precision));
  if (batching_of(c) == Batching::strided) {
    if (stride == unset) stride = c.n * std::max<int64_t>(1, std::abs(increment));
    const bool apart = static_cast<double>(stride) >= span;
    const bool interleaved = stride > 0 && stride <= std::abs(increment) / c.batch_count;
    if (c.batch_count > 1 && !apart && !interleaved) {
      throw KeyError(stride_key,
                     fmt::format("'{}' is {}, but a vector spans {:.0f} elements, so the batch would overlap",
                                 stride_key, stride, span));
    }
  }
  require_addressable("batch_count", batch_extent(c, increment, stride) * size_of(c.precision));
}

void complete_swap(Case& c) {
  const int64_t least = c.check_status ? unset + 1 : 0;
  require_n(c, least);
  require_at_least("batch_count", c.batch_count, least);
  complete_operand(c, "incx", c.incx, "stride_x", c.stride_x);
  complete_operand(c, "incy", c.incy, "stride_y", c.stride_y);
}

Work swap_work(const Case& c, const MatrixShape&) {
  if (!swaps_data(c)) return {};
  const double n = static_cast<double>(c.n) * static_cast<double>(c.batch_count);
  const double size = size_of(c.precision);
  const double storage = size * (batch_extent(c, c.incx, c.stride_x) + batch_extent(c, c.incy, c.stride_y));
  return {4 * n * size, 0, touched_bytes(n, size, c.incx) + touched_bytes(n, size, c.incy), storage,
          c.verify ? storage : 0};
}

}  // namespace

void add_swap_functions(Registry& registry) {
  const std::pair<const char*, Names> forms[] = {
      {"swap", {"n", "incx", "incy", "memory_share", "cache_multiple"}},
      {"swap_batched", {"n", "incx", "incy", "batch_count"}},
      {"swap_strided_batched", {"n", "incx", "incy", "stride_x", "stride_y", "batch_count"}}};
  for (const auto& [name, keys] : forms) {
    registry.push_back({name, keys, complete_swap, nullptr, swap_work, make_swap});
    registry.push_back(bad_arg_function(name, make_swap_bad_arg));
  }
}

}  // namespace minimove::driver
