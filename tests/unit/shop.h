// Stands in for the server: keeps wallets and keys between calls to the core, and has a clock to set.
#pragma once

#include <gtest/gtest.h>

#include <set>
#include <string>
#include <vector>

#include "core/verbs.h"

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

  Receipt credit(Amount amount, std::optional<Time> expires_at = std::nullopt, const char* user = "a") {
    WalletRow row;
    row.key = {user, "points"};
    wallets.try_emplace(row.key, memory, row);
    Request made = request(Verb::credit_wallet, amount, user);
    made.expires_at = expires_at;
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
    Book book(memory, now, spent);
    for (const auto& [key, wallet] : wallets) {
      if (key.user_id == busy_user) {
        book.add_busy(key, 25);
      } else {
        book.add(wallet);
      }
    }
    for (std::size_t n = book.ids_needed(requests); n > 0; --n) book.add_id(++last_id);
    Vector<Receipt> receipts(memory);
    refusal = decide(book, requests, all_or_nothing, receipts);
    if (refusal) return {};
    store(book);
    return {receipts.begin(), receipts.end()};
  }

  Wallet& wallet(const char* user = "a") { return wallets.at({user, "points"}); }

  // As "expires_at:remaining ...".
  std::string credits(const char* user = "a") {
    std::string text;
    for (const auto& [key, remaining] : wallet(user).credits) {
      text += (text.empty() ? "" : " ") + std::to_string(key.expires_at) + ":" + std::to_string(remaining);
    }
    return text;
  }

  std::pmr::monotonic_buffer_resource memory;
  Time now = 0;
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
      if (entry.kind == Kind::order) paid.push_back(&entry);
    }
    for (const auto& [key, decided] : book.wallets()) {
      if (!decided.changed) continue;
      wallets.at(key) = decided;
      wallets.at(key).changed = false;
    }
    for (const Entry* entry : paid) {
      Order& stored = wallets.at(entry->wallet).orders.try_emplace(entry->id, memory).first->second;
      stored.id = entry->id;
      stored.amount = -entry->delta;
      stored.ref = entry->request->order_ref;
      stored.drawn = entry->drawn;
    }
    paid.clear();
  }

  std::set<std::string> texts;
  Map<WalletKey, Wallet> wallets{memory};
  std::vector<const Entry*> paid;
  Id last_id = 0;
};

inline Amount balance(const Receipt& receipt) { return receipt.figures.value().balance; }
inline Amount available(const Receipt& receipt) { return receipt.figures.value().available; }
inline std::int64_t version(const Receipt& receipt) { return receipt.figures.value().version; }

}  // namespace purse::core
