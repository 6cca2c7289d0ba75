// Locks wallets, within purse.lock_wait.
//
// The row lock is the guard. A single call first takes the wallet's queue, an advisory lock on its hash, only
// for speed: that queue is fair, has a known depth and wakes one waiter at a time. To keep this free of
// deadlocks and the shared lock table small:
//  - a call locks its wallets in key order, each one's queue before its row;
//  - a batch takes no queue, and a transaction takes at most eight;
//  - a transaction that has skipped a queue never takes another, as it may hold a row that the queue's head
//  wants.
#pragma once

#include "stats/contention.h"
#include "storage/store.h"

namespace purse::pg {

void watch_queues();

// Whether another backend is waiting for a wallet that this transaction holds.
bool anyone_waits_for_us();

struct LockedWallet {
  enum class State : std::uint8_t { held, missing, busy };

  State state = State::missing;
  StoredWallet stored;  // if held
  uint64 hash = 0;
  bool opened = false;  // by this call
  bool waited = false;
  Duration wait_time = 0;
  std::int32_t retry_after_ms = 0;  // if busy
};

// For one call: all its wallets share one deadline.
class Locker {
 public:
  enum class Call : std::uint8_t { single, batch };
  enum class IfMissing : std::uint8_t { leave, open };

  Locker(Store& store, Call call) : store_(&store), call_(call) {}
  LockedWallet lock(const WalletKey& key, IfMissing if_missing);

 private:
  Time deadline();
  bool wait(const WalletKey& key, LockedWallet& wallet, Step step);
  bool open(const WalletKey& key, LockedWallet& wallet);
  Found lock_row(const WalletKey& key, LockedWallet& wallet, bool may_wait);

  Store* store_;
  Call call_;
  std::optional<Time> deadline_;
  bool in_grace_ = false;
};

}  // namespace purse::pg
