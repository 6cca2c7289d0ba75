// The books as one call sees them: the wallets and keys that it loaded, and the entries that it has to write.
#pragma once

#include "core/wallet.h"

namespace purse::core {

struct SpentKey {
  Request request;
  Receipt receipt;
  bool knows_credit_id = true;  // 0.1.0 stored none
};

using SpentKeys = Map<KeyName, SpentKey>;

class Book {
 public:
  // However much is due, a call books no more than this for each wallet, and `most_due` further entries.
  static constexpr std::size_t kDueForEachWallet = 16;

  // `spent` holds the requests' keys that earlier calls have spent, and must outlive the book.
  Book(Memory& memory, VerbSource& source, Time now, const SpentKeys& spent, std::size_t most_due);

  // Loading. A wallet that is neither added nor busy does not exist. One with more due than the call may book
  // gets what it may, and is busy.
  void add(const WalletRow& locked);
  void add_busy(const WalletKey& key, std::int32_t retry_after_ms);
  bool is_busy(const WalletKey& key) const { return busy_.count(key) > 0; }

  // Deciding.
  Time now() const { return now_; }
  VerbSource& source() const { return *source_; }
  Wallet* wallet(const WalletKey& key);
  // The replay or key_conflict that a spent key gives, and the busy that a contended wallet gives.
  std::optional<Receipt> answer_from_key(const Request& request) const;
  std::optional<Receipt> answer_if_busy(const Request& request) const;
  // Books the wallet's unbooked entries.
  void settle(Wallet& wallet);
  // Settles the wallet, then books a movement on it.
  Entry& post(Wallet& wallet, Kind kind, Amount delta);
  // Ends a verb's work on a wallet, where it has posted `entry`: free points repay any debt.
  void finish(Wallet& wallet, Entry& entry);
  // The same for the request's own wallet. `entry` spends the key.
  Receipt accept(const Request& request, Wallet& wallet, Entry& entry, Amount moved);
  Receipt decline(const Request& request, Status status);

  // The result, once the book is closed.
  void close();
  const Deque<Entry>& entries() const { return entries_; }
  const Map<WalletKey, Wallet>& wallets() const { return wallets_; }

 private:
  void spend_key(const Request& request, Entry& entry, const Receipt& receipt);

  Memory* memory_;
  VerbSource* source_;
  Time now_;
  std::size_t due_left_;
  const SpentKeys* spent_before_;
  Map<KeyName, std::size_t> spent_here_;  // the place of each key's entry
  Map<WalletKey, Wallet> wallets_;
  Map<WalletKey, std::int32_t> busy_;
  Deque<Entry> entries_;
};

// A receipt that says nothing of any wallet.
Receipt bare_receipt(const Request& request, Status status);

// The id that the receipt of a stored entry has.
std::optional<Id> receipt_id(Verb verb, Status status, Id entry_id, std::optional<Id> order_id);

}  // namespace purse::core
