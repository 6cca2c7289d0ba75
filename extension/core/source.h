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

enum class Sorted : std::uint8_t { for_spending, by_expiry };

class Source {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  // For a new entry; higher than those before it.
  virtual Id next_id() = 0;

  // False if the wallet has no such order.
  virtual bool load_order(const WalletKey& wallet, Id id, Order& order) = 0;
  virtual std::optional<Id> order_with_ref(const WalletKey& wallet, std::string_view ref) = 0;
  // Up to `limit` open holds, in the order in which they lapse.
  virtual void load_holds(const WalletKey& wallet, Moment after, int limit, Vector<Order>& holds) = 0;
  // The grants' points in all open holds.
  virtual Amount held_grant_points(const WalletKey& wallet) = 0;

  // These three load free points, but never the first grant's, which are on the wallet's row.
  virtual void load_credits(const WalletKey& wallet, Sorted order, const CreditKey& after, int limit,
                            Portions& credits) = 0;
  virtual void load_credit(const WalletKey& wallet, const CreditKey& credit, Portions& credits) = 0;
  virtual void load_credits_of_entry(const WalletKey& wallet, Id id, Portions& credits) = 0;

  // Nothing unless the id is from the user's credit_wallet or grant_credit, or is a transfer_in of theirs.
  virtual std::optional<Origin> origin_of(std::string_view user_id, Id credit_id) = 0;
  // Of a credit that has an origin, and no transfer for it. Worked out from the journal if it has no row.
  virtual Record record_of_credit(const WalletKey& wallet, Id credit_id) = 0;
  // Ignores the key's priority. Nothing for a grant of 0.1.0 that was never revoked.
  virtual std::optional<Record> record_of_grant(const WalletKey& wallet, const CreditKey& credit) = 0;
  // Up to `limit` grants with pending points, in the order in which they start.
  virtual void load_pending(const WalletKey& wallet, Moment after, int limit, Vector<Record>& grants) = 0;
};

// How many rows of a sorted list to ask for: few at first, as most calls need one.
class PageSize {
 public:
  int next() { return std::exchange(size_, std::min(4 * size_, 512)); }

 private:
  int size_ = 8;
};

}  // namespace purse::core
