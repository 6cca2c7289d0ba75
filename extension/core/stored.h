// What the books keep: wallets, grants, orders, debts, allowances, limits and entries, as plain data.
#pragma once

#include <algorithm>
#include <tuple>

#include "core/shares.h"

namespace purse::core {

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
  // Its revocations stop at what it was given, less what has expired.
  Amount revocable() const { return at_most(amount, Total{amount} - expired - revoked); }
  // Counts up to `most` as revoked, and returns how much.
  Amount revoke(Amount most) {
    const Amount taken = std::min(most, revocable());
    revoked += taken;
    changed |= taken > 0;
    return taken;
  }

  GrantId id;
  bool is_plain = false;  // a plain credit gets a row too, to count its revocations
  bool by_transfer = false;
  std::string_view category;
  std::string_view allowance;
  std::int64_t priority = kDefaultPriority;
  Time starts_at = 0;
  Time expires_at = kNever;
  Amount amount = 0;
  Amount pending = 0;
  Amount revoked = 0;
  Amount clawed = 0;  // revoked from other points, and not yet undone by points that came back
  Amount expired = 0;
  Amount waiting = 0;  // to be revoked when holds older than waiting_version release it
  std::int64_t waiting_version = 0;
  bool has_row = false;
  bool changed = false;
};

struct Order {
  explicit Order(Memory& memory) : drawn(memory), returned(memory) {}

  Amount left() const { return amount - refunded; }

  Id id = 0;
  std::int64_t version = 0;  // of its entry; may be 0 if that is older than 0.3.0
  OrderState state = OrderState::paid;
  Amount amount = 0;
  Amount refunded = 0;
  Amount undrawn = 0;              // of an open hold: what rests on the overdraft
  std::optional<Time> expires_at;  // of a hold
  std::optional<Time> paid_at;     // of a hold
  std::string_view ref;
  Shares drawn;             // in the order of drawing. Plain points follow them, and then its debt.
  Span<Payee> payees;       // of a payment
  Vector<Amount> returned;  // by each payee; empty before the first refund
  bool has_row = false;     // in purse.order_state
  bool renewed = false;     // by this call
  bool changed = false;
};

// The version of a debt's entry, then its owner's serial.
using Age = std::pair<std::int64_t, std::int64_t>;

// What a call could not draw from free points: one row of purse.debt.
struct Debt {
  explicit Debt(Memory& memory) : covered(memory) {}

  Age age() const { return {version, owner_id.serial}; }
  bool is_gone() const { return owed == 0 && covered.empty(); }

  Owner owner = Owner::none;
  GrantId owner_id;  // an order's id, or the grant that was clawed back; 0 for a plain credit, and for none
  std::int64_t version = 0;
  Amount owed = 0;
  Shares covered;  // in order, and plain points too. Not kept without an owner, as nothing could return them.
  bool has_row = false;
  bool changed = false;
};

// One row of purse.allowance.
struct Allowance {
  AllowanceTerms terms;
  Id credit_id = 0;
  Amount amount = 0;
  std::string_view category;
  std::int64_t priority = kDefaultPriority;
  std::int64_t period = 0;       // the next
  Time renews_at = kNever;       // when that starts
  Time period_start = kLongAgo;  // of the last that it granted or topped up
  Time running_until = kLongAgo;
  bool has_row = false;
  bool changed = false;
};

// A key of a call's details, and its value. Every call has the empty one.
using Tag = std::pair<std::string_view, std::string_view>;

// One row of purse.spending_limit.
struct Limit {
  std::string_view name;
  Amount amount = 0;
  Schedule schedule;
  Time window_start = 0;
  Time window_end = 0;
  Amount spent = 0;
  Amount held = 0;
  bool changed = false;
};

class Wallet;

// A movement, a spent key, or both: one row of purse.entry.
struct Entry {
  explicit Entry(Memory& memory) : shares(memory), repaid(memory) {}

  Id id = 0;
  Time created_at = 0;
  WalletKey wallet;
  std::optional<Id> order_id;

  std::optional<Kind> kind;  // set for a movement, which the fields down to `expires_at` describe
  std::int64_t version = 0;
  std::int64_t position = 0;
  Amount delta = 0;
  Amount balance = 0;
  std::optional<Id> source_id;
  std::string_view counterparty;
  const void* details = nullptr;
  Shares shares;                   // the grants' share of the delta, or of what a hold sets aside
  Shares repaid;                   // grants' points that became plain; negative for the other way
  std::optional<Amount> revoked;   // by an adjustment or a waiting revocation
  std::optional<Amount> growth;    // of a renewed hold
  std::optional<Time> expires_at;  // that a redating, a hold or a renewal set
  const Wallet* leaves = nullptr;  // set on the last movement that a call makes in the wallet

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
  Amount undrawn = 0;  // the part of held that rests on the overdraft
  Amount pending = 0;
  std::optional<Amount> stored_debt;  // unset until it first has a debt
  std::int64_t version = 0;
  std::int64_t last_claw_back = 0;  // the version of the newest claw-back of a plain credit
  std::int64_t last_position = 0;
  std::int64_t last_serial = 0;
  Time next_hold_expiry = kNever;  // no hold lapses before this
  Time next_start = kNever;        // no pending grant starts before this
  Time next_period = kNever;
  FreeSummary stored_free;
  std::int64_t limit_count = 0;
  Amount overdraft = 0;
  bool frozen = false;

  Amount available() const { return balance - held + overdraft; }
  bool can_pay(Amount amount) const { return amount <= 0 || amount <= available(); }
  // How much more it can take. Never below 0 once a call has ended.
  Total room() const { return Total{kLargestAmount} - balance - pending - overdraft; }
  bool has_anything_due(Time now) const {
    return std::min({next_hold_expiry, next_start, next_period, stored_free.next_expiry}) <= now;
  }
};

}  // namespace purse::core
