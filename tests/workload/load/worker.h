// One connection's part in the load.
#pragma once

#include "load/generator.h"
#include "run.h"

namespace workload {

// Runs random transactions until the run stops, and adds them to its history. When it returns,
// the outcome of everything that it sent is known.
void work(Run& run, Gossip& gossip, int connection);

}  // namespace workload
