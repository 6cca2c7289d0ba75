// Expiring credits: which are spent first, and what comes back.
//
// Picture an order's points in a row, soonest-expiring first and never-expiring last. A capture keeps the
// front of the row and a refund returns its back, so neither needs more than the order's amounts to know
// which points move.
#pragma once

#include "core/wallet.h"

namespace purse::core {

void add_credit(Wallet& wallet, const Portion& portion);

// Takes up to `amount` from the wallet's credits, soonest-expiring first. The balance is the caller's to
// change.
Portions draw(Wallet& wallet, Amount amount);

// Takes `amount` from the named credit, then from points that never expire, then from the soonest-expiring.
// Call it before the balance is lowered.
void draw_for_adjustment(Wallet& wallet, Amount amount, std::optional<Id> credit_id);

// Returns the points from `from` up to `to` of the order's row. Those past their date expire at `now`.
void give_back(Wallet& wallet, const Order& order, Amount from, Amount to, Time now);

// Expires the credits that are due by `now`, each at its own date but none before `earliest`.
void expire_credits(Wallet& wallet, Time earliest, Time now);

}  // namespace purse::core
