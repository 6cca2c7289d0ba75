// The wallets' queues that this transaction is in. A queue is an advisory lock on a wallet's hash. It guards
// nothing, but unlike a row lock it is fair, has a known depth, wakes one waiter at a time, and can be let
// go.
#pragma once

#include "internals/advisory.h"

namespace purse::pg {

LOCKTAG queue_tag(uint64 wallet_hash);

// Take the head of the queue, but not before the members whose leader has dismissed them; see group/seats.h.
bool try_queue(uint64 wallet_hash);
void await_queue(uint64 wallet_hash, Time arrival);

// Those in the queue behind its holder, and the members of their groups.
int count_waiters(uint64 wallet_hash);

class Queues {
 public:
  // A call may take this many, unless its transaction has as many already. That keeps the server's lock table
  // small.
  static constexpr std::size_t kForOneCall = 8;

  // A transaction that has a row without its queue joins no more, as the head of that queue may be waiting
  // for it.
  bool may_join() const { return !skipped_ && count_ < kForOneCall; }
  void note_skipped() { skipped_ = true; }

  // Notes a queue that has been taken. False if there is no room for it: the caller must leave it.
  bool keep(uint64 wallet_hash);

  // Whether another backend is waiting for a wallet that this transaction holds.
  bool anyone_waits() const;

 private:
  std::array<uint64, 2 * kForOneCall> kept_{};
  std::size_t count_ = 0;
  bool skipped_ = false;
};

}  // namespace purse::pg
