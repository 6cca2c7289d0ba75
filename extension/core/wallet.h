// A wallet in memory: its row, and as many of its credits, orders and refs as the call needs.
#pragma once

#include <tuple>

#include "core/memory.h"
#include "core/request.h"

namespace purse::core {

// Ordered as credits are spent.
struct CreditKey {
  Time expires_at = 0;
  Id id = 0;
};

inline bool operator<(const CreditKey& a, const CreditKey& b) {
  return std::tie(a.expires_at, a.id) < std::tie(b.expires_at, b.id);
}

// Some points of one expiring credit.
struct Portion {
  CreditKey credit;
  Amount amount = 0;
};

// Soonest-expiring first. What an amount has beyond their sum never expires.
using Portions = Vector<Portion>;

struct Order {
  explicit Order(Memory& memory) : drawn(memory) {}

  Id id = 0;
  OrderState state = OrderState::paid;
  Amount amount = 0;
  Amount refunded = 0;
  std::optional<Time> expires_at;
  std::string_view ref;
  Portions drawn;  // as first drawn; capture and refund give back from its far end
  bool changed = false;
};

// A movement, a spent key, or both: one row of purse.entry.
struct Entry {
  explicit Entry(Memory& memory) : drawn(memory) {}

  Id id = 0;
  Time created_at = 0;
  WalletKey wallet;
  std::optional<Id> order_id;

  std::optional<Kind> kind;  // set for a movement, which the fields down to `drawn` describe
  std::int64_t version = 0;
  std::int64_t position = 0;
  Amount delta = 0;
  Amount balance = 0;
  std::optional<Id> source_id;
  std::string_view counterparty;
  const void* details = nullptr;
  Portions drawn;

  const Request* request = nullptr;  // set if it spends this request's key
  Receipt receipt;
};

// The columns of purse.wallet.
struct WalletRow {
  WalletKey key;
  Amount balance = 0;
  Amount held = 0;
  Amount expiring = 0;
  std::int64_t version = 0;
  std::int64_t last_position = 0;
  std::optional<Time> next_hold_expiry;
  std::optional<Portion> soonest_credit;
  bool frozen = false;

  Amount available() const { return balance - held; }
  bool has_holds_due(Time now) const { return next_hold_expiry && *next_hold_expiry <= now; }
  bool has_credits_due(Time now) const { return soonest_credit && soonest_credit->credit.expires_at <= now; }
};

struct Wallet : WalletRow {
  Wallet(Memory& lent, const WalletRow& row)
      : WalletRow(row), memory(&lent), credits(lent), orders(lent), refs(lent), unbooked(lent) {
    if (soonest_credit) credits[soonest_credit->credit] = soonest_credit->amount;
  }

  // The row as it should now be stored.
  WalletRow row() const {
    WalletRow now = *this;
    now.soonest_credit.reset();
    if (!credits.empty()) now.soonest_credit = Portion{credits.begin()->first, credits.begin()->second};
    if (held == 0) now.next_hold_expiry.reset();
    return now;
  }

  std::optional<Id> order_with(std::string_view ref) const {
    const auto found = refs.find(ref);
    return found == refs.end() ? std::nullopt : std::optional(found->second);
  }

  // Changes the balance now. The entry gets its id and version when Book::post books it.
  Entry& move(Kind kind, Amount delta, Time at) {
    balance += delta;
    Entry& entry = unbooked.emplace_back(*memory);
    entry.created_at = at;
    entry.wallet = key;
    entry.kind = kind;
    entry.delta = delta;
    entry.balance = balance;
    return entry;
  }

  Memory* memory;
  Map<CreditKey, Amount> credits;  // not on hold: all that are due or may be spent, and the next one
  Map<Id, Order> orders;           // those that are named or due
  Map<std::string_view, Id> refs;  // those that are asked for, and those of `orders`
  Vector<Entry> unbooked;          // expiries that count already, but wait for an ok call
  bool changed = false;            // until an entry is booked, none of the above is to be stored
};

}  // namespace purse::core
