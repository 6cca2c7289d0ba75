// Stands in for the server: keeps wallets and keys between calls to the core, and has a clock to set.
#pragma once

#include <gtest/gtest.h>

#include <list>
#include <set>
#include <string>
#include <vector>

#include "core/verbs.h"
#include "shelf.h"

namespace purse::core {

class Shop : public testing::Test {
 public:
  Request request(Verb verb, std::optional<Amount> amount, const char* user = "a") {
    Request made;
    made.verb = verb;
    made.wallet = {user, "points"};
    made.amount = amount;
    made.idem_key = *texts.insert("key-" + std::to_string(texts.size())).first;
    return made;
  }

  Request order(Amount amount, const char* user = "a") { return request(Verb::place_order, amount, user); }

  Request on_order(Verb verb, std::optional<Id> id, std::optional<Amount> amount = std::nullopt) {
    Request made = request(verb, amount);
    made.order_id = id;
    return made;
  }

  Request transfer(Amount amount, const char* to) {
    Request made = request(Verb::transfer_funds, amount);
    made.to_user_id = to;
    return made;
  }

  Request payment(Verb verb, std::vector<Payee> payees, std::optional<Id> order_id = std::nullopt) {
    Request made = on_order(verb, order_id, 0);
    for (const Payee& payee : payees) *made.amount += payee.amount;
    const std::vector<Payee>& kept = payee_lists.emplace_back(std::move(payees));
    made.payees = {kept.data(), kept.size()};
    return made;
  }

  Receipt credit(Amount amount, std::optional<Time> expires_at = std::nullopt, const char* user = "a") {
    Request made = request(Verb::credit_wallet, amount, user);
    made.expires_at = expires_at.value_or(kNever);
    return call(made);
  }

  Receipt grant(Amount amount, int priority, Time expires_at = kNever, Time starts_at = 0) {
    Request made = request(Verb::grant_credit, amount);
    made.priority = priority;
    made.expires_at = expires_at;
    made.starts_at = starts_at;
    return call(made);
  }

  Receipt revoke(std::optional<Id> credit_id, Amount amount, bool claw_back = false) {
    Request made = request(Verb::revoke_credit, amount);
    made.credit_id = credit_id;
    made.claw_back = claw_back;
    return call(made);
  }

  Receipt hold(Amount amount, Duration ttl, std::string_view ref = {}) {
    Request made = request(Verb::hold_order, amount);
    made.ttl = ttl;
    made.order_ref = ref;
    return call(made);
  }

  Receipt call(const Request& one) {
    const auto receipts = batch({one});
    return receipts.empty() ? Receipt{} : receipts.front();
  }

  std::vector<Receipt> batch(const std::vector<Request>& members, bool all_or_nothing = false) {
    const Vector<Request> requests(members.begin(), members.end(), memory);
    Book book(memory, shelf, now, spent, most_due);
    std::set<WalletKey> named;
    for (const Request& one : requests) {
      if (about(one.verb).finds == Finds::by_asset_or_opens) shelf.accounts[one.wallet].row.key = one.wallet;
      named.insert(one.wallet);
      one.for_each_other_wallet([&](const WalletKey& other) { named.insert(other); });
    }
    for (const WalletKey& key : named) {
      if (key.user_id == busy_user) {
        book.add_busy(key, 25);
      } else if (shelf.accounts.count(key) > 0) {
        book.add(shelf.accounts.at(key).row);
      }
    }
    Vector<Receipt> receipts(memory);
    refusal = decide(book, requests, all_or_nothing, receipts);
    if (refusal) return {};
    store(book);
    return {receipts.begin(), receipts.end()};
  }

  WalletRow& wallet(const char* user = "a") { return shelf.accounts.at({user, "points"}).row; }

  // In spending order, as "expires_at:remaining ...".
  std::string credits(const char* user = "a") {
    std::map<Place, Amount> all = shelf.accounts.at({user, "points"}).later_credits;
    if (const auto& first = wallet(user).stored_free.first) {
      EXPECT_TRUE(all.empty() || first->place < all.begin()->first);
      all[first->place] = first->amount;
    }
    std::string text;
    for (const auto& [key, remaining] : all) {
      text += (text.empty() ? "" : " ") +
              (key.expires_at == kNever ? "never" : std::to_string(key.expires_at)) + ":" +
              std::to_string(remaining);
    }
    return text;
  }

  std::pmr::monotonic_buffer_resource memory;
  Shelf shelf{memory};
  Time now = 0;
  std::size_t most_due = 1000;
  std::string_view busy_user;
  std::optional<Refusal> refusal;
  std::vector<std::string> journal;  // as "kind delta @created_at"
  SpentKeys spent{memory};

 private:
  void store(const Book& book) {
    for (const Entry& entry : book.entries()) {
      if (entry.request != nullptr)
        spent.emplace(entry.request->key(), SpentKey{*entry.request, entry.receipt});
      if (!entry.kind) continue;
      journal.push_back(name(*entry.kind) + (" " + std::to_string(entry.delta)) + " @" +
                        std::to_string(entry.created_at));
    }
    shelf.store(book);
  }

  std::set<std::string> texts;
  std::list<std::vector<Payee>> payee_lists;
};

inline Amount balance(const Receipt& receipt) { return receipt.figures.value().balance; }
inline Amount available(const Receipt& receipt) { return receipt.figures.value().available; }
inline std::int64_t version(const Receipt& receipt) { return receipt.figures.value().version; }

}  // namespace purse::core
