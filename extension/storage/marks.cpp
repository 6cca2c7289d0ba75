#include "storage/marks.h"

extern "C" {
#include "utils/inval.h"
}

namespace purse::pg {
namespace {

Marks marks;
uint64 changes = 1;
uint64 changes_seen = 0;

// The news comes as a change to purse.wallet, which an update or a new install of the extension changes too.
void on_table_change(Datum /*unused*/, Oid changed) {
  if (changed == InvalidOid || changed == WalletTable::table.oid()) ++changes;
}

Marks read_marks() {
  static Statement read{"SELECT EXISTS (SELECT FROM purse.sandbox), EXISTS (SELECT FROM purse.pruning)"};
  const Row row = run(read, {}, Sees::latest).row(0);
  return {row.boolean(0), row.boolean(1)};
}

}  // namespace

void watch_marks() { CacheRegisterRelcacheCallback(on_table_change, 0); }

Marks current_marks(const Catalog& catalog) {
  AcceptInvalidationMessages();  // a transaction that has its locks hears of no change unless it asks
  if (changes_seen == changes) return marks;
  const uint64 as_of = changes;
  marks = read_marks();
  // Citus may have answered from another connection, whose snapshot is older than the mark.
  if (!catalog.sharded || !IsolationUsesXactSnapshot()) changes_seen = as_of;
  return marks;
}

PURSE_FUNCTION(announce_mark) {
  CacheInvalidateRelcacheByRelid(find_relation("wallet"));
  return PointerGetDatum(nullptr);
}

}  // namespace purse::pg
