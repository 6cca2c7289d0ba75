// purse.flush_after_unlock.
//
// A commit normally keeps its locks through the disk flush, so one wallet takes one order per flush. Here the
// commit record is written, the locks go, and only then does the backend wait for the flush and the
// synchronous standby, before the client is told. Meanwhile the commit is listed in internals/late_commits.h.
//
// Those who could reveal it wait for it (internals/readers.h), except the next holder of a wallet. That one's
// commit record comes later in the WAL, so it cannot be durable without this one. If its synchronous_commit
// asks for less than a listed commit did, it waits for the difference before it commits.
#pragma once

#include "server/obstacles.h"
#include "server/server.h"

namespace purse::pg {

// What a commit needs to know of the backends that wait for it; see pipeline/locks.h and group/seats.h.
struct Waiters {
  bool (*exist)();
  bool (*are_our_group)();
  void (*serve)(XLogRecPtr commit_end);
};

// Each commit that has used a verb is counted.
void watch_commits(Waiters those_waiting, void (*count)(FastPath path, Obstacle obstacle));

// If a cancel ends this transaction's wait for the synchronous standby, the server warns and reports success.
// After this call, the session ends instead, which every driver takes for an unknown outcome.
void confirm_commit();

// Another transaction has done this one's work; see group/seats.h. Its commit is awaited in place of our own.
void commit_as_member(XLogRecPtr leaders_commit);

// Bracket all that a verb reads, locks and writes. Within them no statement waits for a late commit, so a
// verb that answers from a row without holding its wallet must pass internals/barrier.h afterwards.
void begin_own_writes();
void end_own_writes();
bool is_in_verb();
// For writes within the brackets that may not be purse's own, such as a trigger's.
void note_foreign_writes();
// For what readers cannot be kept from learning. Obstacle::none does nothing.
void forbid_late_flush(Obstacle obstacle);
// None if the transaction, so far, has only purse's own writes and may flush late.
Obstacle obstacle_to_sharing();
// The transaction has used a contended wallet, so others are likely to want it during the flush.
void expect_waiters();

// Call it once a wallet's row is locked. The rollback of a subtransaction can let it go again.
void note_wallet_held();
bool holds_wallet();
// The transaction may read late commits without waiting, as one that holds a wallet does.
void note_reading_ahead();
// Waits for whatever of those its own commit will not wait for. The commit does it, if nobody has before.
void catch_up_on_reads();

}  // namespace purse::pg
