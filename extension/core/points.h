// Which points move when an order is undone or a wallet is corrected. None of these changes the balance.
//
// Picture an order's points in a row, in the order of their drawing. A capture keeps the front of the row and
// a refund returns its back, so neither needs more than the order's amounts to know which points move.
#pragma once

#include "core/wallet.h"

namespace purse::core {

// The grants' share of the points from `from` up to `to` of the order's row.
Portions slice(const Order& order, Amount from, Amount to);

struct Returned {
  Portions to_grants;
  Portions as_plain;  // they undo a claw-back
};

// Returns those points. The caller then expires the ones that are past their date.
Returned give_back(Wallet& wallet, const Order& order, Amount from, Amount to);

// Takes `amount` from the named credit, then from free plain points, then from grants in spending order. Call
// it before the balance is lowered.
Portions draw_plain_first(Wallet& wallet, Amount amount, std::optional<Id> credit_id = std::nullopt);

// Numbers a new grant and keeps its record. Its points are the caller's to add.
Record& new_grant(Wallet& wallet, Record terms);

void append(Portions& portions, const Portions& more);

}  // namespace purse::core
