// A table's rows as values of its row type. It asks only the catalog, so it takes no lock on the table, and
// works in a parallel worker.
#pragma once

#include "storage/descriptor.h"

namespace purse::pg {

class RowType {
 public:
  // Raises 55000 if the table lacks one of the descriptor's columns.
  explicit RowType(const Descriptor& table);

  // In the descriptor's order, and valid until the next call.
  Row read(Datum row);
  Datum form(const Value* values) const;
  Datum array(Vector<Datum>& rows) const;

 private:
  std::size_t count_;
  TupleDesc description_;
  Datum* columns_;  // in the table's order
  bool* null_columns_;
  std::array<int, kMostParameters> places_{};
  std::array<Datum, kMostParameters> values_{};
  std::array<bool, kMostParameters> nulls_{};
};

}  // namespace purse::pg
