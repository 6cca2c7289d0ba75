// Two marks that most databases never get: the row of purse.sandbox, and that of purse.pruning. A backend
// remembers them, so that a database without them pays nothing for its clock or for pruned keys.
//
// sql/extension/marks.sql has the triggers that tell every backend of a new mark.
#pragma once

#include "storage/catalog.h"

namespace purse::pg {

struct Marks {
  bool sandbox = false;
  bool pruned = false;
};

void watch_marks();

// As of this moment, whatever the transaction's snapshot.
Marks current_marks(const Catalog& catalog);

}  // namespace purse::pg
