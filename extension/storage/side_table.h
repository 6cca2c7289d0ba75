// Direct access, by primary key, to a table beside purse.wallet and purse.entry. The caller has locked the
// wallet that the rows belong to, so nobody else is changing them.
#pragma once

#include "storage/catalog.h"
#include "storage/direct_table.h"

namespace purse::pg {

class SideTable {
 public:
  // Null if the table is not as shipped, so that only SQL will do.
  static SideTable* open(const Catalog& catalog, const Descriptor& table, LOCKMODE mode);
  SideTable(const Descriptor& table, Oid key_index);
  void close();

  // Each takes a row in the descriptor's order, which begins with the key. Just the start of the key may find
  // several rows.
  Result select(Span<Value> key);
  // False if the row to be replaced or removed is not there.
  bool write(Write how, const Value* row);

 private:
  std::size_t key_length() const;
  bool find(const Value* key);

  const Descriptor& descriptor_;
  DirectTable table_;
  Relation key_index_;
  TupleTableSlot* found_;
};

}  // namespace purse::pg
