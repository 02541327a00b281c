// A key of a deck, bound to the field that holds its value. Reading, writing, describing and comparing cases
// all go through these, so none of them has to know a kernel.
#pragma once

#include <complex>
#include <optional>
#include <variant>

#include "common/model/matrix.hpp"

namespace minimove::driver {

namespace slot {

struct Count {
  int64_t* value;
  int64_t least = unset + 1, most = INT64_MAX;
};

/// From 0, which means that it is not set, to `most`.
struct Amount {
  double* value;
  double most = 1e12;
};

/// From 0 up, where 0 is a value like any other. A whole one is written as a count.
struct Factor {
  std::optional<double>* value;
};

/// A fraction or a percentage.
struct Allowance {
  double* value;
};

/// An allowance that a deck need not state.
struct Limit {
  std::optional<double>* value;
};

/// An amount, or a map from variants to amounts.
struct ByVariant {
  double* value;
};

/// A path, relative to the deck.
struct File {
  enum class Use { read, written };
  std::string* value;
  Use use = Use::read;
};

/// An enumeration whose values count through `names`.
struct Choice {
  template <class Enum>
  Choice(Enum* field, const Names& all)
      : names(&all),
        value(field),
        get([](const void* from) { return static_cast<size_t>(*static_cast<const Enum*>(from)); }),
        set([](void* to, size_t index) { *static_cast<Enum*>(to) = static_cast<Enum>(index); }) {}
  const Names* names;
  void* value;
  size_t (*get)(const void*);
  void (*set)(void*, size_t);
};

}  // namespace slot

/// How a value that is not the default appears in a table: as key=value, as the value alone, or not at all.
enum class Shown { named, bare, hidden };

struct Key {
  std::string_view name;
  std::variant<slot::Count, slot::Amount, slot::Factor, slot::Allowance, slot::Limit, slot::ByVariant,
               slot::File, slot::Choice, Precision*, bool*, std::string*, std::complex<double>*, MatrixSpec*>
      slot;
  Shown shown = Shown::named;
  bool kept_if_usual =
      true;  ///< Whether a case's parameters, and so its deck's hash, have it even at its default.
};

using Keys = std::vector<Key>;

}  // namespace minimove::driver
