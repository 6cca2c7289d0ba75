// What a prune may take, and must. The model forgets nothing, and the audit cannot know when a prune reached
// a row. So a call may find a thing gone only if it was old enough by then, and is still gone at the end.
#pragma once

#include "audit/replay.h"

namespace workload {

// Whether a prune that had begun by that time covers this date.
bool may_be_pruned(const Audit& audit, Time dated, Time by = never);

// The kept entries, with the pruned ones put back from the export.
Journals whole_journals(Audit& audit, Journals kept);

// Whether the grant at this place is old, and no longer in use.
bool grant_may_be_pruned(const Audit& audit, const model::Wallet& wallet, const WalletViews& shown,
                         std::size_t place);

// Whether a prune explains the call's unknown_order or unknown_credit. So does an allowance that had granted
// nothing yet.
bool names_something_gone(Audit& audit, const Replay& wallet, const Call& call, Time sent);

// For the summary: a duplicate_order shows that the ref of an order outlives it.
void count_old_duplicate(Audit& audit, const Replay& wallet, const Call& call);

// The last prune, which had the database to itself, left no old order but those whose debt is not covered,
// and kept the balance at its cut.
void check_last_prune(Audit& audit, const Replay& wallet);

}  // namespace workload
