// Takes a single call through a group, if its wallet is contended. group/seats.h has the protocol.
#pragma once

#include "pipeline/wallet_lock.h"

namespace purse::pg {

// Decides and writes the requests of a group, with one receipt each. It may call undo().
using PlaceAll = const Vector<Receipt>& (*)(Vector<Request>& requests);

// Returns the receipt if the request was placed in a group. Otherwise the call goes on by itself; `wallet`
// then says how long it has waited, and whether it is at the head of the queue.
std::optional<Receipt> place_in_group(FunctionCallInfo fcinfo, const Request& request, LockedWallet& wallet,
                                      PlaceAll place_all);

}  // namespace purse::pg
