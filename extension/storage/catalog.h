// Finds the extension's tables, and tells how they can be reached.
#pragma once

#include "server/server.h"

extern "C" {
#include "storage/lockdefs.h"
}

namespace purse::pg {

struct Tables {
  Oid wallet = InvalidOid;
  Oid entry = InvalidOid;
  Oid consumer = InvalidOid;
  Oid entry_id = InvalidOid;
  // Distributed by Citus.
  bool sharded = false;
  // No table has anything that only SQL would honour: a user's trigger, rule, column, child or deferred
  // constraint.
  bool plain = false;
  // purse.wallet and purse.entry have no CHECK, index expression or index predicate but those that we ship.
  bool only_our_expressions = false;
  // Rises whenever a table may have changed, and with it the place of its rows.
  uint64 generation = 0;
};

// A table, index or sequence in the schema purse. Raises if there is none.
Oid find_relation(const char* name);

void watch_tables();

// Locks purse.wallet in `mode` until the transaction ends. To write, also locks purse.entry and
// purse.consumer.
Tables lock_tables(LOCKMODE mode);

}  // namespace purse::pg
