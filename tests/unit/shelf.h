// Stands in for the tables. Like them, it hands the core a wallet's row and then only what the core asks for.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <vector>

#include "core/book.h"

namespace purse::core {

class Shelf final : public Source {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  struct Account {
    WalletRow row;
    std::map<CreditKey, Amount> later_credits;
    std::map<Id, Order> orders;
    std::map<std::string_view, Id> refs;
    std::map<RecordName, Record> records;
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

  Amount held_grant_points(const WalletKey& wallet) override {
    Amount sum = 0;
    for (const auto& [id, order] : accounts.at(wallet).orders) {
      for (const Portion& portion : order.drawn) sum += order.state == OrderState::held ? portion.amount : 0;
    }
    return sum;
  }

  void load_credits(const WalletKey& wallet, Sorted order, const CreditKey& after, int limit,
                    Portions& credits) override {
    std::map<CreditKey, Portion> for_spending;
    for (const auto& [credit, amount] : accounts.at(wallet).later_credits)
      for_spending[credit] = {credit, amount};
    if (order == Sorted::for_spending) return page(for_spending, after, limit, credits);
    page(std::map<CreditKey, Portion, ByExpiry>(for_spending.begin(), for_spending.end()), after, limit,
         credits);
  }

  void load_credit(const WalletKey& wallet, const CreditKey& credit, Portions& credits) override {
    const auto& later = accounts.at(wallet).later_credits;
    if (later.count(credit) > 0) credits.push_back({credit, read(later.at(credit))});
  }

  void load_credits_of_entry(const WalletKey& wallet, Id id, Portions& credits) override {
    for (const auto& [credit, amount] : accounts.at(wallet).later_credits) {
      if (credit.id == id) credits.push_back({credit, read(amount)});
    }
  }

  std::optional<Origin> origin_of(std::string_view user_id, Id credit_id) override {
    const auto found = credits_.find(credit_id);
    if (found == credits_.end() || found->second.wallet.user_id != user_id) return std::nullopt;
    return Origin{found->second.wallet.asset, found->second.kind == Kind::transfer_in};
  }

  Record record_of_credit(const WalletKey& wallet, Id credit_id) override {
    for (const auto& [name, record] : accounts.at(wallet).records) {
      if (name.first == credit_id) return read(record);
    }
    Record plain;
    plain.credit.id = credit_id;
    plain.is_grant = false;
    plain.amount = credits_.at(credit_id).delta;
    return plain;
  }

  std::optional<Record> record_of_grant(const WalletKey& wallet, const CreditKey& credit) override {
    return read(accounts.at(wallet).records.at({credit.id, credit.serial}));
  }

  void load_pending(const WalletKey& wallet, Moment after, int limit, Vector<Record>& grants) override {
    std::map<Moment, Record> sorted;
    for (const auto& [name, record] : accounts.at(wallet).records) {
      if (record.pending > 0) sorted[{record.starts_at, name.first}] = record;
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
    const bool is_credit = entry.kind == Kind::credit || entry.kind == Kind::pending;
    if ((is_credit && entry.request != nullptr) || entry.kind == Kind::transfer_in)
      credits_.emplace(entry.id, entry);
    if (!entry.kind || entry.order_id != entry.id) return;
    Order placed(memory_);
    placed.id = entry.id;
    placed.amount = *entry.request->amount;
    placed.ref = entry.request->order_ref;
    placed.payees = entry.request->payees;
    placed.drawn = entry.parts;
    store(placed, accounts.at(entry.wallet));
  }

  static void store(Order order, Account& account) {
    order.changed = false;
    for (Portion& portion : order.drawn) portion.credit.priority = kDefaultPriority;
    account.orders.insert_or_assign(order.id, order);
  }

  static void store(const Wallet& wallet, Account& account) {
    account.row = static_cast<const WalletRow&>(wallet);
    wallet.credits.for_each_change([&](const CreditKey& credit, Amount was, Amount is) {
      EXPECT_EQ(std::exchange(account.later_credits[credit], is), was);
      if (is == 0) account.later_credits.erase(credit);
    });
    for (const auto& [id, order] : wallet.orders) {
      if (order.changed) store(order, account);
    }
    for (const auto& [ref, holder] : wallet.refs) {
      EXPECT_EQ(account.refs.erase(ref), holder.was ? 1U : 0U);
      if (holder.is) account.refs[ref] = *holder.is;
    }
    for (const auto& [name, record] : wallet.records) {
      if (record.changed) (account.records[name] = record).changed = false;
    }
    for (const auto& [name, amount] : wallet.expired) account.records.at(name).expired += amount;
  }

  Memory& memory_;
  std::map<Id, Entry> credits_;
  Id last_id_ = 0;
};

}  // namespace purse::core
