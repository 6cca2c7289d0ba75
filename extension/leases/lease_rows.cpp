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

// Locks the table before it looks the columns up. The lock also keeps VACUUM FULL from moving the rows.
Relation open_leases(LOCKMODE mode) {
  Relation table = table_open(find_relation(LeaseTable::table.name()), mode);
  LeaseTable::table.bind();
  return table;
}

AttrNumber number_of(std::size_t column) {
  return static_cast<AttrNumber>(LeaseTable::table.place(column) + 1);
}

LeaseRow row_from(HeapTuple tuple, Relation table) {
  const auto value = [&](std::size_t column) {
    bool null = false;
    // heap_getattr would call a function that earlier minor releases lack.
    const Datum datum = SPI_getbinval(tuple, RelationGetDescr(table), number_of(column), &null);
    if (null) elog(ERROR, "purse.lease.%s is null", LeaseTable::kColumns.at(column).name);
    return datum;
  };
  return {tuple->t_self,
          DatumGetInt64(value(LeaseTable::token)),
          DatumGetTimestampTz(value(LeaseTable::acquired_at)),
          DatumGetTimestampTz(value(LeaseTable::expires_at)),
          static_cast<std::size_t>(DatumGetInt32(value(LeaseTable::name_count))),
          text_view(value(LeaseTable::name))};
}

void find_rows(const char* index, std::size_t column, Oid equals, Datum value, LeaseRows& rows) {
  Relation table = open_leases(AccessShareLock);
  ScanKeyData key;
  ScanKeyInit(&key, number_of(column), BTEqualStrategyNumber, equals, value);
  SysScanDesc scan = systable_beginscan(table, find_relation(index), true, SnapshotSelf, 1, &key);
  while (HeapTuple found = systable_getnext(scan)) rows.push_back(row_from(heap_copytuple(found), table));
  systable_endscan(scan);
  table_close(table, NoLock);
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
    find_rows("lease_pkey", LeaseTable::name, F_TEXTEQ, text_value(name).datum, rows);
  }
  return rows;
}

const LeaseRows& read_lease_rows(std::int64_t token) {
  auto& rows = make<LeaseRows>(lend_memory());
  find_rows("lease_by_token", LeaseTable::token, F_INT8EQ, Int64GetDatum(token), rows);
  return rows;
}

// DELETE also reads the row, which SERIALIZABLE would count as a conflict with the last holder. So it is used
// only for a table that has something which needs it, such as pg_repack's trigger.
void delete_lease_rows(const LeaseRows& rows) {
  static TableStatement remove{LeaseTable::table, "DELETE FROM {table} WHERE {key}"};
  if (rows.empty()) return;
  Relation table = open_leases(RowExclusiveLock);
  if (table->trigdesc == nullptr && table->rd_rules == nullptr) {
    CheckCmdReplicaIdentity(table, CMD_DELETE);
    for (LeaseRow row : rows) simple_heap_delete(table, &row.place);
  } else {
    for (const LeaseRow& row : rows)
      require_one_row(run(remove.statement(), {text_value(row.name)}, Sees::latest));
  }
  table_close(table, NoLock);
  CommandCounterIncrement();
}

void insert_lease(const LeaseNames& names, std::int64_t token, Time acquired_at, Time expires_at) {
  static TableStatement insert{LeaseTable::table, "INSERT INTO {table} ({names}) VALUES ({values})"};
  table_close(open_leases(RowExclusiveLock), NoLock);
  LeaseTable::Values row;
  row[LeaseTable::token] = int_value(token);
  row[LeaseTable::acquired_at] = time_value(acquired_at);
  row[LeaseTable::expires_at] = time_value(expires_at);
  row[LeaseTable::name_count] = int_value(names.size());
  for (const std::string_view name : names) {
    row[LeaseTable::name] = text_value(name);
    require_one_row(run(insert.statement(), row));
  }
}

std::int64_t next_lease_token() { return nextval_internal(find_relation("lease_token"), false); }

}  // namespace purse::pg
