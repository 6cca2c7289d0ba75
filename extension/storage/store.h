// The tables beside a wallet: order states, order refs, later credits and the outbox. All through SQL, and
// only for a wallet that uses them. The caller holds the wallet's lock, but for find_order.
#pragma once

#include "core/book.h"
#include "server/server.h"

namespace purse::pg {

// An order as its entry has it, before any capture, void or refund.
struct PlacedOrder {
  explicit PlacedOrder(Memory& memory) : order(memory) {}

  std::string_view asset;
  Order order;
};

// Null if the user has no such order.
const PlacedOrder* find_order(std::string_view user_id, Id order_id, bool sharded);

void load_order(Wallet& wallet, const Order& as_placed);
void load_ref(Wallet& wallet, std::string_view ref);
void load_due_holds(Wallet& wallet, Time now);
// Loads credits until more than `to_spend` of them are not yet due, so the soonest that will be left is among
// them.
void load_credits(Wallet& wallet, Amount to_spend, Time now);

// Writes what differs between a wallet as loaded and as decided, but for its own row.
void store_beside(const Wallet& before, const Wallet& after);

void store_events(const Deque<Entry>& entries, Time now, bool sharded);

}  // namespace purse::pg
