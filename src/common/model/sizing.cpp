#include "common/model/sizing.hpp"

namespace minimove::driver {

Work expected_work(const Case& c) { return c.work(c.own->expected_shape(c)); }

Case resolve_size(const Case& c, const Device& device, size_t ranks) {
  Case sized = c;
  if (c.distributed) sized.ranks = static_cast<int64_t>(ranks);
  if (!c.sized_by_machine()) return sized;
  if (c.cache_multiple > 0 && device.cache_bytes == 0)
    throw Skip("this machine does not report the size of its cache");
  const bool by_entries = c.entries_per_rank != unset;
  const double wanted = by_entries
                            ? static_cast<double>(c.entries_per_rank) * static_cast<double>(sized.ranks)
                            : std::max(c.memory_share * static_cast<double>(device.memory_bytes),
                                       c.cache_multiple * static_cast<double>(device.cache_bytes));
  const auto reached = [&] {
    return by_entries ? static_cast<double>(sized.own->expected_shape(sized).nnz)
                      : expected_work(sized).working_set;
  };
  const auto goal = [&] {
    return by_entries ? fmt::format("{:g} entries", wanted) : "a working set of " + bytes_text(wanted);
  };
  sized.memory_share = sized.cache_multiple = 0;
  sized.entries_per_rank = unset;
  const SizeKnob knob = sized.own->size_knob();
  int64_t& size = *knob.value;
  int64_t low = 1;
  for (int64_t high = knob.most + 1; low < high;) {
    size = low + (high - low) / 2;
    if (reached() < wanted) {
      low = size + 1;
    } else {
      high = size;
    }
  }
  if (low > knob.most) throw Skip("no size gives " + goal());
  size = low;
  try {
    sized.own->complete(sized);
  } catch (const KeyError& error) {
    throw Skip(fmt::format("at the size for {}, {}", goal(), error.what()));
  }
  return sized;
}

}  // namespace minimove::driver
