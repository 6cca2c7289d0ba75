// purse.flush_after_unlock.
//
// A commit normally keeps its locks through the disk flush, so one wallet takes one order per flush. Here the
// commit record is written, the locks go, and only then does the backend wait for the flush and the
// synchronous standby, before the client is told. The next order's commit record comes later in the WAL, so
// it cannot be durable without this one. A call that answers from another transaction's row and writes
// nothing has no such record, and passes internals/barrier.h instead.
#pragma once

#include "server/server.h"

namespace purse::pg {

// What a commit needs to know of the backends that wait for it; see pipeline/locks.h and group/seats.h.
struct Waiters {
  bool (*exist)();
  bool (*are_our_group)();
  void (*serve)(XLogRecPtr commit_end);
};

void watch_commits(Waiters those_waiting);

// If a cancel ends this transaction's wait for the synchronous standby, the server warns and reports success.
// After this call, the session ends instead, which every driver takes for an unknown outcome.
void confirm_commit();

// Another transaction has done this one's work; see group/seats.h. Its commit is awaited in place of our own.
void commit_as_member(XLogRecPtr leaders_commit);

// Bracket all that purse writes or locks. A transaction that wrote anything outside them commits as usual,
// unless the setting is `always`.
void begin_own_writes();
void end_own_writes();
// For writes within the brackets that may not be purse's own, such as a trigger's.
void note_foreign_writes();
// For effects that leave this server's WAL, whatever the setting.
void forbid_late_flush();
// Whether the transaction, so far, has only purse's own writes and may flush late.
bool may_share_commit();
// The transaction has used a contended wallet, so others are likely to want it during the flush.
void expect_waiters();

}  // namespace purse::pg
