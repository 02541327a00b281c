#include "common/functions/checks.hpp"
#include "common/functions/exchange.hpp"
#include "common/functions/hyb.hpp"
#include "common/functions/permutation.hpp"
#include "common/functions/swap.hpp"
#include "common/functions/transfer.hpp"

namespace minimove::driver {
namespace {

std::vector<Function> list_functions() {
  std::vector<Function> all{{"duplex_vector", "transfer", DuplexParameters(), true, Ceiling::duplex}};
  const std::pair<std::string, Ceiling> directions[] = {
      {"set", Ceiling::to_device}, {"get", Ceiling::to_host}, {"set_get", Ceiling::both_ways}};
  for (const bool matrix : {false, true}) {
    for (const bool blocking : {true, false}) {
      for (const auto& [direction, ceiling] : directions) {
        const TransferForm form{matrix, blocking, ceiling != Ceiling::to_host, ceiling != Ceiling::to_device};
        all.push_back({direction + (matrix ? "_matrix" : "_vector") + (blocking ? "" : "_async"), "transfer",
                       TransferParameters(form), !matrix, ceiling});
      }
    }
  }

  const auto add_with_bad_arg = [&](const Function& f) {
    all.push_back(f);
    all.push_back(
        {f.name + "_bad_arg", f.kernel, BadArgParameters(f.defaults), false, f.ceiling, f.takes_indices});
  };
  add_with_bad_arg({"swap", "swap", SwapParameters(Batching::none), true});
  add_with_bad_arg({"swap_batched", "swap", SwapParameters(Batching::listed)});
  add_with_bad_arg({"swap_strided_batched", "swap", SwapParameters(Batching::strided)});
  Function product{"hybmv", "hybmv", ProductParameters(), true};
  product.distributable = true;
  add_with_bad_arg(product);
  using Direction = ConversionParameters::Direction;
  add_with_bad_arg({"csr2hyb", "conversion", ConversionParameters(Direction::to_hyb), true});
  add_with_bad_arg({"hyb2csr", "conversion", ConversionParameters(Direction::to_csr), true});
  using Task = PermutationParameters::Task;
  for (const auto& [name, task] :
       {std::pair{"inverse_permutation", Task::invert}, {"identity", Task::make_identity}})
    add_with_bad_arg({name, "permutation", PermutationParameters(task), true, Ceiling::device, true});

  all.push_back({"exchange", "exchange", ExchangeParameters(), false, Ceiling::none});
  all.push_back({"check_memory", "memory", MemoryParameters(), true});
  all.back().must_run = true;
  return all;
}

}  // namespace

const std::vector<Function>& registry() {
  static const std::vector<Function> functions = list_functions();
  return functions;
}

}  // namespace minimove::driver
