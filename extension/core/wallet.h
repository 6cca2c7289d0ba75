// A locked wallet in memory: its row, and those of its grants, debts, orders and so on that the call has
// asked for.
#pragma once

#include "core/debts.h"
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

  // The balance is the free points and those that holds have drawn, less the debt. So this is what is left.
  // It is below zero only once a verb has taken more than there is, until that is noted as debt or as
  // undrawn.
  Total free_plain_points() const { return Total{balance} - free.total() - (held - undrawn) + debts.total(); }
  bool can_repay() const { return debts.total() > 0 && (free.total() > 0 || free_plain_points() > 0); }

  // Changes the balance now. The entry gets its id and version when Book::settle books it.
  Entry& move(Kind kind, Amount delta, Time at);
  // What the booked entry took beyond the free points becomes debt: the entry's order's, or nobody's.
  void owe_the_rest(Owner owner, const Entry& entry);
  void add_pending(Amount amount, Time starts_at);

  // Null if there is none.
  Order* order(VerbSource& from, Id id);
  // Loads them all. In the order in which they lapse.
  Vector<Order*> open_holds();
  // Sets more aside for an open hold, and returns the grants' share of it.
  Shares grow_hold(Order& hold, Amount amount);
  // Takes that much off an open hold: what it has not drawn, then what it drew last, which it returns.
  Shares shrink_hold(Order& hold, Amount amount);
  // Returns the points that the hold had.
  Shares end_hold(Order& hold, OrderState state);
  void lapse_at(Order& hold, Time time);

  // No order has the empty ref.
  std::optional<Id> order_with(VerbSource& from, std::string_view ref);
  void take_ref(std::string_view ref, Id order_id);
  void free_ref(const Order& order);

  // Null for a grant of 0.1.0 that has no row.
  Grant* grant(const GrantId& id);
  // By the grant's terms as they are now.
  Place place_of(const Share& share);
  // Keeps a grant that was just loaded, unless the wallet has it already.
  Grant& keep(const Grant& grant);
  // Numbers a new grant and keeps it. Its points are the caller's to add.
  Grant& new_grant(Grant terms);
  void count_expired(const Share& lost);

  // Brings the row up to date, once the call has decided everything.
  void close();

  Memory* memory;
  Source* source;
  FreePoints free;
  Debts debts;
  Map<Id, Order> orders;
  Map<std::string_view, RefHolder> refs;
  Map<GrantId, Grant> grants;
  Map<GrantId, Amount> expired;  // to be added to grants that were not loaded
  Map<std::string_view, Allowance> allowances;
  Map<Tag, Vector<Limit>> limits;
  Vector<Entry> unbooked;  // what time has done counts already, but waits for an ok call
  Shares repaid_earlier;   // for the next entry; see core/older_debt.h
  Total listed = 0;        // the change to the grants' points that the call's entries show
  bool changed = false;    // until an entry is booked, none of the above is to be stored

 private:
  Amount lacking() const { return at_most(kLargestAmount, -free_plain_points()); }

  Total held_grants_change_ = 0;
};

}  // namespace purse::core
