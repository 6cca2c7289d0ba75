// Finds the extension's tables, and tells how they can be reached. A backend looks once, and again after any
// change to one of them.
#pragma once

#include "storage/tables.h"

extern "C" {
#include "storage/lockdefs.h"
}

namespace purse::pg {

struct Catalog {
  Oid entry_id = InvalidOid;
  // The unique indexes of purse.wallet on its key, and of purse.entry on idem_key.
  Oid wallet_key = InvalidOid;
  Oid entry_key = InvalidOid;
  // For each of kTables, its primary key if the table has just our columns and that key, and no constraint
  // that is checked later.
  std::array<Oid, kTables.size()> shipped_keys{};
  // Distributed by Citus.
  bool sharded = false;
  // INSERT ... ON CONFLICT refuses a table that has a rule, or a deferrable constraint on its target.
  bool allows_on_conflict = true;
  // A DBA's check or index on one of the tables could depend on search_path.
  bool may_resolve_names = false;
  // On any of the tables.
  bool has_foreign_column = false;
  // Why only SQL will do; empty if the tables are as shipped, but for plain indexes.
  std::array<char, 160> needs_sql{};
  // Rises whenever a table may have changed, and with it the place of its rows.
  uint64 generation = 0;

  Oid shipped_key(const Descriptor& table) const { return shipped_keys.at(place_of(table)); }
  bool allows_direct_access() const { return needs_sql[0] == '\0'; }
};

// A table, index or sequence in the schema purse. Raises if there is none.
Oid find_relation(const char* name);

void watch_tables();

// Raises 55000 unless the database has the library's version of the extension. lock_tables does so too.
void require_same_version();

// False if a table may have changed since. Lock the table in question first.
bool is_current(const Catalog& seen);

// Locks purse.wallet in `mode` until the transaction ends, and binds the descriptors of tables.h. To write,
// also locks purse.entry.
const Catalog& lock_tables(LOCKMODE mode);

}  // namespace purse::pg
