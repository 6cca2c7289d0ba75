// Where wallets' rows were last found. Each is only a hint: the place may hold another row by now, or be
// gone.
#pragma once

#include "server/server.h"

extern "C" {
#include "storage/itemptr.h"
}

namespace purse::pg {

// The version that this backend last replaced. An index look-up walks through every version of a row that
// cannot be pruned: this transaction's own, and all since the oldest open snapshot. So calls on one wallet
// would take quadratic time. From a known version, only the later ones are in the way.
//
// Keeps a few, and for this transaction all that it has written `again`.
void remember_place(const WalletKey& key, ItemPointerData place, bool again);
std::optional<ItemPointerData> recall_place(const WalletKey& key);

// Where the index points, which spares its descent. All backends share these, if the library is preloaded.
void request_roots_memory();
void attach_roots_memory();
void remember_root(const WalletKey& key, ItemPointerData root);
std::optional<ItemPointerData> recall_root(const WalletKey& key);

}  // namespace purse::pg
