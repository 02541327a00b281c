#include "judge/rules/projection.hpp"

#include <algorithm>
#include <array>

#include "common/deck/values.hpp"

namespace minimove::driver {
namespace {

/// The names by which a factor can reach a case, the narrowest first.
using Addresses = std::array<std::string, 4>;
Addresses addresses_of(const ScoredCase& c) { return {c.name, c.function, c.kernel, "default"}; }

void add_once(const std::string& name, Names& names) {
  if (!contains(names, name)) names.push_back(name);
}

/// Which of the addresses a factor's name is, and how the deck spells it.
std::pair<size_t, std::string> address_of(const ProjectedFactor& factor,
                                          const std::vector<ScoredCase>& cases) {
  constexpr size_t levels = std::tuple_size_v<Addresses>;
  if (factor.name == "default") return {levels - 1, factor.name};
  Names valid;
  // A bid knows only the scored cases, and its factors must mean the same in a contract.
  for (const bool scored : {true, false}) {
    for (size_t level = 0; level < levels; ++level) {
      Names names;
      for (const ScoredCase& c : cases) {
        if ((c.weight > 0) == scored) add_once(addresses_of(c)[level], names);
      }
      if (contains(names, factor.name)) return {level, factor.name};
      for (const std::string& name : names) {
        if (folded(name) == folded(factor.name)) return {level, name};
        add_once(name, valid);
      }
    }
  }
  throw InputError(factor.where, fmt::format("{} is no scored case, function or kernel of the reference; {}",
                                             quote(factor.name), suggest(factor.name, valid)));
}

}  // namespace

Projection projection_of(const std::vector<ProjectedFactor>& factors, const std::vector<ScoredCase>& cases) {
  Projection projection{std::vector<double>(cases.size(), 1)};
  std::vector<size_t> levels(cases.size(), SIZE_MAX);
  for (const ProjectedFactor& factor : factors) {
    const auto [level, name] = address_of(factor, cases);
    for (size_t i = 0; i < cases.size(); ++i) {
      if (cases[i].tier != factor.tier || addresses_of(cases[i])[level] != name || level > levels[i])
        continue;
      if (level == levels[i])
        throw InputError(factor.where, fmt::format("{} has a factor already", quote(name)));
      levels[i] = level;
      projection.factors[i] = factor.value;
    }
  }
  // A vendor may have meant the kernel by a name that one of its cases has too.
  for (const ProjectedFactor& factor : factors) {
    const auto [level, name] = address_of(factor, cases);
    for (size_t i = 0; level == 0 && i < cases.size(); ++i) {
      if (cases[i].tier == factor.tier && levels[i] > 0 &&
          (cases[i].function == name || cases[i].kernel == name))
        add_once(name, projection.narrow);
    }
  }
  return projection;
}

}  // namespace minimove::driver
