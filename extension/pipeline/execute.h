// The one way through for every call that can write an entry:
//
//   look up keys → find wallets → lock → load → expire → decide → claim keys → write → count
//
// A single call is a batch of one.
#pragma once

#include "server/server.h"

namespace purse::pg {

enum class Batch : std::uint8_t { no, ordinary, all_or_nothing };

// The requests have passed arguments.h. One receipt each.
const Vector<Receipt>& execute(Vector<Request>& requests, Batch batch);

// The same with no request: books what is due on one wallet. False if it is busy.
bool book_expiries(const WalletKey& key);

}  // namespace purse::pg
