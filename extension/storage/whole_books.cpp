// The full question is purse.lost_table(). It would make SERIALIZABLE transactions conflict, and on Citus it
// goes to every worker. So it is asked only if a cheap look does not find both wallets and entries.
#include "storage/whole_books.h"

#include "server/sql.h"

extern "C" {
#include "access/table.h"
#include "access/tableam.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
}

namespace purse::pg {
namespace {

uint64 whole_in_generation = 0;

// From the end, since a prune empties the first pages.
bool shows_a_row(const Descriptor& stored) {
  Relation table = table_open(stored.oid(), NoLock);
  bool any = false;
  if (table->rd_tableam == GetHeapamTableAmRoutine()) {
    TupleTableSlot* slot = table_slot_create(table, nullptr);
    TableScanDesc scan = table_beginscan_strat(table, SnapshotSelf, 0, nullptr, true, false);
    any = table_scan_getnextslot(scan, BackwardScanDirection, slot);
    table_endscan(scan);
    ExecDropSingleTupleTableSlot(slot);
  }
  table_close(table, NoLock);
  return any;
}

bool has_history(std::string_view user_id) {
  static Statement look{
      "SELECT 1 FROM purse.wallet w WHERE w.user_id = $1"
      " AND EXISTS (SELECT 1 FROM purse.entry e WHERE e.user_id = $1) LIMIT 1"};
  return !user_id.empty() && run(look, {text_value(user_id)}, Sees::latest).count > 0;
}

void require_no_lost_table() {
  static Statement ask{"SELECT purse.lost_table()"};
  const std::string_view lost = run(ask, {}, Sees::latest).row(0).text(0);
  if (lost.empty()) return;
  ereport(
      ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
      errmsg("%.*s has lost all its rows", static_cast<int>(lost.size()), lost.data()),
      errdetail("The rest of the books shows that it had some, so no answer could be trusted."),
      errhint("A restore may have carried on after an error, as it does if the table had an added column. "
              "Restore again, and add such columns before the rows go in."));
}

}  // namespace

void require_whole_books(const Catalog& catalog, std::string_view user_id) {
  const uint64 generation = catalog.generation;
  if (whole_in_generation == generation) return;
  if (catalog.sharded) {
    if (!has_history(user_id)) require_no_lost_table();
  } else {
    const bool wallets = shows_a_row(WalletTable::table);
    const bool entries = shows_a_row(EntryTable::table);
    if (!wallets && !entries) return;  // nothing to judge by yet
    if (wallets != entries) require_no_lost_table();
  }
  whole_in_generation = generation;
}

}  // namespace purse::pg
