// How a call locks one wallet: its queue, then its row. locks.h says in which order.
#pragma once

#include "pipeline/queues.h"
#include "storage/store.h"

namespace purse::pg {

enum class Call : std::uint8_t { single, batch };
enum class IfMissing : std::uint8_t { leave, open };

struct LockedWallet {
  enum class State : std::uint8_t { held, missing, busy };

  WalletKey key;
  uint64 hash = 0;
  IfMissing if_missing = IfMissing::leave;  // only a call on one wallet may open it

  State state = State::missing;
  StoredWallet stored{};  // if held
  bool queued = false;
  bool called = false;  // past the queue, by the call at its head
  bool opened = false;  // by this call
  bool waited = false;
  Duration wait_time = 0;
  int found_waiting = 0;
  std::int32_t retry_after_ms = 0;  // if busy
};

void note_wait(LockedWallet& wallet, Time start);
bool try_lock_subscribers();

// What this transaction has used up.
struct Holdings {
  Queues queues;
  int subtransactions = 0;

  // A subtransaction that locks or writes a row has an id, and over 64 in a transaction slow the whole
  // server.
  bool may_keep_subtransaction() const { return subtransactions < 16; }
};
extern Holdings holdings;

// How long to wait for one wallet. No wait goes beyond the call's deadline.
using Patience = Duration;
inline constexpr Patience kUntilDeadline = PG_INT64_MAX;

Duration tenth_of_lock_wait();

// When and how a row is locked.
enum class RowLock : std::uint8_t {
  now,
  undoably,  // within all_or_none(), which a wait that runs out undoes; call note_undo() then
  later,     // by lock_row()
};

// For one call: all its wallets share one deadline.
class WalletLocker {
 public:
  // The call has `waited` already.
  WalletLocker(Store& store, Call call, std::size_t wallets, Duration waited);

  // Keeps purse.subscribe out until the transaction ends. A wait is put down to this wallet.
  bool lock_subscribers(LockedWallet& wallet);

  // Takes the wallet's queue and row, or neither. One that does not exist counts as taken.
  bool take(LockedWallet& wallet, Patience patience, RowLock row);
  bool lock_row(LockedWallet& wallet, Patience patience, RowLock row);
  static void leave_queue(LockedWallet& wallet);

  // True if it was a wait for this wallet that undid the subtransaction.
  bool note_undo(LockedWallet& wallet);

  // Makes it busy.
  void give_up(LockedWallet& wallet);
  bool has_time() { return GetCurrentTimestamp() < deadline(); }

 private:
  bool join(LockedWallet& wallet, Patience patience, RowLock row);
  bool open(LockedWallet& wallet);
  bool wait(LockedWallet& wallet, Patience patience, Step step, RowLock row = RowLock::now);
  Time deadline();

  Store* store_;
  Call call_;
  bool may_queue_;
  bool joins_empty_queues_;
  Duration allowed_;
  bool in_grace_ = false;
  std::optional<Time> deadline_;
  std::optional<Time> waiting_since_;
};

}  // namespace purse::pg
