// A wallet may have more due than one pass through the pipeline books. A call then books it in rounds, for as
// long as it may wait.
#pragma once

#include "server/server.h"

namespace purse::pg {

// When a call that has waited so long for its wallets must stop booking.
TimestampTz booking_deadline(Duration waited);

// Books what is due in a wallet that this transaction has locked, until all is booked or the time is up.
void book_backlog(const WalletKey& wallet, TimestampTz deadline);

}  // namespace purse::pg
