// A source whose rows were all handed to it, so that the rules can run without reading any table.
#pragma once

#include "core/source.h"

namespace purse::core {

// One wallet's rows, in the orders in which the rules ask for them. It answers what time asks, but for the
// calendar.
class RowsInMemory : public Source {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  explicit RowsInMemory(Memory& memory);

  void add(const Free& free);
  void add(const Grant& grant);
  void add(const Order& order);
  void add(const Debt& debt);
  void add(const Allowance& allowance);

  void load_holds(const WalletKey& wallet, Moment after, int limit, Vector<Order>& holds) override;
  void load_free(const WalletKey& wallet, Sorted order, const Place& after, int limit,
                 Vector<Free>& free) override;
  Amount free_at(const WalletKey& wallet, const Place& place) override;
  std::optional<Grant> load_grant(const WalletKey& wallet, const GrantId& id) override;
  void load_pending(const WalletKey& wallet, Moment after, int limit, Vector<Grant>& grants) override;
  void load_owed(const WalletKey& wallet, Age after, int limit, Vector<Debt>& debts) override;
  void load_debts_of(const WalletKey& wallet, Owner owner, const GrantId& owner_id,
                     std::int64_t after_version, Vector<Debt>& debts) override;
  void load_allowances(const WalletKey& wallet, Vector<Allowance>& allowances) override;

 private:
  Map<Place, Free> for_spending_;
  Map<Place, Free, ByExpiry> by_expiry_;
  Map<GrantId, Grant> grants_;
  Map<Moment, Grant> pending_;
  Map<Moment, Order> holds_;
  Map<Age, Debt> owed_;
  Map<std::tuple<Owner, GrantId, std::int64_t>, Debt> by_owner_;
  Vector<Allowance> allowances_;
};

}  // namespace purse::core
