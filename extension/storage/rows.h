// The steps of every call on purse.wallet and purse.entry. direct_rows.cpp goes straight to the tables, which
// spares the executor's start-up. sql_rows.cpp is for tables that are not plain (see tables.h), and
// shard_rows.cpp adds to it what sharded ones need.
#pragma once

#include "core/book.h"
#include "pipeline/durability.h"
#include "server/barrier.h"
#include "storage/catalog.h"

extern "C" {
#include "storage/itemptr.h"
}

namespace purse::pg {

enum class Lock : std::uint8_t { none, if_free, wait };
enum class Found : std::uint8_t { yes, no, locked };

struct StoredWallet {
  WalletRow row;
  TransactionId writer = InvalidTransactionId;  // not set if the row is on another server
  ItemPointerData place{};                      // set by direct access only
};

// Made with make<>() and never destroyed.
class Rows {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  // Before a batch locks any wallet: each one that it will lock, in key order.
  virtual void expect_wallet(const WalletKey& /*key*/) {}
  // Whether the wallet's row is on another server, where this one's lock_timeout has no effect.
  virtual bool is_remote(const WalletKey& /*key*/) { return false; }
  // With a lock, raises 40001 if the wallet is new or changed since the transaction's snapshot.
  virtual Found read_wallet(const WalletKey& key, Lock lock, StoredWallet& wallet) = 0;
  // Replaces a row that this call has locked, by close() at the latest.
  virtual void write_wallet(const StoredWallet& before, const WalletRow& after) = 0;
  // Adds the requests' keys that are spent and not yet in `spent`.
  virtual void find_keys(const Vector<Request>& requests, SpentKeys& spent, Barrier& barrier) = 0;
  // Inserts all of them, or returns false and inserts none if another transaction has committed one of their
  // keys. Waits for a key that an open transaction holds; takes keys in sorted order, so that batches do not
  // deadlock.
  virtual bool insert_entries(const Deque<Entry>& entries) = 0;
  virtual bool anyone_subscribed() = 0;
  virtual void close() = 0;
};

Rows& open_direct_rows(const Tables& tables);
Rows& open_sql_rows(const Tables& tables);
Rows& open_shard_rows(const Tables& tables);

inline Rows& open_rows(const Tables& tables) {
  if (tables.plain) return open_direct_rows(tables);
  return tables.sharded ? open_shard_rows(tables) : open_sql_rows(tables);
}

// The entries' places in the order in which their keys are to be claimed, those without a key last.
inline const Vector<std::size_t>& claim_order(const Deque<Entry>& entries) {
  auto& order = make<Vector<std::size_t>>(lend_memory());
  order.reserve(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) order.push_back(i);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    const Request* first = entries[a].request;
    const Request* second = entries[b].request;
    if (first == nullptr || second == nullptr) return first == second ? a < b : second == nullptr;
    return first->key() < second->key();
  });
  return order;
}

inline std::size_t count_keys(const Deque<Entry>& entries) {
  return std::count_if(entries.begin(), entries.end(),
                       [](const Entry& entry) { return entry.request != nullptr; });
}

}  // namespace purse::pg
