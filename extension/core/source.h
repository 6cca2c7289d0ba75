// All that the rules can ask to have loaded. A call starts with its wallets' rows alone, and a rule asks for
// anything else at the moment that it needs it, so nobody has to foresee what a verb will touch.
//
// Answers are as stored before the call. The wallet is locked, so they hold throughout it. A source fails by
// throwing.
#pragma once

#include "core/stored.h"

namespace purse::core {

// The entry that a credit_id names.
struct Origin {
  std::string_view asset;
  bool by_transfer = false;
};

// A place in a list that is sorted by time and id.
using Moment = std::pair<Time, Id>;
inline Moment moment_of(const Order& hold) { return {*hold.expires_at, hold.id}; }
inline Moment moment_of(const Grant& grant) { return {grant.starts_at, grant.id.id}; }

enum class Sorted : std::uint8_t { for_spending, by_expiry };

// What time asks for; see due.h.
class Source {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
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
};

// What the verbs ask for besides.
class VerbSource : public Source {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  // For a new entry; higher than those before it.
  virtual Id next_id() = 0;

  // False if the wallet has no such order.
  virtual bool load_order(const WalletKey& wallet, Id id, Order& order) = 0;
  virtual std::optional<Id> order_with_ref(const WalletKey& wallet, std::string_view ref) = 0;
  // The grants' points in all open holds.
  virtual Amount held_grant_points(const WalletKey& wallet) = 0;

  // Nothing unless the id is from the user's credit_wallet or grant_credit, or is a transfer_in of theirs.
  virtual std::optional<Origin> origin_of(std::string_view user_id, Id credit_id) = 0;
  // Of a credit that has an origin, and no transfer for it. Worked out from the journal if it has no row.
  virtual Grant grant_of_credit(const WalletKey& wallet, Id credit_id) = 0;
  // As load_free, but those that one entry brought.
  virtual void load_free_of_entry(const WalletKey& wallet, Id id, Vector<Free>& free) = 0;
};

// How many rows of a sorted list to ask for: few at first, as most calls need one.
class PageSize {
 public:
  int next() { return std::exchange(size_, std::min(4 * size_, 512)); }

 private:
  int size_ = 8;
};

}  // namespace purse::core
