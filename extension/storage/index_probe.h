// Looks rows up in a B-tree by their first columns. Many look-ups through one probe set up only one scan.
#pragma once

#include "server/value.h"

extern "C" {
#include "access/genam.h"
#include "executor/tuptable.h"
}

namespace purse::pg {

class IndexProbe {
 public:
  IndexProbe(Relation table, Relation index, Snapshot snapshot, std::size_t columns);
  void close() { index_endscan(scan_); }

  // Stores in `slot` the first visible row with these values: text, or 64 bits.
  bool find(Span<Value> values, TupleTableSlot* slot);
  bool find_next(TupleTableSlot* slot) { return index_getnext_slot(scan_, ForwardScanDirection, slot); }
  // Where the index points for the row that find() found. That stays while the row is updated within its
  // page.
  ItemPointerData root() const { return root_; }

 private:
  IndexScanDesc scan_;
  ItemPointerData root_{};
};

// Stores in `slot` the visible row, if any, that an index would find by pointing there. The page must exist.
bool find_at_root(Relation table, ItemPointerData root, Snapshot snapshot, TupleTableSlot* slot);

}  // namespace purse::pg
