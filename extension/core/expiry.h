// What time does to a wallet. The view purse.unspent_credit states the same rule for readers.
#pragma once

#include "core/wallet.h"

namespace purse::core {

// Applies the expiries of holds and credits up to `now`, in the order they happened. Their entries stay
// unbooked.
void expire_due(Wallet& wallet, Time now);

// Ends a hold with nothing captured, as `voided` or `expired`.
void release_hold(Wallet& wallet, Order& order, OrderState state, Time now);

}  // namespace purse::core
