// What it takes to make and check a table's rows, kept from call to call. The server would parse and plan
// each CHECK anew, while others wait for the wallet.
#pragma once

#include "storage/descriptor.h"

extern "C" {
#include "executor/executor.h"
}

namespace purse::pg {

struct RowShape {
  // True if the row has every NOT NULL value and meets every CHECK. Otherwise ask the server.
  bool surely_fits(TupleTableSlot* row) const;

  MemoryContext memory = nullptr;
  TupleDesc description = nullptr;  // a copy, which a slot need not pin
  ExprState* checks = nullptr;
  bool knows_checks = true;  // false if one of them is too involved to be kept
};

// Of one of kTables, which the caller has locked. It lasts at least as long as the transaction.
const RowShape& shape_of(const Descriptor& table, Relation relation);
// The tables may have changed.
void forget_shapes();

}  // namespace purse::pg
