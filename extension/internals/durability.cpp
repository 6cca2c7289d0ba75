#include "internals/durability.h"

#include "internals/effects.h"
#include "internals/late_commits.h"
#include "internals/standby.h"
#include "internals/unknown_outcome.h"
#include "server/settings.h"

extern "C" {
#include "access/xlog.h"
#include "replication/syncrep.h"
#include "utils/resowner.h"
}

namespace purse::pg {
namespace {

struct Transaction {
  bool used_purse = false;
  bool needs_confirming = false;
  bool wrote_more = false;
  bool expects_waiters = false;
  bool read_ahead = false;
  Obstacle obstacle = Obstacle::none;
  int verb_level = 0;  // how deep in subtransactions the running verb began; 0 outside a verb
  TransactionId wallet_holder = InvalidTransactionId;
  // Every write takes a command id, so a gap is someone else's write.
  CommandId next_command = FirstCommandId;
  XLogRecPtr leaders_commit = InvalidXLogRecPtr;
};

// From the pre-commit event until the locks are gone.
struct Commit {
  std::optional<int> postponed_level;  // synchronous_commit, while it is switched off
  CommandId next_command = FirstCommandId;
  XLogRecPtr end = InvalidXLogRecPtr;
  bool wrote_wal = false;
  bool standby_awaited = false;
  bool flush_owed = false;
  bool confirmation_owed = false;
  bool listed = false;
  bool shared = false;  // with a group
};

Waiters waiters;
void (*count_commit)(FastPath path, Obstacle obstacle) = nullptr;
Transaction transaction;
Commit commit;

void note_other_writes() {
  CommandCounterIncrement();
  if (GetCurrentCommandId(false) != transaction.next_command) transaction.wrote_more = true;
}

Obstacle obstacle_so_far() {
  if (settings.flush_after_unlock == kLateFlushOff || !has_late_commits_list()) return Obstacle::switched_off;
  if (transaction.obstacle != Obstacle::none) return transaction.obstacle;
  if (!writes_are_counted()) return Obstacle::track_counts_off;
  // A standby reports at once that it has applied a commit only if the record was written under remote_apply.
  if (synchronous_commit == SYNCHRONOUS_COMMIT_REMOTE_APPLY) return Obstacle::remote_apply;
  return has_notification() ? Obstacle::notify : Obstacle::none;
}

// Lists the commit if nothing is in the way.
Obstacle try_late_flush() {
  if (!transaction.expects_waiters && !waiters.exist()) return Obstacle::no_contention;
  if (synchronous_commit == SYNCHRONOUS_COMMIT_OFF) return Obstacle::asynchronous_commit;
  if (const Obstacle obstacle = obstacle_so_far(); obstacle != Obstacle::none) return obstacle;
  // The loss of the standby would stop all who read the user's tables.
  if (settings.flush_after_unlock != kLateFlushAlways && standby_is_required(synchronous_commit)) {
    note_other_writes();
    if (transaction.wrote_more) return Obstacle::standby;
  }
  WrittenRelations written{};
  if (const Obstacle obstacle = find_written_relations(written); obstacle != Obstacle::none) return obstacle;
  if (!waiters.are_our_group() && list_is_crowded())
    return Obstacle::standby_backlog;  // a leader has asked before
  commit.listed = list_commit(written, synchronous_commit);
  return commit.listed ? Obstacle::none : Obstacle::standby_backlog;
}

void before_commit() {
  if (transaction.used_purse && TransactionIdIsValid(GetTopTransactionIdIfAny()) &&
      transaction.leaders_commit == InvalidXLogRecPtr) {
    count_commit(FastPath::late_flush, try_late_flush());
  }
  if (commit.listed) commit.postponed_level = std::exchange(synchronous_commit, SYNCHRONOUS_COMMIT_OFF);
  commit.next_command = GetCurrentCommandId(false);
  commit.wrote_wal = XactLastRecEnd != InvalidXLogRecPtr;
  commit.standby_awaited = standby_is_required(synchronous_commit);
}

// Interrupts are held throughout a commit, but the server ends this wait on a cancel or a terminate.
void finish_commit() {
  if (std::exchange(commit.flush_owed, false)) XLogFlush(commit.end);
  waiters.serve(commit.end);
  if (!std::exchange(commit.standby_awaited, true)) SyncRepWaitForLSN(commit.end, true);
}

void after_commit() {
  commit.shared = waiters.are_our_group() || transaction.leaders_commit != InvalidXLogRecPtr;
  if (transaction.leaders_commit != InvalidXLogRecPtr) {
    commit.end = transaction.leaders_commit;
    commit.flush_owed = synchronous_commit != SYNCHRONOUS_COMMIT_OFF;
    commit.standby_awaited = false;
    commit.confirmation_owed = true;
    return;
  }
  commit.end = XactLastCommitEnd;
  if (commit.listed) note_commit_end(commit.end);
  // A callback that follows ours has written. Citus does, to record a two-phase commit, and its next step is
  // to commit on the workers; that must wait until the record is durable.
  const bool wrote_since = GetCurrentCommandId(false) != commit.next_command;
  commit.flush_owed = commit.postponed_level.has_value();
  if (commit.flush_owed && wrote_since) finish_commit();
  // The server waits for no standby if the transaction has left nothing to lose.
  const bool wrote = TransactionIdIsValid(GetTopTransactionIdIfAny()) && (commit.wrote_wal || wrote_since);
  commit.confirmation_owed =
      commit.postponed_level || commit.shared || (transaction.needs_confirming && wrote);
}

void on_transaction_event(XactEvent event, void* /*unused*/) {
  if (transaction.read_ahead && (event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE))
    catch_up_on_reads();
  const bool is_ours = transaction.used_purse || transaction.needs_confirming;
  if (event == XACT_EVENT_PRE_COMMIT && is_ours) before_commit();
  if (event != XACT_EVENT_COMMIT && event != XACT_EVENT_ABORT && event != XACT_EVENT_PREPARE) return;
  // On abort too: SERIALIZABLE can still fail after the pre-commit event.
  if (commit.postponed_level) synchronous_commit = *commit.postponed_level;
  if (event == XACT_EVENT_COMMIT && is_ours) {
    after_commit();
  } else if (std::exchange(commit.listed, false)) {
    unlist_aborted();
  }
  commit.postponed_level.reset();
  transaction = Transaction{};
}

void on_subtransaction_event(SubXactEvent event, SubTransactionId /*id*/, SubTransactionId /*parent*/,
                             void* /*unused*/) {
  if (event == SUBXACT_EVENT_ABORT_SUB && GetCurrentTransactionNestLevel() <= transaction.verb_level)
    transaction.verb_level = 0;
}

void on_release(ResourceReleasePhase phase, bool /*is_commit*/, bool /*is_top_level*/, void* /*unused*/) {
  if (phase != RESOURCE_RELEASE_AFTER_LOCKS || !std::exchange(commit.confirmation_owed, false)) return;
  finish_commit();
  if (std::exchange(commit.listed, false)) unlist_confirmed();
  if (standby_lacks(commit.end, synchronous_commit)) {
    end_session_in_doubt("the commit was not confirmed by the synchronous standby",
                         "The transaction has committed on this server, but a failover may undo it.");
  }
  if (commit.shared) QueryCancelPending = false;  // one that came during the flush
}

}  // namespace

void watch_commits(Waiters those_waiting, void (*count)(FastPath path, Obstacle obstacle)) {
  waiters = those_waiting;
  count_commit = count;
  RegisterXactCallback(on_transaction_event, nullptr);
  RegisterSubXactCallback(on_subtransaction_event, nullptr);
  RegisterResourceReleaseCallback(on_release, nullptr);
}

void begin_own_writes() {
  transaction.used_purse = true;
  if (!is_in_verb()) transaction.verb_level = GetCurrentTransactionNestLevel();
  if (!writes_are_counted()) forbid_late_flush(Obstacle::track_counts_off);
  note_other_writes();
}

// A leader places its group within its own call, in a subtransaction.
void end_own_writes() {
  if (GetCurrentTransactionNestLevel() <= transaction.verb_level) transaction.verb_level = 0;
  CommandCounterIncrement();
  transaction.next_command = GetCurrentCommandId(false);
}

bool is_in_verb() { return transaction.verb_level > 0; }

void forbid_late_flush(Obstacle obstacle) {
  if (transaction.obstacle == Obstacle::none) transaction.obstacle = obstacle;
}

Obstacle obstacle_to_sharing() {
  if (const Obstacle obstacle = obstacle_so_far(); obstacle != Obstacle::none) return obstacle;
  if (transaction.wrote_more) return Obstacle::changed_tables;
  return list_is_crowded() ? Obstacle::standby_backlog : Obstacle::none;
}

void note_wallet_held() {
  note_reading_ahead();
  // A lock on another server leaves no WAL here, and then the commit waits for nothing.
  if (!holds_wallet() && XactLastRecEnd != InvalidXLogRecPtr)
    transaction.wallet_holder = GetCurrentTransactionIdIfAny();
}

bool holds_wallet() { return TransactionIdIsCurrentTransactionId(transaction.wallet_holder); }

void note_reading_ahead() { transaction.read_ahead = true; }

void catch_up_on_reads() {
  if (!std::exchange(transaction.read_ahead, false)) return;
  // The server waits for nothing if the transaction has left nothing to lose.
  const bool wrote = TransactionIdIsValid(GetTopTransactionIdIfAny()) && XactLastRecEnd != InvalidXLogRecPtr;
  const int level = wrote ? synchronous_commit : SYNCHRONOUS_COMMIT_OFF;
  if (level < SYNCHRONOUS_COMMIT_REMOTE_FLUSH) all_late_commits().beyond(level).await();
}

void confirm_commit() { transaction.needs_confirming = true; }
void commit_as_member(XLogRecPtr leaders_commit) { transaction.leaders_commit = leaders_commit; }
void note_foreign_writes() { transaction.wrote_more = true; }
void expect_waiters() { transaction.expects_waiters = true; }

}  // namespace purse::pg
