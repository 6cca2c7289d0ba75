// What time does to a wallet: points expire, pending points and periods start, and holds lapse. The verbs
// book it, and the views ask for it through purse.advance.
#pragma once

#include "core/wallet.h"

namespace purse::core {

// Applies what is due by `now`, in the order in which it happened. The entries stay unbooked. Stops and
// returns false if more is due once there are about `most` of them.
bool catch_up(Wallet& wallet, Time now, std::size_t most);

// Ends a hold with nothing captured, as `voided` or `expired`. `entry` says so.
void release_hold(Wallet& wallet, Order& order, OrderState state, Entry& entry);

}  // namespace purse::core
