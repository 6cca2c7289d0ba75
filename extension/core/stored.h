// What the books keep: wallets, grants, orders and entries, as plain data.
#pragma once

#include <algorithm>
#include <tuple>

#include "core/request.h"

namespace purse::core {

// Names a grant within its wallet.
struct GrantId {
  Id id = 0;                // the entry that brought it
  std::int64_t serial = 0;  // counts the wallet's grants, as ids do not rise on Citus; 0 if 0.1.0 made it
};

inline bool operator<(const GrantId& a, const GrantId& b) {
  return std::tie(a.id, a.serial) < std::tie(b.id, b.serial);
}

// Some points of one grant, as entries and orders list them. With an id of 0, plain points.
struct Share {
  GrantId grant;
  Amount amount = 0;
  Time listed_expiry = kNever;  // only of a grant of 0.1.0, which may have no row to say when it expires

  bool is_plain() const { return grant.id == 0; }
  Share with(Amount other) const { return {grant, other, listed_expiry}; }
};

// What an amount has beyond their sum is plain.
using Shares = Vector<Share>;

// The grants' points among them.
inline Amount granted(const Shares& shares) {
  Amount sum = 0;
  for (const Share& share : shares) sum = plus(sum, share.is_plain() ? 0 : share.amount);
  return sum;
}

// Where a grant's free points stand in the spending order. It follows from the grant's terms.
struct Place {
  std::int64_t priority = kDefaultPriority;
  Time expires_at = kNever;
  GrantId grant;

  Share share(Amount amount) const { return {grant, amount, grant.serial == 0 ? expires_at : kNever}; }
};

inline bool operator<(const Place& a, const Place& b) {
  return std::tie(a.priority, a.expires_at, a.grant.serial, a.grant.id) <
         std::tie(b.priority, b.expires_at, b.grant.serial, b.grant.id);
}

struct ByExpiry {
  bool operator()(const Place& a, const Place& b) const {
    return std::tie(a.expires_at, a.grant) < std::tie(b.expires_at, b.grant);
  }
};

// A grant's free points: one row of purse.later_credit.
struct Free {
  Place place;
  Amount amount = 0;
};

// A grant's terms and totals: one row of purse.credit_record.
struct Grant {
  Place place() const { return {priority, expires_at, id}; }

  GrantId id;
  bool is_plain = false;  // a plain credit gets a row too, to count its revocations
  bool by_transfer = false;
  std::string_view category;
  std::int64_t priority = kDefaultPriority;
  Time starts_at = 0;
  Time expires_at = kNever;
  Amount amount = 0;
  Amount pending = 0;
  Amount revoked = 0;
  Amount clawed = 0;  // revoked from plain points, and not yet undone by points that came back
  Amount expired = 0;
  bool has_row = false;
  bool changed = false;
};

struct Order {
  explicit Order(Memory& memory) : drawn(memory), returned(memory) {}

  Amount left() const { return amount - refunded; }

  Id id = 0;
  OrderState state = OrderState::paid;
  Amount amount = 0;
  Amount refunded = 0;
  std::optional<Time> expires_at;
  std::string_view ref;
  Shares drawn;             // in the order of drawing
  Span<Payee> payees;       // of a payment
  Vector<Amount> returned;  // by each payee; empty before the first refund
  bool has_row = false;     // in purse.order_state
  bool changed = false;
};

// A movement, a spent key, or both: one row of purse.entry.
struct Entry {
  explicit Entry(Memory& memory) : shares(memory), repaid(memory) {}

  Id id = 0;
  Time created_at = 0;
  WalletKey wallet;
  std::optional<Id> order_id;

  std::optional<Kind> kind;  // set for a movement, which the fields down to `repaid` describe
  std::int64_t version = 0;
  std::int64_t position = 0;
  Amount delta = 0;
  Amount balance = 0;
  std::optional<Id> source_id;
  std::string_view counterparty;
  const void* details = nullptr;
  Shares shares;  // the grants' share of the delta, or of what a hold sets aside
  Shares repaid;  // grants' points that became plain

  const Request* request = nullptr;  // set if it spends this request's key
  Receipt receipt;
};

// What a wallet's row says of its free grant points. An order that the first grant covers needs no more.
struct FreeSummary {
  Amount total = 0;
  std::optional<Free> first;  // in spending order
  Time next_expiry = kNever;
};

// The columns of purse.wallet.
struct WalletRow {
  WalletKey key;
  Amount balance = 0;
  Amount held = 0;
  Amount pending = 0;
  std::int64_t version = 0;
  std::int64_t last_position = 0;
  std::int64_t last_serial = 0;
  Time next_hold_expiry = kNever;  // no hold lapses before this
  Time next_start = kNever;        // no pending grant starts before this
  FreeSummary stored_free;
  Amount overdraft = 0;
  bool frozen = false;

  Amount available() const { return balance - held + overdraft; }
  bool can_pay(Amount amount) const { return amount <= 0 || amount <= available(); }
  bool has_room() const {
    Amount sum = 0;
    return !__builtin_add_overflow(balance, pending, &sum) && !__builtin_add_overflow(sum, overdraft, &sum);
  }
  bool has_anything_due(Time now) const {
    return std::min({next_hold_expiry, next_start, stored_free.next_expiry}) <= now;
  }
};

}  // namespace purse::core
