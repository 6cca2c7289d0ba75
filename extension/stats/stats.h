// purse.stats and purse.fast_paths: counts by database, in shared memory. Without preloading, counting does
// nothing.
#pragma once

#include "server/obstacles.h"
#include "server/server.h"

namespace purse::pg {

void request_stats_memory();
void attach_stats_memory();

void count_call(Verb verb, Status status, bool replayed);
void count_fast_path(FastPath path, Obstacle obstacle);

// Raises 55000 unless the library was preloaded.
void require_preloaded();

}  // namespace purse::pg
