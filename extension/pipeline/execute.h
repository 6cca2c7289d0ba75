// The one way through for every call that can write an entry:
//
//   look up keys → find wallets → lock → catch up → decide → claim keys → write → count
//
// A single call is a batch of one.
#pragma once

#include "server/server.h"

namespace purse::pg {

enum class Batch : std::uint8_t { no, ordinary, all_or_nothing };

// The requests have passed arguments.h. One receipt each.
const Vector<Receipt>& execute(FunctionCallInfo fcinfo, Vector<Request>& requests, Batch batch);

// Raises the error of class 22. The message of an overflow names `amount_argument`.
[[noreturn]] void raise_refusal(Refusal refusal, const char* amount_argument);

enum class Booked : std::uint8_t { all, some, busy };

// The same with no request: books what is due on the wallet, as far as one call may.
Booked book_due(const WalletKey& wallet);

}  // namespace purse::pg
