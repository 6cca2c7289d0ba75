// The books as one call sees them: the wallets and keys that it loaded, and the entries that it has to write.
#pragma once

#include "core/wallet.h"

namespace purse::core {

struct SpentKey {
  Request request;
  Receipt receipt;
};

using SpentKeys = Map<KeyName, SpentKey>;

class Book {
 public:
  // `spent` holds the requests' keys that earlier calls have spent, and must outlive the book.
  Book(Memory& memory, Time now, const SpentKeys& spent);

  // Loading. A wallet that is neither added nor busy does not exist.
  void add(const Wallet& loaded);
  void add_busy(const WalletKey& key, std::int32_t retry_after_ms);
  // Once the wallets are added: the most entries that the requests can write. Each needs an id, in rising
  // order.
  std::size_t ids_needed(const Vector<Request>& requests) const;
  void add_id(Id id) { ids_.push_back(id); }

  // Deciding.
  Time now() const { return now_; }
  Wallet* wallet(const WalletKey& key);
  // The replay or key_conflict that a spent key gives, and the busy that a contended wallet gives.
  std::optional<Receipt> answer_from_key(const Request& request) const;
  std::optional<Receipt> answer_if_busy(const Request& request) const;
  // Books the wallet's due expiries.
  void settle(Wallet& wallet);
  // Settles the wallet, then books a movement on it.
  Entry& post(Wallet& wallet, Kind kind, Amount delta);
  // Ends a call: `entry` spends the request's key.
  Receipt accept(const Request& request, Wallet& wallet, Entry& entry, Amount moved);
  Receipt decline(const Request& request, Status status);

  // The result.
  const Deque<Entry>& entries() const { return entries_; }
  const Map<WalletKey, Wallet>& wallets() const { return wallets_; }

 private:
  Id take_id() { return ids_.at(ids_taken_++); }
  void spend_key(const Request& request, Entry& entry, const Receipt& receipt);

  Memory* memory_;
  Time now_;
  const SpentKeys* spent_before_;
  Map<KeyName, std::size_t> spent_here_;  // the place of each key's entry
  Map<WalletKey, Wallet> wallets_;
  Map<WalletKey, std::int32_t> busy_;
  Deque<Entry> entries_;
  Vector<Id> ids_;
  std::size_t ids_taken_ = 0;
};

// A receipt that says nothing of any wallet.
Receipt bare_receipt(const Request& request, Status status);

// The id that the receipt of a stored entry has.
std::optional<Id> receipt_id(Verb verb, Status status, Id entry_id, std::optional<Id> order_id);

}  // namespace purse::core
