#include "storage/index_probe.h"

extern "C" {
#include "access/relscan.h"
#include "access/tableam.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
}

namespace purse::pg {
namespace {

IndexScanDesc begin_scan(Relation table, Relation index, Snapshot snapshot, int columns) {
#if PG_VERSION_NUM >= 180000
  return index_beginscan(table, index, snapshot, nullptr, columns, 0);
#else
  return index_beginscan(table, index, snapshot, columns, 0);
#endif
}

}  // namespace

IndexProbe::IndexProbe(Relation table, Relation index, Snapshot snapshot, std::size_t columns)
    : scan_(begin_scan(table, index, snapshot, static_cast<int>(columns))) {}

bool IndexProbe::find(Span<Value> values, TupleTableSlot* slot) {
  std::array<ScanKeyData, 5> keys;
  int count = 0;
  for (const Value& value : values) {
    ScanKeyInit(&keys.at(count), static_cast<AttrNumber>(count + 1), BTEqualStrategyNumber,
                value.type == TEXTOID ? F_TEXTEQ : F_INT8EQ, value.datum);
    keys.at(count).sk_collation = scan_->indexRelation->rd_indcollation[count];
    ++count;
  }
  index_rescan(scan_, keys.data(), count, nullptr, 0);
  while (const ItemPointerData* root = index_getnext_tid(scan_, ForwardScanDirection)) {
    root_ = *root;
    if (index_fetch_heap(scan_, slot)) return true;
  }
  return false;
}

bool find_at_root(Relation table, ItemPointerData root, Snapshot snapshot, TupleTableSlot* slot) {
  IndexFetchTableData* fetch = table_index_fetch_begin(table);
  bool has_more = false;
  const bool found = table_index_fetch_tuple(fetch, &root, snapshot, slot, &has_more, nullptr);
  table_index_fetch_end(fetch);
  return found;
}

}  // namespace purse::pg
