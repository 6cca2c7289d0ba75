#include "internals/durability.h"

#include "internals/standby.h"
#include "internals/unknown_outcome.h"
#include "server/settings.h"

extern "C" {
#include "access/xlog.h"
#include "catalog/objectaccess.h"
#include "replication/syncrep.h"
#include "tcop/utility.h"
#include "utils/fmgroids.h"
#include "utils/resowner.h"
}

namespace purse::pg {
namespace {

struct Transaction {
  bool used_purse = false;
  bool needs_confirming = false;
  bool wrote_more = false;
  bool must_flush_first = false;
  bool expects_waiters = false;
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
  bool shared = false;  // with a group
};

Waiters waiters;
Transaction transaction;
Commit commit;

void note_other_writes() {
  CommandCounterIncrement();
  if (GetCurrentCommandId(false) != transaction.next_command) transaction.wrote_more = true;
}

bool may_flush_late() {
  if (settings.flush_after_unlock == kLateFlushOff || transaction.must_flush_first) return false;
  // A standby reports at once that it has applied a commit only if the record was written under remote_apply.
  if (synchronous_commit == SYNCHRONOUS_COMMIT_REMOTE_APPLY) return false;
  return !transaction.wrote_more || settings.flush_after_unlock == kLateFlushAlways;
}

bool should_flush_late() {
  if (!TransactionIdIsValid(GetTopTransactionIdIfAny()) || synchronous_commit == SYNCHRONOUS_COMMIT_OFF)
    return false;
  if (!transaction.used_purse) return false;
  note_other_writes();
  return may_flush_late() && (transaction.expects_waiters || waiters.exist());
}

// A listener can read a notification as soon as its transaction is visible, so one that sends any must not
// flush late. The server keeps its list of them to itself; these two hooks see NOTIFY and pg_notify() go by.
ProcessUtility_hook_type next_utility_hook = nullptr;
object_access_hook_type next_access_hook = nullptr;

void on_utility(PlannedStmt* statement, const char* text, bool read_only_tree, ProcessUtilityContext context,
                ParamListInfo parameters, QueryEnvironment* environment, DestReceiver* receiver,
                QueryCompletion* completion) {
  if (IsA(statement->utilityStmt, NotifyStmt)) forbid_late_flush();
  (next_utility_hook != nullptr ? next_utility_hook : standard_ProcessUtility)(
      statement, text, read_only_tree, context, parameters, environment, receiver, completion);
}

void on_access(ObjectAccessType access, Oid catalog, Oid object, int part, void* detail) {
  if (access == OAT_FUNCTION_EXECUTE && object == F_PG_NOTIFY) forbid_late_flush();
  if (next_access_hook != nullptr) next_access_hook(access, catalog, object, part, detail);
}

void before_commit() {
  if (should_flush_late()) commit.postponed_level = std::exchange(synchronous_commit, SYNCHRONOUS_COMMIT_OFF);
  commit.next_command = GetCurrentCommandId(false);
  commit.wrote_wal = XactLastRecEnd != InvalidXLogRecPtr;
  commit.standby_awaited = standby_is_required();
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
  if (event == XACT_EVENT_PRE_COMMIT) before_commit();
  if (event != XACT_EVENT_COMMIT && event != XACT_EVENT_ABORT && event != XACT_EVENT_PREPARE) return;
  // On abort too: SERIALIZABLE can still fail after the pre-commit event.
  if (commit.postponed_level) synchronous_commit = *commit.postponed_level;
  if (event == XACT_EVENT_COMMIT) after_commit();
  commit.postponed_level.reset();
  transaction = Transaction{};
}

void on_release(ResourceReleasePhase phase, bool /*is_commit*/, bool /*is_top_level*/, void* /*unused*/) {
  if (phase != RESOURCE_RELEASE_AFTER_LOCKS || !std::exchange(commit.confirmation_owed, false)) return;
  finish_commit();
  if (standby_lacks(commit.end)) {
    end_session_in_doubt("the commit was not confirmed by the synchronous standby",
                         "The transaction has committed on this server, but a failover may undo it.");
  }
  if (commit.shared) QueryCancelPending = false;  // one that came during the flush
}

}  // namespace

void watch_commits(Waiters those_waiting) {
  waiters = those_waiting;
  RegisterXactCallback(on_transaction_event, nullptr);
  RegisterResourceReleaseCallback(on_release, nullptr);
  next_utility_hook = std::exchange(ProcessUtility_hook, on_utility);
  next_access_hook = std::exchange(object_access_hook, on_access);
  if (IsTransactionState()) forbid_late_flush();  // loaded on demand: the hooks have missed its start
}

void begin_own_writes() {
  transaction.used_purse = true;
  note_other_writes();
}

void end_own_writes() {
  CommandCounterIncrement();
  transaction.next_command = GetCurrentCommandId(false);
}

bool may_share_commit() { return may_flush_late() && !transaction.wrote_more; }

void confirm_commit() { transaction.needs_confirming = true; }
void commit_as_member(XLogRecPtr leaders_commit) { transaction.leaders_commit = leaders_commit; }
void note_foreign_writes() { transaction.wrote_more = true; }
void forbid_late_flush() { transaction.must_flush_first = true; }
void expect_waiters() { transaction.expects_waiters = true; }

}  // namespace purse::pg
