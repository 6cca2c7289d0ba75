// Which points move when an order is undone or a wallet is corrected. None of these changes the balance.
//
// Picture an order's points in a row, in the order of their drawing. A capture keeps the front of the row and
// a refund returns its back, so neither needs more than the order's amounts to know which points move.
#pragma once

#include "core/wallet.h"

namespace purse::core {

// The grants' share of the points from `from` up to `to` of the order's row.
Shares slice(const Order& order, Amount from, Amount to);

struct Returned {
  Shares to_grants;
  Shares as_plain;  // they undo a claw-back
};

// Returns those points. The caller then expires the ones that are past their date.
Returned give_back(Wallet& wallet, const Order& order, Amount from, Amount to);

// Takes `amount` from the named points, then from free plain points, then from grants in spending order. Call
// it before the balance is lowered.
Shares draw_plain_first(Wallet& wallet, Amount amount, const Vector<Free>* named = nullptr);

// Numbers a new grant and keeps it. Its points are the caller's to add.
Grant& new_grant(Wallet& wallet, Grant terms);

void append(Shares& shares, const Shares& more);

}  // namespace purse::core
