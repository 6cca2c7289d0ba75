// Locks a call's wallets, within purse.lock_wait. The row lock is the guard; all who want it, batches too,
// wait in the wallet's queue.
//
// No deadlock: a call that holds anything waits only for what comes later in key order, each queue before its
// row.
//
// No stall: a call on several wallets works in rounds, and lets go of everything when one fails. A round
// waits for its first wallet, holding nothing, and takes the others only if they are free. The next round
// begins with the one that was not. So a stuck wallet is found, and waited for, at no cost to the others.
//
// No starvation: a call that has come full circle knows that every wallet moves, but they may never all be
// free at once. So it makes a round in key order that waits briefly for each: longer every time, up to a
// tenth of purse.lock_wait.
#pragma once

#include "pipeline/wallet_lock.h"

namespace purse::pg {

void watch_queues();

// Whether another backend is waiting for a wallet that this transaction holds.
bool anyone_waits_for_us();

// The wallets are in key order. A batch gets all that it can. When any other call finds one busy, the state
// of the rest means nothing. Returns whether the outbox has a consumer, which cannot change before the
// transaction ends; false, unread, if the call can move no points.
bool lock_wallets(Store& store, const Vector<LockedWallet*>& wallets, Call call);

}  // namespace purse::pg
