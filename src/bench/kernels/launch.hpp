// The launch parameters that the tuned variant runs with. All of it needs an open session.
#pragma once

#include "common/model/launch.hpp"
#include "common/support/errors.hpp"

namespace minimove::driver {

/// With the names of this device and build.
LaunchTuning launch_in_use();

/// Changes some parameters, for the implementations that are made from now on. Throws InputError at `where`.
void use_launch_values(const LaunchValues& values, const Location& where);

/// The same, but refuses a tuning for another device or build.
void use_tuning(const LaunchTuning& tuning, const Location& where);

/// Refuses what use_tuning would, but for the device. This alone needs no session.
void check_tuning(const LaunchTuning& tuning, const Location& where);

/// Each parameter of this device, with the values that it may take.
std::vector<std::pair<std::string, std::vector<double>>> launch_choices();

/// The rows of the built-in table, by name.
std::map<std::string, LaunchValues> launch_rows();

}  // namespace minimove::driver
