// Where points go when they come back, and how they repay debt. The verbs and time share these rules.
#pragma once

#include "core/wallet.h"

namespace purse::core {

// These two end in further entries for what is revoked or expires on arrival. So call them last: `entry` may
// have moved, if it was unbooked.
//
// Returns `amount` of a paid order, from its back: its debt first. `entry` has raised the balance.
void refund_points(Wallet& wallet, const Order& order, Amount amount, Entry& entry);
// Frees points that the hold no longer has.
void release_points(Wallet& wallet, const Order& hold, const Shares& released, Entry& entry);

// Expires the free points whose date is that time or earlier.
void expire_by(Wallet& wallet, Time time);
void expire(Wallet& wallet, const Free& due, Time at);

// Free points cover debt, in spending order. Adds the grants' share to `repaid`.
void repay(Wallet& wallet, Shares& repaid);

// Takes `amount` from free plain points, and then from grants in spending order. Call it before the balance
// is lowered, with the plain points that the wallet had before any grant was taken.
Shares draw_plain_first(Wallet& wallet, Amount amount, Total plain_points);

}  // namespace purse::core
