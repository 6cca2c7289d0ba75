// One table, opened for direct access: index look-ups, and writes that keep every constraint and index, a
// DBA's too. The differences between PostgreSQL versions in these calls are all here.
#pragma once

#include "server/value.h"

extern "C" {
#include "access/genam.h"
#include "access/tableam.h"
#include "executor/executor.h"
}

namespace purse::pg {

class Table {
 public:
  // The caller has locked the table.
  explicit Table(Oid oid);
  void close();

  Relation relation() const { return relation_; }

  // Stores in `slot` the visible row whose first columns in the index equal `values`, which are text.
  bool find(Relation index, std::initializer_list<Value> values, Snapshot snapshot,
            TupleTableSlot* slot) const;

  // Readies the table for the calls below. Not in a subtransaction that ends before close().
  void open_indexes();
  int index_count() const { return result_->ri_NumIndices; }
  Relation index(int i) const { return result_->ri_IndexRelationDescs[i]; }

  // A row to write, checked against the table's constraints. It pins nothing, and need not be dropped.
  TupleTableSlot* new_row(const Value* values, std::size_t count, bool meets_checks = false);

  // Adds a stored row to one index. Only UNIQUE_CHECK_PARTIAL can return false: the key may be taken.
  bool add_to_index(int i, TupleTableSlot* row, IndexUniqueCheck check, bool same_key = false);

  // Replaces a locked row whose primary key stays the same. `check_key` is for the new version's index entry.
  void update(ItemPointerData place, TupleTableSlot* row, IndexUniqueCheck check_key);

 private:
  void prepare_to_write();

  Relation relation_;
  EState* executor_ = nullptr;
  ResultRelInfo* result_ = nullptr;
  TupleDesc description_ = nullptr;
};

// The columns of the row in the slot, valid while it stays there.
Row row_in(TupleTableSlot* slot);
TransactionId writer_of(TupleTableSlot* slot);

}  // namespace purse::pg
