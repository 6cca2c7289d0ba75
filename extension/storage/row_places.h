// Where this backend last found the wallets that it has written.
//
// An index look-up walks through every version of a row that cannot be pruned: this transaction's own, and
// all since the oldest open snapshot. So calls on one wallet would take quadratic time. From a known version,
// only the later ones are in the way.
#pragma once

#include "server/server.h"

extern "C" {
#include "storage/itemptr.h"
}

namespace purse::pg {

// Keeps a few, and for this transaction all that it has written `again`.
void remember_place(const WalletKey& key, ItemPointerData place, bool again);
// Only a hint: the place may hold another row by now, or be gone.
std::optional<ItemPointerData> recall_place(const WalletKey& key);

}  // namespace purse::pg
