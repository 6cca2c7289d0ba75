#include "leases/lease_rows.h"

#include "server/sql.h"
#include "storage/catalog.h"

extern "C" {
#include "access/genam.h"
#include "access/heapam.h"
#include "access/table.h"
#include "commands/sequence.h"
#include "executor/executor.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
}

namespace purse::pg {
namespace {

// As in sql/schema/50_leases.sql.
enum Column : AttrNumber { kToken = 1, kAcquiredAt, kExpiresAt, kNameCount, kName };

Datum column_of(HeapTuple tuple, Column column, Relation table) {
  bool null = false;
  const Datum value = heap_getattr(tuple, column, RelationGetDescr(table), &null);
  if (null) elog(ERROR, "column %d of purse.lease is null", column);
  return value;
}

void find_rows(const char* index, Column column, Oid equals, Datum value, LeaseRows& rows) {
  Relation table = table_open(find_relation("lease"), AccessShareLock);
  ScanKeyData key;
  ScanKeyInit(&key, column, BTEqualStrategyNumber, equals, value);
  SysScanDesc scan = systable_beginscan(table, find_relation(index), true, SnapshotSelf, 1, &key);
  while (HeapTuple found = systable_getnext(scan)) {
    HeapTuple tuple = heap_copytuple(found);
    rows.push_back({tuple->t_self, DatumGetInt64(column_of(tuple, kToken, table)),
                    DatumGetTimestampTz(column_of(tuple, kAcquiredAt, table)),
                    DatumGetTimestampTz(column_of(tuple, kExpiresAt, table)),
                    static_cast<std::size_t>(DatumGetInt32(column_of(tuple, kNameCount, table))),
                    text_view(column_of(tuple, kName, table))});
  }
  systable_endscan(scan);
  table_close(table, NoLock);  // the lock keeps VACUUM FULL from moving the rows
}

void require_one_row(const Result& result) {
  if (result.count == 1) return;
  ereport(ERROR, errcode(ERRCODE_TRIGGERED_ACTION_EXCEPTION),
          errmsg("a trigger or rule on purse.lease has kept a lease from being written"));
}

}  // namespace

const LeaseRows& read_lease_rows(const LeaseNames& names) {
  auto& rows = make<LeaseRows>(lend_memory());
  for (const std::string_view name : names) {
    find_rows("lease_pkey", kName, F_TEXTEQ, text_value(name).datum, rows);
  }
  return rows;
}

const LeaseRows& read_lease_rows(std::int64_t token) {
  auto& rows = make<LeaseRows>(lend_memory());
  find_rows("lease_by_token", kToken, F_INT8EQ, Int64GetDatum(token), rows);
  return rows;
}

// DELETE also reads the row, which SERIALIZABLE would count as a conflict with the last holder. So it is used
// only for a table that has something which needs it, such as pg_repack's trigger.
void delete_lease_rows(const LeaseRows& rows) {
  static Statement remove{"DELETE FROM purse.lease WHERE name = $1"};
  if (rows.empty()) return;
  Relation table = table_open(find_relation("lease"), RowExclusiveLock);
  if (table->trigdesc == nullptr && table->rd_rules == nullptr) {
    CheckCmdReplicaIdentity(table, CMD_DELETE);
    for (LeaseRow row : rows) simple_heap_delete(table, &row.place);
  } else {
    for (const LeaseRow& row : rows) require_one_row(run(remove, {text_value(row.name)}, Sees::latest));
  }
  table_close(table, NoLock);
  CommandCounterIncrement();
}

void insert_lease(const LeaseNames& names, std::int64_t token, Time acquired_at, Time expires_at) {
  static Statement insert{
      "INSERT INTO purse.lease (token, acquired_at, expires_at, name_count, name)"
      " VALUES ($1, $2, $3, $4, $5)"};
  for (const std::string_view name : names) {
    require_one_row(run(insert, {int_value(token), time_value(acquired_at), time_value(expires_at),
                                 int_value(names.size()), text_value(name)}));
  }
}

std::int64_t next_lease_token() { return nextval_internal(find_relation("lease_token"), false); }

}  // namespace purse::pg
