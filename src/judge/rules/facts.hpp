// Whether the raw facts of a record agree with each other, and with the deck.
#pragma once

#include "common/model/pairing.hpp"
#include "common/model/run.hpp"

namespace minimove::driver {

/// `c` is the record's case, with its size. `pairing` is that of a case of links, unless the run is merged.
/// Each fault follows the name of the record.
Names contradictions_in(const Run& run, const Record& record, const Case& c, bool may_interleave,
                        const Pairing* pairing);

}  // namespace minimove::driver
