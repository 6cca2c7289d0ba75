// Keeps up entry_time, the journal's BRIN index. A query reads every range of pages that has no summary, and
// the server leaves summaries to vacuum. A range that has one while it fills makes every entry rewrite it.
#pragma once

#include "server/server.h"

extern "C" {
#include "storage/itemptr.h"
#include "utils/relcache.h"
}

namespace purse::pg {

// If `index` is entry_time and the new row at `place` begins a range: summarises the range before, and drops
// the summary that this one has if pruning freed it. It waits for nobody, and vacuum makes up for what it
// skips.
void turn_time_range(Relation table, Relation index, ItemPointerData place);

}  // namespace purse::pg
