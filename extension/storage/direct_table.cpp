#include "storage/direct_table.h"

#include "internals/minor_release.h"
#include "storage/row_shape.h"
#include "storage/time_index.h"

extern "C" {
#include "access/heapam.h"
#include "access/table.h"
#include "catalog/index.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
}

namespace purse::pg {

namespace {

// The column of a predicate that is just "column IS NOT NULL", or 0. Ours are, and so need no executor.
AttrNumber required_column(const List* predicate) {
  if (list_length(predicate) != 1 || !IsA(linitial(predicate), NullTest)) return 0;
  const auto* test = linitial_node(NullTest, predicate);
  if (test->nulltesttype != IS_NOT_NULL || test->argisrow || !IsA(test->arg, Var)) return 0;
  return castNode(Var, test->arg)->varattno;
}

TupleTableSlot* shallow_copy(const TupleTableSlot& row) {
  TupleTableSlot* copy = MakeSingleTupleTableSlot(row.tts_tupleDescriptor, &TTSOpsVirtual);
  std::copy_n(row.tts_values, row.tts_nvalid, copy->tts_values);
  std::copy_n(row.tts_isnull, row.tts_nvalid, copy->tts_isnull);
  return ExecStoreVirtualTuple(copy);
}

}  // namespace

DirectTable::DirectTable(const Descriptor& table)
    : table_(table), relation_(table_open(table.oid(), NoLock)) {}

void DirectTable::close() {
  if (result_ != nullptr) ExecCloseIndices(result_);
  if (executor_ != nullptr) FreeExecutorState(executor_);
  table_close(relation_, NoLock);
}

void DirectTable::prune_page(ItemPointerData place) const {
  const Buffer page = ReadBuffer(relation_, ItemPointerGetBlockNumber(&place));
  heap_page_prune_opt(relation_, page);
  ReleaseBuffer(page);
}

ResultRelInfo* DirectTable::result() {
  if (result_ != nullptr) return result_;
  result_ = allocate_result_rel_info();
  InitResultRelInfo(result_, relation_, 0, nullptr, 0);
  return result_;
}

EState* DirectTable::executor() {
  if (executor_ == nullptr) executor_ = CreateExecutorState();
  return executor_;
}

void DirectTable::open_indexes() {
  if (result()->ri_IndexRelationDescs == nullptr) ExecOpenIndices(result_, false);
}

TupleTableSlot* DirectTable::new_row(const Value* values) {
  const RowShape& shape = shape_of(table_, relation_);
  TupleTableSlot* row = MakeSingleTupleTableSlot(shape.description, &TTSOpsVirtual);
  std::fill_n(row->tts_isnull, shape.description->natts, true);  // any further columns are dropped ones
  for (std::size_t i = 0; i < table_.columns().count; ++i) {
    row->tts_values[table_.place(i)] = values[i].datum;
    row->tts_isnull[table_.place(i)] = values[i].null;
  }
  ExecStoreVirtualTuple(row);
  row->tts_tableOid = RelationGetRelid(relation_);
  if (!shape.surely_fits(row)) ExecConstraints(result(), row, executor());
  return row;
}

bool DirectTable::add_to_index(int i, TupleTableSlot* row, IndexUniqueCheck check, bool same_key) {
  IndexInfo* info = result_->ri_IndexRelationInfo[i];
  if (!info->ii_ReadyForInserts) return true;
  const AttrNumber required = required_column(info->ii_Predicate);
  if (required > 0 && slot_attisnull(row, required)) return true;
  if ((info->ii_Predicate != NIL && required <= 0) || info->ii_Expressions != NIL) {
    ExprContext* context = GetPerTupleExprContext(executor());
    ResetExprContext(context);
    context->ecxt_scantuple = row;
    if (info->ii_PredicateState == nullptr)
      info->ii_PredicateState = ExecPrepareQual(info->ii_Predicate, executor_);
    if (!ExecQual(info->ii_PredicateState, context)) return true;
  }
  std::array<Datum, INDEX_MAX_KEYS> values;
  std::array<bool, INDEX_MAX_KEYS> nulls;
  FormIndexDatum(info, row, executor_, values.data(), nulls.data());
  if (!info->ii_Unique) check = UNIQUE_CHECK_NO;
  const bool unique =
      index_insert(index(i), values.data(), nulls.data(), &row->tts_tid, relation_, check, same_key, info);
  turn_time_range(relation_, index(i), row->tts_tid);
  return unique || check != UNIQUE_CHECK_PARTIAL;
}

// The table copies each row twice and frees neither copy, so it gets a few at a time, in slots and memory
// that go afterwards.
void DirectTable::insert_many(TupleTableSlot** rows, std::size_t count) {
  constexpr std::size_t kAtOnce = 100;
  std::array<TupleTableSlot*, kAtOnce> copies{};
  MemoryContext scratch =
      AllocSetContextCreateInternal(CurrentMemoryContext, "pg_purse rows", ALLOCSET_DEFAULT_SIZES);
  MemoryContext caller = MemoryContextSwitchTo(scratch);
  for (std::size_t done = 0; done < count; done += kAtOnce) {
    const std::size_t now = std::min(kAtOnce, count - done);
    for (std::size_t i = 0; i < now; ++i) copies[i] = shallow_copy(*rows[done + i]);
    table_multi_insert(relation_, copies.data(), static_cast<int>(now), GetCurrentCommandId(true), 0,
                       nullptr);
    for (std::size_t i = 0; i < now; ++i) rows[done + i]->tts_tid = copies[i]->tts_tid;
    MemoryContextReset(scratch);
  }
  MemoryContextSwitchTo(caller);
  MemoryContextDelete(scratch);
}

bool DirectTable::insert_if_free(TupleTableSlot* row, bool (*chosen)(Relation index)) {
  const TransactionId xid = GetCurrentTransactionId();
  const uint32 token = SpeculativeInsertionLockAcquire(xid);
  table_tuple_insert_speculative(relation_, row, GetCurrentCommandId(true), 0, nullptr, token);
  bool free = true;
  for (int i = 0; free && i < index_count(); ++i) {
    if (chosen(index(i))) free = add_to_index(i, row, UNIQUE_CHECK_PARTIAL);
  }
  table_tuple_complete_speculative(relation_, row, token, free);
  SpeculativeInsertionLockRelease(xid);
  return free;
}

void DirectTable::update(ItemPointerData place, TupleTableSlot* row, IndexUniqueCheck check_key) {
  CheckCmdReplicaIdentity(relation_, CMD_UPDATE);
#if PG_VERSION_NUM >= 160000
  TU_UpdateIndexes stale = TU_None;
  simple_table_tuple_update(relation_, &place, row, SnapshotAny, &stale);
  if (stale == TU_None) return;
  const auto is_stale = [&](int i) {
    return stale == TU_All || result_->ri_IndexRelationInfo[i]->ii_Summarizing;
  };
#else
  bool stale = false;
  simple_table_tuple_update(relation_, &place, row, SnapshotAny, &stale);
  if (!stale) return;
  const auto is_stale = [](int /*index*/) { return true; };
#endif
  open_indexes();
  for (int i = 0; i < index_count(); ++i) {
    if (is_stale(i)) add_to_index(i, row, check_key, index(i)->rd_index->indisunique);
  }
}

Row DirectTable::row_in(TupleTableSlot* slot) {
  slot_getallattrs(slot);
  for (std::size_t i = 0; i < table_.columns().count; ++i) {
    nulls_[i] = slot->tts_isnull[table_.place(i)];
    if (!nulls_[i]) values_[i] = slot->tts_values[table_.place(i)];
  }
  return {values_.data(), nulls_.data()};
}

}  // namespace purse::pg
