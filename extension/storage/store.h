// All that a call reads from and writes to the tables. pipeline/open_store.h picks one of three:
//
//   SqlStore      every step is a statement, so whatever a DBA has added to the tables is honoured
//   DirectStore   the same, but goes straight to purse.wallet and purse.entry, sparing the executor's
//   start-up ShardedStore  the same, with what Citus needs
//
// A store serves one call. It fails by raising a server error.
#pragma once

#include "core/book.h"
#include "internals/barrier.h"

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
class Store : public VerbSource {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  // The books' clock.
  virtual Time now() = 0;
  virtual bool is_sandbox() = 0;
  // How many due entries it can book in about 100 ms.
  virtual std::size_t most_due() = 0;
  virtual bool keys_are_per_user() = 0;

  // Adds the requests' keys that are spent and not yet in `spent`.
  virtual void find_keys(const Vector<Request>& requests, SpentKeys& spent, Barrier& barrier) = 0;
  // Adds those that were pruned, as spent by a request that no other matches. Call it after find_keys: a
  // prune moves a key from there to here in one commit.
  virtual void find_pruned_keys(const Vector<Request>& requests, SpentKeys& spent) = 0;
  // Empty if the user has no such order. One that the snapshot cannot see is not unknown: locking its wallet
  // will raise 40001.
  virtual std::string_view asset_of_order(std::string_view user_id, Id order_id) = 0;

  // Short cuts for pipeline/locks.cpp, which a store need not offer.
  //
  // Locks all of these at once if all are free, so that reading them costs nothing more.
  virtual void lock_ahead(const Vector<WalletKey>& /*keys*/) {}
  virtual bool locked_ahead(const WalletKey& /*key*/) { return false; }
  // The subtransaction that locked them has been undone.
  virtual void forget_locks() {}
  // Whether looks_free() works, which tells without locking that no other transaction has the wallet.
  virtual bool can_glance() { return false; }
  virtual bool looks_free(const WalletKey& /*key*/) { return false; }
  // Finds the wallet's row, so that reading it into the same `wallet` later in this call is quicker.
  virtual void locate(const WalletKey& /*key*/, StoredWallet& /*wallet*/) {}
  // Opens the wallet if that takes neither a wait nor a subtransaction.
  virtual bool open_if_free(const WalletKey& /*key*/) { return false; }

  // Whether the wallet's row is on another server, where this one's lock_timeout has no effect.
  virtual bool is_remote(const WalletKey& key) = 0;
  // With a lock, raises 40001 if the wallet is new or changed since the transaction's snapshot.
  virtual Found read_wallet(const WalletKey& key, Lock lock, StoredWallet& wallet) = 0;
  // False if it is there already. Waits for another transaction that is opening it.
  virtual bool open_wallet(const WalletKey& key) = 0;
  // Takes that back, for a call that then did nothing.
  virtual void unopen_wallet(const WalletKey& key) = 0;
  // Writes `frozen` and the overdraft of a wallet that this call has locked.
  virtual void write_settings(const StoredWallet& wallet) = 0;

  // Inserts all of them, or returns false and inserts none if another transaction has committed one of their
  // keys. Waits for a key that an open transaction holds; takes keys in sorted order, so that batches do not
  // deadlock.
  virtual bool insert_entries(const Deque<Entry>& entries) = 0;
  // Writes all else that has changed in a wallet, by close() at the latest.
  virtual void write_wallet(const StoredWallet& before, const Wallet& after) = 0;

  virtual bool anyone_subscribed() = 0;
  // One for each consumer and movement.
  virtual void insert_events(const Deque<Entry>& entries, Time now) = 0;

  virtual void close() = 0;
};

}  // namespace purse::pg
