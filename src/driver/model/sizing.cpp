#include "driver/model/sizing.hpp"

namespace minimove::driver {

Work expected_work(const Case& c) { return c.work(c.own->expected_shape(c)); }

Case resolve_size(const Case& c, const Device& device) {
  if (!c.sized_by_machine()) return c;
  if (c.cache_multiple > 0 && device.cache_bytes == 0)
    throw Skip("this machine does not report the size of its cache");
  const double wanted = std::max(c.memory_share * static_cast<double>(device.memory_bytes),
                                 c.cache_multiple * static_cast<double>(device.cache_bytes));
  Case sized = c;
  sized.memory_share = sized.cache_multiple = 0;
  const SizeKnob knob = sized.own->size_knob();
  int64_t& size = *knob.value;
  int64_t low = 1;
  for (int64_t high = knob.most + 1; low < high;) {
    size = low + (high - low) / 2;
    if (expected_work(sized).working_set < wanted) {
      low = size + 1;
    } else {
      high = size;
    }
  }
  if (low > knob.most) throw Skip("no size gives a working set of " + bytes_text(wanted));
  size = low;
  try {
    sized.own->complete(sized);
  } catch (const KeyError& error) {
    throw Skip(fmt::format("at the size for a working set of {}, {}", bytes_text(wanted), error.what()));
  }
  return sized;
}

}  // namespace minimove::driver
