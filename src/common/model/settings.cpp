#include "common/model/settings.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace minimove::driver {
namespace {

Keys setting_keys(Case& c) {
  using slot::Choice;
  using slot::Count;
  static const Names routes{"auto", "direct", "staged"};
  static const Names launches{"direct", "graph"};
  static const Names caches{"warm", "cold"};
  static const Names memories{"device", "managed"};
  static const Names inits{"random", "rand_int", "hpl", "trig_float", "nan"};
  constexpr int64_t most_calls = 10'000'000;
  Keys keys;
  if (c.function->sizable) {
    keys.push_back({"memory_share", slot::Amount{&c.memory_share, 1}});
    keys.push_back({"cache_multiple", slot::Amount{&c.cache_multiple}});
  }
  if (c.function->distributable) {
    keys.push_back({"distributed", &c.distributed});
    keys.push_back({"entries_per_rank", Count{&c.entries_per_rank, 1, int64_t{1} << 40}});
  }
  if (c.function->distributable || c.own->pairs()) keys.push_back({"route", Choice(&c.route, routes)});
  keys.insert(keys.end(), {{"launch", Choice(&c.launch, launches), Shown::bare},
                           {"cache", Choice(&c.cache, caches)},
                           {"memory", Choice(&c.memory, memories), Shown::bare},
                           {"init", Choice(&c.init, inits), Shown::hidden},
                           {"seed", Count{&c.seed}},
                           {"guard", Count{&c.guard, 0, 1 << 20}, Shown::hidden},
                           {"repeat", Count{&c.repeat, 1, most_calls}},
                           {"verify", &c.verify},
                           {"norm_check", &c.norm_check},
                           {"check_status", &c.check_status, Shown::hidden},
                           {"timing", &c.timing, Shown::hidden},
                           {"iters", Count{&c.iters, 1, most_calls}, Shown::hidden},
                           {"cold_iters", Count{&c.cold_iters, 0, most_calls}, Shown::hidden},
                           {"calls_per_sample", Count{&c.calls_per_sample, 1, most_calls}},
                           {"sampling", Choice(&c.sampling, sampling_names), Shown::hidden},
                           {"note", &c.note, Shown::bare},
                           {"skip", &c.skip, Shown::hidden}});
  return keys;
}

/// Gives nothing for a key that is not set.
struct ValueOf {
  using Found = std::optional<Setting::Value>;
  Found operator()(slot::Count count) const { return *count.value == unset ? Found() : *count.value; }
  Found operator()(slot::Amount amount) const { return *amount.value == 0 ? Found() : *amount.value; }
  Found operator()(slot::Factor factor) const {
    const std::optional<double>& value = *factor.value;
    if (!value) return {};
    return *value == std::floor(*value) && *value < 0x1p63 ? Found(static_cast<int64_t>(*value)) : *value;
  }
  Found operator()(slot::ByVariant amount) const { return (*this)(slot::Amount{amount.value}); }
  Found operator()(slot::Allowance share) const {
    return *share.value < 1 ? Found(*share.value) : fmt::format("{:.12g}%", 100 * *share.value);
  }
  Found operator()(slot::Limit limit) const {
    return *limit.value ? (*this)(slot::Allowance{&**limit.value}) : Found();
  }
  Found operator()(slot::File file) const { return (*this)(file.value); }
  Found operator()(slot::Choice choice) const { return (*choice.names)[choice.get(choice.value)]; }
  Found operator()(const Precision* precision) const { return name_of(*precision); }
  Found operator()(const bool* flag) const { return *flag; }
  Found operator()(const std::string* text) const { return text->empty() ? Found() : *text; }
  Found operator()(const std::complex<double>* scalar) const {
    return scalar->imag() == 0 ? Found(scalar->real()) : *scalar;
  }
  Found operator()(const MatrixSpec* matrix) const {
    return matrix->kind == MatrixKind::file && matrix->file.empty() ? Found() : *matrix;
  }
};

/// Nothing is written through these keys.
Keys keys_to_read(const Case& c, Role role) { return keys_of(const_cast<Case&>(c), role); }

enum class Defaults { kept, left_out };

Settings settings_of(const Case& c, std::initializer_list<std::pair<Role, Defaults>> roles) {
  const Case plain = default_case(*c.function);
  Settings settings;
  for (const auto& [role, defaults] : roles) {
    const Keys keys = keys_to_read(c, role);
    const auto is_kept = [keeps = defaults == Defaults::kept](const Key& key) {
      return keeps && key.kept_if_usual;
    };
    const Keys usual = std::all_of(keys.begin(), keys.end(), is_kept) ? Keys() : keys_to_read(plain, role);
    for (size_t i = 0; i < keys.size(); ++i) {
      ValueOf::Found value = std::visit(ValueOf(), keys[i].slot);
      if (!value || (!is_kept(keys[i]) && value == std::visit(ValueOf(), usual[i].slot))) continue;
      const auto* file = std::get_if<slot::File>(&keys[i].slot);
      settings.push_back({keys[i].name, std::move(*value), keys[i].shown});
      if (file != nullptr) settings.back().file = file->use;
    }
  }
  return settings;
}

struct TextOf {
  std::string operator()(int64_t count) const { return std::to_string(count); }
  std::string operator()(double amount) const { return fmt::to_string(amount); }
  std::string operator()(bool flag) const { return flag ? "true" : "false"; }
  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(std::complex<double> scalar) const {
    return fmt::format("{:g}{:+g}i", scalar.real(), scalar.imag());
  }
  std::string operator()(const MatrixSpec& matrix) const { return describe(matrix); }
};

}  // namespace

Keys keys_of(Case& c, Role role) {
  if (role == Role::parameter) return c.own->keys();
  if (role == Role::setting) return setting_keys(c);
  if (role == Role::label) {
    return {{"name", &c.name},
            {"category", &c.category},
            {"precision", &c.precision},
            {"variant", slot::Choice(&c.variant, variant_names)}};
  }
  return {{"weight", slot::Amount{&c.weight}},
          {"floor", slot::ByVariant{&c.floor}},
          {"max_noise", slot::Allowance{&c.max_noise}},
          {"max_spread", slot::Limit{&c.max_spread}},
          {"max_below_median", slot::Limit{&c.max_below_median}},
          {"max_drift", slot::Limit{&c.max_drift}}};
}

Settings params_of(const Case& c) {
  return settings_of(c, {{Role::parameter, Defaults::kept}, {Role::setting, Defaults::left_out}});
}

Settings entry_of(const Case& c) {
  return settings_of(c, {{Role::label, Defaults::kept},
                         {Role::parameter, Defaults::kept},
                         {Role::setting, Defaults::left_out},
                         {Role::score, Defaults::left_out}});
}

std::string describe(const Setting::Value& value) { return std::visit(TextOf(), value); }

std::string describe(const Case& c) {
  Names words;
  for (const Setting& setting :
       settings_of(c, {{Role::parameter, Defaults::left_out}, {Role::setting, Defaults::left_out}})) {
    if (setting.shown == Shown::bare) words.push_back(describe(setting.value));
    if (setting.shown == Shown::named)
      words.push_back(fmt::format("{}={}", setting.key, describe(setting.value)));
  }
  return one_line(join(words, " "));
}

bool same_problem(const Case& a, const Case& b) {
  if (a.function != b.function || a.name != b.name || a.precision != b.precision) return false;
  const Settings first = params_of(a);
  const Settings second = params_of(b);
  return std::equal(first.begin(), first.end(), second.begin(), second.end(),
                    [](const Setting& x, const Setting& y) { return x.key == y.key && x.value == y.value; });
}

size_t end_of_variants(const std::vector<Case>& cases, size_t first) {
  size_t end = first + 1;
  while (end < cases.size() && cases[end].variant != cases[first].variant &&
         same_problem(cases[first], cases[end]))
    ++end;
  return end;
}

std::pair<size_t, size_t> variants_around(const std::vector<Case>& cases, size_t index) {
  size_t first = index;
  while (first > 0 && same_problem(cases[first - 1], cases[index])) --first;
  size_t end = end_of_variants(cases, first);
  while (end <= index) end = end_of_variants(cases, first = end);
  return {first, end};
}

Names files_of(const Case& c, slot::File::Use use) {
  Names files;
  for (const Key& key : keys_to_read(c, Role::parameter)) {
    if (const auto* file = std::get_if<slot::File>(&key.slot); file != nullptr && file->use == use)
      files.push_back(*file->value);
    if (const auto* matrix = std::get_if<MatrixSpec*>(&key.slot);
        matrix != nullptr && use == slot::File::Use::read)
      files.push_back((*matrix)->source());
  }
  files.erase(std::remove(files.begin(), files.end(), ""), files.end());
  return files;
}

}  // namespace minimove::driver
