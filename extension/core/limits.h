// What counts against a wallet's limits. A call loads only those that match it, and a wallet without any
// loads nothing.
#pragma once

#include "core/book.h"

namespace purse::core {

// Whether a call with these details may not spend or hold that much more.
bool is_over_limit(Book& book, Wallet& wallet, const void* details, Amount amount);

// Changes to what is spent and held, with their signs.
struct Use {
  Amount spent = 0;
  Amount held = 0;
};

void count_use(Book& book, Wallet& wallet, const void* details, Use use);
// For an order that an earlier call placed. It is matched by that call's details.
void count_use_of_order(Book& book, Wallet& wallet, const Order& order, Use use);
// A refund counts only in the window in which its order was paid.
void count_refund(Book& book, Wallet& wallet, const Order& order, Amount amount);

}  // namespace purse::core
