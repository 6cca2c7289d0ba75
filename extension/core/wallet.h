// A locked wallet in memory: its row, and those of its grants, orders and refs that the call has asked for.
#pragma once

#include "core/free_points.h"

namespace purse::core {

// The order that has an order_ref.
struct RefHolder {
  std::optional<Id> was;
  std::optional<Id> is;
};

class Wallet : public WalletRow {
 public:
  Wallet(Memory& lent, Source& from, const WalletRow& row);

  // Below zero in debt, and while a hold rests on the overdraft.
  Amount free_plain_points() const { return plus(plus(balance, -held), -free.total()); }
  // Plain points below zero, counting those on hold.
  Amount debt(VerbSource& from);

  // Changes the balance now. The entry gets its id and version when Book::settle books it.
  Entry& move(Kind kind, Amount delta, Time at);
  void add_pending(Amount amount, Time starts_at);

  // Null if there is none.
  Order* order(VerbSource& from, Id id);
  void begin_hold(const Order& order);
  void end_hold(Order& order, OrderState state);

  // No order has the empty ref.
  std::optional<Id> order_with(VerbSource& from, std::string_view ref);
  void take_ref(std::string_view ref, Id order_id);
  void free_ref(const Order& order);

  // Null for a grant of 0.1.0 that has no row.
  Grant* grant(const GrantId& id);
  // By the grant's terms as they are now.
  Place place_of(const Share& share);
  // Keeps a grant that is new or just loaded, unless the wallet has it already.
  Grant& keep(const Grant& grant);
  void count_expired(const Share& lost);

  // Brings the row up to date, once the call has decided everything.
  void close();

  Memory* memory;
  Source* source;
  FreePoints free;
  Map<Id, Order> orders;
  Map<std::string_view, RefHolder> refs;
  Map<GrantId, Grant> grants;
  Map<GrantId, Amount> expired;  // to be added to grants that were not loaded
  Vector<Entry> unbooked;        // expiries and starts that count already, but wait for an ok call
  Total listed = 0;              // the change to the grants' points that the call's entries show
  bool changed = false;          // until an entry is booked, none of the above is to be stored

 private:
  std::optional<Amount> stored_held_grants_;
  Amount held_grants_change_ = 0;
};

}  // namespace purse::core
