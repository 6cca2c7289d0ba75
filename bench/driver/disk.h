// Switches the servers between the local disk and a slower one, through slow_flush.cpp.
#pragma once

#include <string>

#include "driver/options.h"

namespace bench {

enum class Disk {
  local,
  slow,  // 1 ms added to each flush
};

inline std::string name_of(Disk disk) { return disk == Disk::local ? "local" : "slow"; }

void use_disk(const Options& options, Disk disk);

// The median time of the smallest commit. On the slow disk it throws unless every commit waited
// for a flush, which proves both that durability is on and that the delay is in place.
double measure_commit_ms(const Options& options, const std::string& server, Disk disk);

}  // namespace bench
