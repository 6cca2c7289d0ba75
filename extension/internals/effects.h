// What a transaction has done that others could learn of, as far as it decides whether it may flush late.
#pragma once

#include "internals/late_commits.h"
#include "server/obstacles.h"

extern "C" {
#include "utils/relcache.h"
}

namespace purse::pg {

// The relations in which it has inserted, updated or deleted rows, by whatever means. The server notes them
// for its statistics, while track_counts is on. Call it just before the commit.
Obstacle find_written_relations(WrittenRelations& relations);
bool writes_are_counted();

// Whether readers can be kept from learning of a write to this table too soon.
Obstacle obstacle_in(Relation table);

// By NOTIFY, pg_notify() or C code. A listener may read it as soon as its transaction is visible.
bool has_notification();

}  // namespace purse::pg
