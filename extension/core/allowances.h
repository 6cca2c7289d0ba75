// What an allowance grants: at the start of each period, and when set_allowance tops up the current one.
#pragma once

#include "core/wallet.h"

namespace purse::core {

// Loads them, and brings the wallet's next_period up to date.
void load_allowances(Wallet& wallet);

// Starts the period that is due at the wallet's next_period. The allowances must be loaded.
void start_next_period(Wallet& wallet);

// Notes that this period has begun, and which comes next.
void enter_period(Wallet& wallet, Allowance& allowance, std::int64_t period);
// Makes `period` the next, unless the allowance has ended by then.
void await_period(Wallet& wallet, Allowance& allowance, std::int64_t period);

// Makes the grants for `entry`, which has credited the last points of the current period's amount.
void grant_period(Wallet& wallet, const Allowance& allowance, Entry& entry);

}  // namespace purse::core
