#include "pipeline/open_store.h"

#include "citus/sharded_store.h"
#include "internals/durability.h"
#include "storage/direct_store.h"
#include "storage/sql_store.h"
#include "storage/whole_books.h"

namespace purse::pg {

Store& open_store(Access access, std::string_view user_id) {
  const Catalog& catalog = lock_tables(access == Access::write ? RowExclusiveLock : AccessShareLock);
  if (access == Access::write) require_whole_books(catalog, user_id);
  // The default of a DBA's column may write, or depend on who calls.
  if (!catalog.allows_direct_access() || catalog.has_foreign_column) note_foreign_writes();
  if (catalog.allows_direct_access()) return open_direct_store(catalog);
  if (!catalog.sharded) return make<SqlStore>(catalog);
  forbid_late_flush(Obstacle::sharded);
  return open_sharded_store(catalog);
}

}  // namespace purse::pg
