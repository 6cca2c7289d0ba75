// One table, opened for direct access: writes that keep every index, a DBA's too. The differences between
// PostgreSQL versions in these calls are all here.
#pragma once

#include "storage/descriptor.h"

extern "C" {
#include "access/genam.h"
#include "access/tableam.h"
#include "executor/executor.h"
}

namespace purse::pg {

class DirectTable {
 public:
  // The caller has locked the table.
  explicit DirectTable(const Descriptor& table);
  void close();

  Relation relation() const { return relation_; }

  // Clears dead versions off that page, as an index look-up does, so that the next one fits there.
  void prune_page(ItemPointerData place) const;

  // Readies the table for the calls below. Not in a subtransaction that ends before close().
  void open_indexes();
  int index_count() const { return result_->ri_NumIndices; }
  Relation index(int i) const { return result_->ri_IndexRelationDescs[i]; }

  // The row in the slot, in the descriptor's order. Valid until the slot changes or this is called again.
  Row row_in(TupleTableSlot* slot);

  // A row to write, from values in the descriptor's order. It pins nothing, and need not be dropped. Raises
  // if it breaks a constraint of its own.
  TupleTableSlot* new_row(const Value* values);

  // Adds a stored row to one index. Only UNIQUE_CHECK_PARTIAL can return false: the key may be taken.
  bool add_to_index(int i, TupleTableSlot* row, IndexUniqueCheck check, bool same_key = false);

  // Stores rows from new_row and notes their places, but adds them to no index.
  void insert_many(TupleTableSlot** rows, std::size_t count);

  // Stores the row and adds it to the chosen indexes, as INSERT ... ON CONFLICT DO NOTHING does, but gives up
  // at any sign of a rival. So it never waits, and needs no subtransaction.
  bool insert_if_free(TupleTableSlot* row, bool (*chosen)(Relation index));

  // Replaces a locked row whose only unique key stays the same. `check_key` is for the new version's index
  // entry.
  void update(ItemPointerData place, TupleTableSlot* row, IndexUniqueCheck check_key);

 private:
  ResultRelInfo* result();
  EState* executor();

  const Descriptor& table_;
  Relation relation_;
  EState* executor_ = nullptr;
  ResultRelInfo* result_ = nullptr;
  std::array<Datum, kMostParameters> values_;
  std::array<bool, kMostParameters> nulls_;
};

}  // namespace purse::pg
