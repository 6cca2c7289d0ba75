// What the header of a row says, read from its page.
#pragma once

#include "server/server.h"

extern "C" {
#include "executor/tuptable.h"
}

namespace purse::pg {

TransactionId writer_of(TupleTableSlot* slot);
// Where a row that was just fetched points: to itself, to its update, or to what has since taken that place.
ItemPointerData next_version(TupleTableSlot* slot);
// As of this moment. True if that is not plain to see.
bool is_locked_by_another(TupleTableSlot* slot);

}  // namespace purse::pg
