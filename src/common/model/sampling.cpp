#include "common/model/sampling.hpp"

#include <algorithm>

#include "common/model/settings.hpp"

namespace minimove::driver {
namespace {

VariantGroup group_from(const std::vector<Case>& cases, size_t first) {
  const Case& lead = cases[first];
  VariantGroup group{first, lead.timing ? end_of_variants(cases, first) : first + 1};
  const auto any = [&](const auto& holds) {
    return std::any_of(cases.data() + group.first, cases.data() + group.end, holds);
  };
  const bool wanted = lead.sampling == Sampling::automatic
                          ? any([](const Case& c) { return is_peer(c.variant); })
                          : lead.sampling == Sampling::interleaved;
  if (!wanted || group.end - first < 2) return group;
  if (any([](const Case& c) { return c.weight > 0 || c.floor > 0; })) {
    group.reason = "the case has a weight or a floor";
  } else if (lead.own->pairs()) {
    group.reason = "links are timed one variant at a time";
  } else if (any([&](const Case& c) { return c.directory != lead.directory; })) {
    group.reason = "the variants come from decks in different folders";
  } else {
    group.interleaved = true;
  }
  return group;
}

}  // namespace

std::vector<VariantGroup> variant_groups(const std::vector<Case>& cases) {
  std::vector<VariantGroup> groups;
  for (size_t first = 0; first < cases.size(); first = groups.back().end)
    groups.push_back(group_from(cases, first));
  return groups;
}

}  // namespace minimove::driver
