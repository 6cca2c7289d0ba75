// All that the rules can ask to have loaded. A call starts with its wallets' rows alone, and a rule asks for
// anything else at the moment that it needs it, so nobody has to foresee what a verb will touch.
//
// Answers are as stored before the call. The wallet is locked, so they hold throughout it. A source fails by
// throwing.
#pragma once

#include "core/calendar.h"
#include "core/stored.h"

namespace purse::core {

// Of the entry that placed an order.
struct Placement {
  Time created_at = 0;
  const void* details = nullptr;
};

// A place in a list that is sorted by time and id.
using Moment = std::pair<Time, Id>;
inline Moment moment_of(const Order& hold) { return {*hold.expires_at, hold.id}; }
inline Moment moment_of(const Grant& grant) { return {grant.starts_at, grant.id.id}; }

enum class Sorted : std::uint8_t { for_spending, by_expiry };

// What time asks for; see due.h.
class Source : public Calendar {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  // Up to `limit` open holds, in the order in which they lapse.
  virtual void load_holds(const WalletKey& wallet, Moment after, int limit, Vector<Order>& holds) = 0;
  // These two never give the first grant's free points, which are on the wallet's row.
  virtual void load_free(const WalletKey& wallet, Sorted order, const Place& after, int limit,
                         Vector<Free>& free) = 0;
  virtual Amount free_at(const WalletKey& wallet, const Place& place) = 0;
  // Nothing for a grant of 0.1.0 that has no row.
  virtual std::optional<Grant> load_grant(const WalletKey& wallet, const GrantId& id) = 0;
  // Up to `limit` grants with pending points, in the order in which they start.
  virtual void load_pending(const WalletKey& wallet, Moment after, int limit, Vector<Grant>& grants) = 0;
  // Up to `limit` debts that are not covered, the oldest first.
  virtual void load_owed(const WalletKey& wallet, Age after, int limit, Vector<Debt>& debts) = 0;
  virtual void load_debts_of(const WalletKey& wallet, Owner owner, const GrantId& owner_id,
                             std::int64_t after_version, Vector<Debt>& debts) = 0;
  // Ended or not. For time alone, those that are due are enough.
  virtual void load_allowances(const WalletKey& wallet, Vector<Allowance>& allowances) = 0;
};

// What the verbs ask for besides.
class VerbSource : public Source {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  // For a new entry; higher than those before it.
  virtual Id next_id() = 0;

  // False if the wallet has no such order.
  virtual bool load_order(const WalletKey& wallet, Id id, Order& order) = 0;
  virtual std::optional<Id> order_with_ref(const WalletKey& wallet, std::string_view ref) = 0;
  virtual Placement placement_of(const WalletKey& wallet, Id order_id) = 0;

  // Empty unless the id is from the user's credit_wallet, grant_credit or set_allowance, or is a transfer_in.
  virtual std::string_view asset_of_credit(std::string_view user_id, Id credit_id) = 0;
  // A credit_wallet or grant_credit always gives one, worked out from the journal if it has no row.
  virtual void load_grants_of_credit(const WalletKey& wallet, Id credit_id, Vector<Grant>& grants) = 0;
  // Those that expire after that time.
  virtual void load_category(const WalletKey& wallet, std::string_view category, Time after,
                             Vector<Grant>& grants) = 0;
  // As load_free, but those that one entry brought.
  virtual void load_free_of_entry(const WalletKey& wallet, Id id, Vector<Free>& free) = 0;

  // The sum of that allowance's grants that started then or later, up to the largest amount.
  virtual Amount granted_since(const WalletKey& wallet, std::string_view name, Time since) = 0;

  // Adds each top-level key and its value, if a limit could name them.
  virtual void read_tags(const void* details, Vector<Tag>& tags) = 0;
  virtual void load_limits(const WalletKey& wallet, const Tag& tag, Vector<Limit>& limits) = 0;
};

// How many rows of a sorted list to ask for: few at first, as most calls need one.
class PageSize {
 public:
  int next() { return std::exchange(size_, std::min(4 * size_, 512)); }

 private:
  int size_ = 8;
};

}  // namespace purse::core
