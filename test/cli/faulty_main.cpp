// The driver with a fault planted in it, for tests that a fault is caught. It is never installed.
//   FAULT       which one: see plant()
//   FAULT_CASE  only in the cases of this name
//   FAULT_VARIANT  only in this variant
//   FAULT_RANK  only on this MPI rank
//   FAULT_IN_FINALIZE  MPI_Finalize stands still
//   PACE_MS     every call on every rank also sleeps this long, so that the machine's own speed does not
//   count
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>
#include <utility>

#include "bare_kokkos.hpp"
#include "bench/cli/commands.hpp"
#include "bench/device/team.hpp"
#include "bench/kernels/launch.hpp"
#include "bench/kernels/problems.hpp"
#include "bench/problem/values.hpp"
#include "bench/tune/tuner.hpp"
#include "common/functions/hyb.hpp"
#include "common/functions/permutation.hpp"
#include "common/model/settings.hpp"

namespace minimove::driver {
namespace {

std::string variable(const char* name) { return std::getenv(name) != nullptr ? std::getenv(name) : ""; }

std::string rank_name() { return variable("OMPI_COMM_WORLD_RANK") + variable("PMI_RANK"); }

void sleep_ms(int milliseconds) { std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds)); }

/// Calls `extra` after each call, with the number of that call.
void after(Call& call, const std::function<void(int)>& extra) {
  call = [call, extra, count = std::make_shared<int>()](const Queue& queue) {
    call(queue);
    device::fence();
    extra(++*count);
  };
}

void flip_bit(const Output& output, int64_t at, int bit) {
  const std::byte value = download(output.part(at, 1))[0] ^ static_cast<std::byte>(1 << bit);
  upload(output.part(at, 1), &value);
}

void stick_bit(const Output& output, int64_t at, bool value) {
  if (((download(output.part(at, 1))[0] & std::byte{1}) != std::byte{0}) != value) flip_bit(output, at, 0);
}

/// Passes off the right answer to another case as the answer to this one.
Call answer_of(const Case& other, Problem& problem) {
  const std::shared_ptr<Problem> impostor = make_problem(other);
  return [&problem, impostor, call = impostor->candidates(other.variant)[0]().call](const Queue& queue) {
    impostor->reset();
    call(queue);
    device::fence();
    upload(problem.outputs()[0], download(impostor->outputs()[0]).data());
  };
}

bool plant_wrong_answer(const std::string& fault, Case c, Problem& problem, Call& call) {
  if (fault == "nothing") {
    call = [](const Queue&) {};
  } else if (fault == "no_conjugate") {
    c.own.as<ProductParameters>().trans = Trans::t;
    call = answer_of(c, problem);
  } else if (fault == "dropped_entry") {
    c.own.as<ProductParameters>().matrix.file = "dropped.mtx";
    call = answer_of(c, problem);
  } else if (fault == "copy_p") {
    call = [c, &problem](const Queue&) {
      const auto& own = c.own.as<PermutationParameters>();
      const Bytes p = materialise(permutation(own.pattern, c.precision, own.n, own.base, c.seed), own.n,
                                  size_of(c.precision));
      upload(problem.outputs()[0], p.data());
    };
  } else {
    return false;
  }
  return true;
}

/// As if the ranks shared one bus: a call is slow while another rank makes calls, and rank 0's is the
/// slowest.
void starve(int) {
  namespace fs = std::filesystem;
  const bool first = rank_name() == "0";
  if (!first) std::ofstream("busy") << '.';
  std::error_code absent;
  const auto since = fs::file_time_type::clock::now() - fs::last_write_time("busy", absent);
  sleep_ms(!first ? 10 : !absent && since < std::chrono::milliseconds(500) ? 100 : 1);
}

void plant(const std::string& fault, const Case& c, Problem& problem, Implementation& implementation) {
  const auto out = [&problem] { return problem.outputs()[0]; };
  const auto spoil_last = [out](int) { flip_bit(out(), out().bytes - 1, 6); };
  const int64_t size = size_of(c.precision);
  static int cases_seen = 0;
  const std::map<std::string, std::function<void(int)>> extras{
      {"last", spoil_last},
      {"late", [spoil_last, pass = ++cases_seen](int call) { pass >= 3 ? spoil_last(call) : void(); }},
      {"nan", [out, size](int) { upload(out().part(3 * size, size), std::string(size, '\xFF').data()); }},
      {"lost_term",
       [out, c](int) {
         // As if a term of size 1 were missing from y[0].
         with_value_type(c.precision, [&](auto type) {
           const auto less = scalar_of<decltype(type)>(element(c.precision, download(out()).data(), 0) - 1.0);
           upload(out().part(0, sizeof less), &less);
         });
       }},
      {"stuck_at_0", [out](int) { stick_bit(out(), out().bytes / 2, false); }},
      {"stuck_at_1", [out](int) { stick_bit(out(), out().bytes / 2, true); }},
      {"gap", [out, size](int) { flip_bit(out(), size, 0); }},
      {"guard", [out](int) { flip_bit(out(), out().bytes, 0); }},
      {"flaky", [out](int call) { call % 2 == 0 ? flip_bit(out(), 0, 0) : void(); }},
      {"slow", [](int) { sleep_ms(4 * std::stoi(variable("PACE_MS"))); }},
      // The link between ranks 0 and 2, or every link of rank 2.
      {"slow_link",
       [&problem, c](int) {
         sleep_ms(c.team->rank + problem.partner == 2 ? 4 * std::stoi(variable("PACE_MS")) : 0);
       }},
      {"slow_links",
       [&problem, c](int) {
         sleep_ms(c.team->rank == 2 || problem.partner == 2 ? 4 * std::stoi(variable("PACE_MS")) : 0);
       }},
      {"second", [&problem](int) { flip_bit(problem.outputs()[1], 0, 0); }},
      {"late_hang", [](int call) { sleep_ms(call == 4 ? 600000 : 0); }},
      {"starved", starve},
      {"slowing", [pass = cases_seen](int) { sleep_ms(20 * (pass - 1)); }},
      {"noisy", [](int call) { sleep_ms(call % 2 * 200); }},
      {"hang", [](int) { sleep_ms(600000); }},
      {"memory", [](int) { throw std::bad_alloc(); }},
      {"late_error", [](int call) { call == 5 ? throw std::runtime_error("planted error") : void(); }},
      // Rank 0 is slow, and the others fail once they have made more calls than their samples need.
      {"error_in_waiting",
       [c](int call) {
         if (rank_name() == "0") return sleep_ms(100);
         if (call > 2 * c.iters + 1) throw std::runtime_error("planted error");
       }},
      {"late_term", [](int call) { call == 5 ? void(std::raise(SIGTERM)) : void(); }},
      {"stop", [](int call) { call == 1 ? void(std::raise(SIGSTOP)) : void(); }},
      {"kill", [](int) { std::raise(SIGKILL); }},
      {"term", [](int) { std::raise(SIGTERM); }},
      {"finite", [&problem, c](int) {
         const double size_of_y = std::abs(element(c.precision, download(problem.outputs()[0]).data(), 0));
         if (!(size_of_y > 1e-30 && size_of_y < 1e30)) throw std::runtime_error("y has drifted out of range");
       }}};
  if (plant_wrong_answer(fault, c, problem, implementation.call)) return;
  if (fault == "device_scalars") {
    after(implementation.with_device_scalars, spoil_last);
  } else if (fault == "show_launch") {
    std::cout << "verifying " << describe(c) << " with " << launch_text(launch_in_use().parameters) << '\n';
  } else if (fault == "crowded") {
    // There is memory for one implementation at a time.
    static std::weak_ptr<int> tenant;
    if (!tenant.expired()) throw OutOfMemory("out of memory: planted");
    const auto held = std::make_shared<int>();
    tenant = held;
    after(implementation.call, [held](int) {});
  } else if (fault == "fast") {
    implementation.call = [call = implementation.call,
                           first = std::make_shared<bool>(true)](const Queue& queue) {
      if (std::exchange(*first, false)) call(queue);
    };
  } else if (fault == "eager") {
    implementation.call = [call = implementation.call](const Queue&) { call(device::queue()); };
  } else if (fault == "eager_elsewhere") {
    // The library refuses such a call only on the thread that records.
    implementation.call = [call = implementation.call](const Queue&) {
      std::thread([&] { call(device::queue()); }).join();
    };
  } else if (fault == "allocates" || fault == "fences") {
    implementation.call = [call = implementation.call, fault](const Queue& queue) {
      call(queue);
      fault == "fences" ? bare_fence() : bare_allocation();
    };
  } else {
    after(implementation.call, extras.at(fault));
  }
}

void tamper(const Case& c, Problem& problem, Implementation& implementation) {
  if (!variable("PACE_MS").empty())
    after(implementation.call, [](int) { sleep_ms(std::stoi(variable("PACE_MS"))); });
  const auto selects = [](const char* name, const std::string& value) {
    return variable(name).empty() || variable(name) == value;
  };
  if (!variable("FAULT").empty() && selects("FAULT_CASE", c.name) &&
      selects("FAULT_VARIANT", name_of(c.variant)) && selects("FAULT_RANK", rank_name())) {
    plant(variable("FAULT"), c, problem, implementation);
  }
}

}  // namespace
}  // namespace minimove::driver

#ifdef MINIMOVE_HAVE_MPI
extern "C" int PMPI_Finalize();
extern "C" int MPI_Finalize() {
  if (!minimove::driver::variable("FAULT_IN_FINALIZE").empty()) minimove::driver::sleep_ms(600000);
  return PMPI_Finalize();
}
#endif

int main(int argc, char** argv) {
  return minimove::driver::driver_main(argc, argv, minimove::driver::tamper);
}
