#include "storage/side_table.h"

extern "C" {
#include "storage/lmgr.h"
#include "utils/datum.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
}

namespace purse::pg {

SideTable* SideTable::open(const Catalog& catalog, const Descriptor& table, LOCKMODE mode) {
  const Oid key_index = catalog.shipped_key(table);
  if (!OidIsValid(key_index)) return nullptr;
  LockRelationOid(table.oid(), mode);
  return is_current(catalog) ? &make<SideTable>(table, key_index) : nullptr;
}

SideTable::SideTable(const Descriptor& table, Oid key_index)
    : descriptor_(table),
      table_(table),
      key_index_(index_open(key_index, AccessShareLock)),
      found_(table_slot_create(table_.relation(), nullptr)) {}

void SideTable::close() {
  ExecDropSingleTupleTableSlot(found_);
  index_close(key_index_, NoLock);
  table_.close();
}

bool SideTable::find(const Value* key) {
  const auto length = static_cast<std::size_t>(IndexRelationGetNumberOfKeyAttributes(key_index_));
  return table_.find(key_index_, {key, length}, SnapshotSelf, found_);
}

Result SideTable::select(const Value* key) {
  if (!find(key)) return {};
  const std::size_t count = descriptor_.columns().count;
  const Result result{1, static_cast<int>(count), allocate_datums(count), static_cast<bool*>(palloc(count))};
  const Row row = table_.row_in(found_);
  for (std::size_t i = 0; i < count; ++i) {
    const FormData_pg_attribute* column = TupleDescAttr(found_->tts_tupleDescriptor, descriptor_.place(i));
    result.nulls[i] = row.nulls[i] || descriptor_.columns().items[i].role == Role::unread;
    if (!result.nulls[i]) result.values[i] = datumCopy(row.values[i], column->attbyval, column->attlen);
  }
  return result;
}

bool SideTable::write(Write how, const Value* row) {
  if (how != Write::add && !find(row)) return false;
  if (how == Write::remove) {
    CheckCmdReplicaIdentity(table_.relation(), CMD_DELETE);
    simple_table_tuple_delete(table_.relation(), &found_->tts_tid, SnapshotAny);
    return true;
  }
  TupleTableSlot* slot = table_.new_row(row);
  if (how == Write::replace) {
    table_.update(found_->tts_tid, slot, UNIQUE_CHECK_YES);
  } else {
    table_.open_indexes();
    simple_table_tuple_insert(table_.relation(), slot);
    for (int i = 0; i < table_.index_count(); ++i) table_.add_to_index(i, slot, UNIQUE_CHECK_YES);
  }
  ExecDropSingleTupleTableSlot(slot);
  return true;
}

}  // namespace purse::pg
