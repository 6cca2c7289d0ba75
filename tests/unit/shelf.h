// Stands in for the tables. Like them, it hands the core a wallet's row and then only what the core asks for.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <vector>

#include "core/book.h"

namespace purse::core {

class Shelf final : public VerbSource {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  struct Account {
    WalletRow row;
    std::map<Place, Amount> later_credits;
    std::map<Id, Order> orders;
    std::map<std::string_view, Id> refs;
    std::map<GrantId, Grant> grants;
    std::map<Age, Debt> debts;
  };

  explicit Shelf(Memory& memory) : memory_(memory) {}

  void store(const Book& book) {
    for (const Entry& entry : book.entries()) store(entry);
    for (const auto& [key, wallet] : book.wallets()) {
      if (wallet.changed) store(wallet, accounts.at(key));
    }
  }

  Id next_id() override { return ++last_id_; }

  bool load_order(const WalletKey& wallet, Id id, Order& order) override {
    const auto& orders = accounts.at(wallet).orders;
    if (orders.count(id) > 0) order = read(orders.at(id));
    return orders.count(id) > 0;
  }

  std::optional<Id> order_with_ref(const WalletKey& wallet, std::string_view ref) override {
    const auto& refs = accounts.at(wallet).refs;
    return refs.count(ref) == 0 ? std::nullopt : std::optional(read(refs.at(ref)));
  }

  void load_holds(const WalletKey& wallet, Moment after, int limit, Vector<Order>& holds) override {
    std::map<Moment, Order> sorted;
    for (const auto& [id, order] : accounts.at(wallet).orders) {
      if (order.state == OrderState::held) sorted.emplace(Moment{*order.expires_at, id}, order);
    }
    page(sorted, after, limit, holds);
  }

  Placement placement_of(const WalletKey& /*wallet*/, Id order_id) override {
    return {entries_.at(order_id).created_at};
  }

  void load_owed(const WalletKey& wallet, Age after, int limit, Vector<Debt>& debts) override {
    const auto& all = accounts.at(wallet).debts;
    for (auto next = all.upper_bound(after); next != all.end() && limit > 0; ++next) {
      if (next->second.owed > 0 && limit-- > 0) debts.push_back(read(next->second));
    }
  }

  void load_debts_of(const WalletKey& wallet, Owner owner, const GrantId& owner_id,
                     std::int64_t after_version, Vector<Debt>& debts) override {
    for (const auto& [age, debt] : accounts.at(wallet).debts) {
      if (debt.owner == owner && debt.owner_id == owner_id && debt.version > after_version)
        debts.push_back(read(debt));
    }
  }

  // Allowances, limits and categories need the server's calendar and JSON, and are tested on it.
  Time period_start(const Schedule& /*schedule*/, std::int64_t /*period*/) override { return kNever; }
  void load_allowances(const WalletKey& /*wallet*/, Vector<Allowance>& /*allowances*/) override {}
  Amount granted_since(const WalletKey& /*wallet*/, std::string_view /*name*/, Time /*since*/) override {
    return 0;
  }
  void read_tags(const void* /*details*/, Vector<Tag>& /*tags*/) override {}
  void load_limits(const WalletKey& /*wallet*/, const Tag& /*tag*/, Vector<Limit>& /*limits*/) override {}
  void load_category(const WalletKey& /*wallet*/, std::string_view /*category*/, Time /*after*/,
                     Vector<Grant>& /*grants*/) override {}

  void load_free(const WalletKey& wallet, Sorted order, const Place& after, int limit,
                 Vector<Free>& free) override {
    std::map<Place, Free> for_spending;
    for (const auto& [place, amount] : accounts.at(wallet).later_credits)
      for_spending[place] = {place, amount};
    if (order == Sorted::for_spending) return page(for_spending, after, limit, free);
    page(std::map<Place, Free, ByExpiry>(for_spending.begin(), for_spending.end()), after, limit, free);
  }

  Amount free_at(const WalletKey& wallet, const Place& place) override {
    const auto& later = accounts.at(wallet).later_credits;
    return later.count(place) > 0 ? read(later.at(place)) : 0;
  }

  void load_free_of_entry(const WalletKey& wallet, Id id, Vector<Free>& free) override {
    for (const auto& [place, amount] : accounts.at(wallet).later_credits) {
      if (place.grant.id == id) free.push_back({place, read(amount)});
    }
  }

  std::string_view asset_of_credit(std::string_view user_id, Id credit_id) override {
    const auto found = entries_.find(credit_id);
    if (found == entries_.end() || found->second.wallet.user_id != user_id) return {};
    const Entry& entry = found->second;
    const bool is_credit = entry.kind == Kind::credit || entry.kind == Kind::pending;
    return (is_credit && entry.request != nullptr) || entry.kind == Kind::transfer_in ? entry.wallet.asset
                                                                                      : "";
  }

  void load_grants_of_credit(const WalletKey& wallet, Id credit_id, Vector<Grant>& grants) override {
    for (const auto& [id, grant] : accounts.at(wallet).grants) {
      if (id.id == credit_id) grants.push_back(read(grant));
    }
    if (!grants.empty() || entries_.at(credit_id).kind == Kind::transfer_in) return;
    Grant& plain = grants.emplace_back();
    plain.id.id = credit_id;
    plain.is_plain = true;
    plain.amount = entries_.at(credit_id).delta;
  }

  std::optional<Grant> load_grant(const WalletKey& wallet, const GrantId& id) override {
    return read(accounts.at(wallet).grants.at(id));
  }

  void load_pending(const WalletKey& wallet, Moment after, int limit, Vector<Grant>& grants) override {
    std::map<Moment, Grant> sorted;
    for (const auto& [id, grant] : accounts.at(wallet).grants) {
      if (grant.pending > 0) sorted[{grant.starts_at, id.id}] = grant;
    }
    page(sorted, after, limit, grants);
  }

  std::map<WalletKey, Account> accounts;
  int rows_read = 0;

 private:
  template <typename Row>
  const Row& read(const Row& row) {
    ++rows_read;
    return row;
  }

  template <typename SortedRows, typename Key, typename Row>
  void page(const SortedRows& sorted, const Key& after, int limit, Vector<Row>& rows) {
    for (auto next = sorted.upper_bound(after); next != sorted.end() && limit-- > 0; ++next) {
      rows.push_back(read(next->second));
    }
  }

  void store(const Entry& entry) {
    entries_.emplace(entry.id, entry);
    if (!entry.kind || entry.order_id != entry.id) return;
    Order placed(memory_);
    placed.id = entry.id;
    placed.version = entry.version;
    placed.amount = *entry.request->amount;
    placed.ref = entry.request->order_ref;
    placed.payees = entry.request->payees;
    placed.drawn = entry.shares;
    store(placed, accounts.at(entry.wallet));
  }

  static void store(Order order, Account& account) {
    order.changed = false;
    account.orders.insert_or_assign(order.id, order);
  }

  static void store(const Wallet& wallet, Account& account) {
    account.row = static_cast<const WalletRow&>(wallet);
    wallet.free.for_each_row_change([&](const Place& place, Amount was, Amount is) {
      EXPECT_EQ(std::exchange(account.later_credits[place], is), was);
      if (is == 0) account.later_credits.erase(place);
    });
    for (const auto& [id, order] : wallet.orders) {
      if (order.changed) store(order, account);
    }
    for (const auto& [ref, holder] : wallet.refs) {
      EXPECT_EQ(account.refs.erase(ref), holder.was ? 1U : 0U);
      if (holder.is) account.refs[ref] = *holder.is;
    }
    for (const auto& [id, grant] : wallet.grants) {
      if (grant.changed) (account.grants[id] = grant).changed = false;
    }
    for (const auto& [age, debt] : wallet.debts.known()) {
      account.debts.erase(age);
      if (!debt.is_gone()) account.debts.emplace(age, debt).first->second.changed = false;
    }
    for (const auto& [id, amount] : wallet.expired) account.grants.at(id).expired += amount;
  }

  Memory& memory_;
  std::map<Id, Entry> entries_;
  Id last_id_ = 0;
};

}  // namespace purse::core
