// Where this transaction last put each wallet that it has written more than once.
//
// A transaction's own dead row versions cannot be pruned, and an index look-up walks through all of them.
// Without this shortcut, many calls on one wallet in one transaction take quadratic time.
#pragma once

#include "server/server.h"

extern "C" {
#include "storage/itemptr.h"
}

namespace purse::pg {

// The newest version, then the one before it, which a rollback to a savepoint revives. Only hints: check the
// row.
using Places = std::array<ItemPointerData, 2>;

// `generation` is that of catalog.h.
void remember_version(const WalletKey& key, uint64 generation, const Places& places);
const Places* recall_version(const WalletKey& key, uint64 generation);

}  // namespace purse::pg
