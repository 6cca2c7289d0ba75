#include "storage/side_table.h"

#include "storage/index_probe.h"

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

std::size_t SideTable::key_length() const { return IndexRelationGetNumberOfKeyAttributes(key_index_); }

bool SideTable::find(const Value* key) {
  IndexProbe probe(table_.relation(), key_index_, SnapshotSelf, key_length());
  const bool found = probe.find({key, key_length()}, found_);
  probe.close();
  return found;
}

Result SideTable::select(Span<Value> key) {
  const std::size_t columns = descriptor_.columns().count;
  auto& cells = make<Vector<Value>>(lend_memory());
  key.count = std::min(key.count, key_length());
  const bool may_find_several = key.count < key_length();
  IndexProbe probe(table_.relation(), key_index_, SnapshotSelf, key.count);
  for (bool more = probe.find(key, found_); more; more = may_find_several && probe.find_next(found_)) {
    const Row row = table_.row_in(found_);
    cells.resize(cells.size() + columns);
    for (std::size_t i = 0; i < columns; ++i) {
      if (row.nulls[i] || descriptor_.columns().items[i].role == Role::unread) continue;
      const FormData_pg_attribute* column = TupleDescAttr(found_->tts_tupleDescriptor, descriptor_.place(i));
      cells[cells.size() - columns + i] = {column->atttypid,
                                           datumCopy(row.values[i], column->attbyval, column->attlen), false};
    }
  }
  probe.close();
  const Result result{cells.size() / columns, static_cast<int>(columns), allocate_datums(cells.size()),
                      static_cast<bool*>(palloc(cells.size()))};
  split(cells.data(), cells.size(), result.values, result.nulls);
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
