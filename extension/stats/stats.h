// purse.stats: calls by database, verb and status, in shared memory. Without preloading, counting does
// nothing.
#pragma once

#include "server/server.h"

namespace purse::pg {

void request_stats_memory();
void attach_stats_memory();

void count_call(Verb verb, Status status, bool replayed);

// Raises 55000 unless the library was preloaded.
void require_preloaded();

}  // namespace purse::pg
