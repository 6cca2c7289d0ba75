#include "pipeline/durability.h"

#include "pipeline/locks.h"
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
  bool wrote_more = false;
  bool expects_waiters = false;
  CommandId next_command =
      FirstCommandId;  // every write takes a command id, so a gap is someone else's write
};

Transaction transaction;
std::optional<int> postponed_level;  // synchronous_commit, while it is switched off
bool flush_owed = false;

void note_other_writes() {
  CommandCounterIncrement();
  if (GetCurrentCommandId(false) != transaction.next_command) transaction.wrote_more = true;
}

bool should_flush_late() {
  if (!transaction.used_purse || !settings.flush_after_unlock) return false;
  if (!TransactionIdIsValid(GetTopTransactionIdIfAny())) return false;
  // A standby reports at once that it has applied a commit only if the record was written under remote_apply.
  if (synchronous_commit == SYNCHRONOUS_COMMIT_OFF || synchronous_commit == SYNCHRONOUS_COMMIT_REMOTE_APPLY) {
    return false;
  }
  note_other_writes();
  return !transaction.wrote_more && (transaction.expects_waiters || anyone_waits_for_us());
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

void on_transaction_event(XactEvent event, void* /*unused*/) {
  if (event == XACT_EVENT_PRE_COMMIT) {
    if (should_flush_late()) postponed_level = std::exchange(synchronous_commit, SYNCHRONOUS_COMMIT_OFF);
    return;
  }
  if (event != XACT_EVENT_COMMIT && event != XACT_EVENT_ABORT && event != XACT_EVENT_PREPARE) return;

  transaction = Transaction{};
  if (!postponed_level) return;
  // On abort too: SERIALIZABLE can still fail after the pre-commit event.
  synchronous_commit = *postponed_level;
  postponed_level.reset();
  flush_owed = event == XACT_EVENT_COMMIT;
}

// Interrupts are held throughout a commit.
void on_release(ResourceReleasePhase phase, bool /*is_commit*/, bool /*is_top_level*/, void* /*unused*/) {
  if (phase != RESOURCE_RELEASE_AFTER_LOCKS || !std::exchange(flush_owed, false)) return;
  XLogFlush(XactLastCommitEnd);
  SyncRepWaitForLSN(XactLastCommitEnd, true);
}

}  // namespace

void watch_commits() {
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

void forbid_late_flush() { transaction.wrote_more = true; }
void expect_waiters() { transaction.expects_waiters = true; }

}  // namespace purse::pg
