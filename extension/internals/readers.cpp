#include "internals/readers.h"

#include "internals/advisory.h"
#include "internals/durability.h"
#include "internals/effects.h"
#include "internals/late_commits.h"
#include "server/held_rows.h"

extern "C" {
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_inherits.h"
#include "executor/executor.h"
#include "tcop/utility.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
}

namespace purse::pg {
namespace {

ExecutorRun_hook_type next_run_hook = nullptr;
ExecutorFinish_hook_type next_finish_hook = nullptr;
ProcessUtility_hook_type next_utility_hook = nullptr;

// A running statement that locks or changes rows.
struct Changer {
  const QueryDesc* query = nullptr;
  const List* copied_to = NIL;  // instead of a query
  bool writes = true;           // it, or one that it runs in
  const Changer* outer = nullptr;
};

const Changer* innermost = nullptr;
Horizon left_to_outermost;

Relation nth_table(const List* results, int i) {
  return list_nth_node(ResultRelInfo, results, i)->ri_RelationDesc;
}

// A plan names all that it reads, but not the partitions to which it sends rows.
Horizon late_commits_for(const QueryDesc& query, Snapshot snapshot) {
  List* relations = NIL;
  const List* named = query.plannedstmt->rtable;
  for (int i = 0; i < list_length(named); ++i) {
    const RangeTblEntry* entry = list_nth_node(RangeTblEntry, named, i);
    if (entry->rtekind == RTE_RELATION) relations = lappend_oid(relations, entry->relid);
  }
  const List* partitions = query.estate->es_tuple_routing_result_relations;
  for (int i = 0; i < list_length(partitions); ++i)
    relations = lappend_oid(relations, RelationGetRelid(nth_table(partitions, i)));
  const Horizon horizon = late_commits_to(relations, snapshot);
  list_free(relations);
  return horizon;
}

Horizon late_commits_met_by(const Changer& changer) {
  return changer.query != nullptr ? late_commits_for(*changer.query, nullptr)
                                  : late_commits_to(changer.copied_to, nullptr);
}

bool must_wait() { return any_late_commit() && !reads_go_ahead(); }

void await_or_leave(const Horizon& horizon) {
  if (innermost != nullptr) return left_to_outermost.add(horizon);
  horizon.await();
}

// The server calls this for every message, before it is sent or raised. It is too soon to wait if the message
// comes from within a lightweight lock or a wait for a lock, but those tell nothing of a row.
void before_message(void* /*unused*/) {
  if (!any_late_commit() || !INTERRUPTS_CAN_BE_PROCESSED() || is_in_verb()) return;
  const int category = ERRCODE_TO_CATEGORY(geterrcode());
  if (category == ERRCODE_TRANSACTION_ROLLBACK || category == ERRCODE_INSUFFICIENT_RESOURCES ||
      category == ERRCODE_OPERATOR_INTERVENTION || category == ERRCODE_SYSTEM_ERROR ||
      category == ERRCODE_INTERNAL_ERROR || geterrcode() == ERRCODE_LOCK_NOT_AVAILABLE) {
    return;
  }
  MemoryContext context = MemoryContextSwitchTo(CurTransactionContext);
  ErrorData* message = CopyErrorData();
  const bool reaches_client =
      message->elevel == ERROR ||
      (message->output_to_client && message->elevel >= INFO && message->elevel < ERROR);
  FreeErrorData(message);
  if (reaches_client && !reads_go_ahead()) {
    for (const Changer* changer = innermost; changer != nullptr; changer = changer->outer)
      left_to_outermost.add(late_commits_met_by(*changer));
    left_to_outermost.await();
  } else if (reaches_client && category == ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION) {
    all_late_commits().await();  // "it exists already" is acted on, though no commit follows
  }
  MemoryContextSwitchTo(context);
}

// Runs `step` of the statement. If it `scans`, it may meet rows of the statement's own relations.
void run_changer(Changer changer, bool scans, Step step) {
  changer.outer = innermost;
  changer.writes |= innermost != nullptr && innermost->writes;
  if (innermost == nullptr) left_to_outermost = {};
  ErrorContextCallback callback{error_context_stack, before_message, nullptr};
  volatile bool waits = false;
  PG_TRY();
  {
    if (innermost == nullptr) error_context_stack = &callback;
    innermost = &changer;
    step();
    waits = must_wait();
  }
  PG_FINALLY();
  { innermost = changer.outer; }
  PG_END_TRY();
  if (!waits) return;
  if (scans) left_to_outermost.add(late_commits_met_by(changer));
  if (innermost == nullptr) left_to_outermost.await();
}

void inspect_writes(const QueryDesc& query) {
  if (!writes_are_counted()) forbid_late_flush(Obstacle::track_counts_off);
  const PlannedStmt& statement = *query.plannedstmt;
  // An extension has planned it, as Citus does for a table on other servers.
  if (statement.commandType != CMD_SELECT && !IsA(statement.planTree, ModifyTable))
    forbid_late_flush(Obstacle::foreign_write);
  for (const List* results :
       {query.estate->es_opened_result_relations, query.estate->es_tuple_routing_result_relations}) {
    for (int i = 0; i < list_length(results); ++i) forbid_late_flush(obstacle_in(nth_table(results, i)));
  }
}

bool writes(const QueryDesc& query) {
  return query.operation != CMD_SELECT || query.plannedstmt->hasModifyingCTE;
}

bool only_reads(const QueryDesc& query) { return !writes(query) && query.plannedstmt->rowMarks == NIL; }

bool sends_rows_at_once(const QueryDesc& query) {
  const CommandDest to = query.dest->mydest;
  return (query.operation == CMD_SELECT || query.plannedstmt->hasReturning) && to != DestNone &&
         to != DestSPI && to != DestTuplestore && to != DestSQLFunction;
}

void run_holding_rows(QueryDesc& query, Step run) {
  DestReceiver* destination = query.dest;
  HeldRows rows(destination, must_wait);
  query.dest = rows.receiver();
  PG_TRY();
  { run_changer({&query, NIL, writes(query)}, true, run); }
  PG_FINALLY();
  { query.dest = destination; }
  PG_END_TRY();
  MemoryContext context = MemoryContextSwitchTo(query.estate->es_query_cxt);
  rows.release();
  MemoryContextSwitchTo(context);
}

[[gnu::noinline]] void run_query(QueryDesc& query, Step run) {
  if (innermost == nullptr && InNoForceRLSOperation()) {
    // The deferred check of a foreign key, which returns nothing. Its commit comes next.
    run();
    if (any_late_commit() && !late_commits_for(query, nullptr).is_empty()) note_reading_ahead();
  } else if (only_reads(query)) {
    if (must_wait()) await_or_leave(late_commits_for(query, query.estate->es_snapshot));
    run();
  } else if (innermost == nullptr && sends_rows_at_once(query)) {
    run_holding_rows(query, run);
  } else {
    run_changer({&query, NIL, writes(query)}, true, run);
  }
}

// The rest of the hook's arguments differ between versions.
template <typename... Rest>
void on_run(QueryDesc* query, Rest... rest) {
  const ExecutorRun_hook_type next = next_run_hook != nullptr ? next_run_hook : standard_ExecutorRun;
  if (only_reads(*query) && !any_late_commit()) return next(query, rest...);
  run_query(*query, [=] { next(query, rest...); });
}

// Here run the AFTER triggers, and what is left of a WITH that writes.
void on_finish(QueryDesc* query) {
  const ExecutorFinish_hook_type next =
      next_finish_hook != nullptr ? next_finish_hook : standard_ExecutorFinish;
  if (!writes(*query)) return next(query);
  run_changer({query}, query->plannedstmt->hasModifyingCTE, [=] { next(query); });
  inspect_writes(*query);
}

// COPY of a table runs no query. We lock the table as it is about to.
[[gnu::noinline]] void run_copy(const CopyStmt& copy, Step run) {
  const Oid table = RangeVarGetRelid(copy.relation, copy.is_from ? RowExclusiveLock : AccessShareLock, true);
  if (!OidIsValid(table)) return run();
  if (!copy.is_from) {
    if (must_wait())
      await_or_leave(
          late_commits_to(list_make1_oid(table), ActiveSnapshotSet() ? GetActiveSnapshot() : nullptr));
    return run();
  }
  const List* tables = get_rel_relkind(table) == RELKIND_PARTITIONED_TABLE
                           ? find_all_inheritors(table, NoLock, nullptr)
                           : list_make1_oid(table);
  run_changer({nullptr, tables}, true, run);
  for (int i = 0; i < list_length(tables); ++i) {
    LOCKTAG lock_tag;
    SET_LOCKTAG_RELATION(lock_tag, MyDatabaseId, list_nth_oid(tables, i));
    if (!holds_lock(lock_tag, RowExclusiveLock)) continue;  // no row went to this partition
    Relation written = table_open(list_nth_oid(tables, i), NoLock);
    forbid_late_flush(obstacle_in(written));
    table_close(written, NoLock);
  }
}

template <typename... Rest>
void on_utility(PlannedStmt* statement, Rest... rest) {
  const ProcessUtility_hook_type next =
      next_utility_hook != nullptr ? next_utility_hook : standard_ProcessUtility;
  if (!writes_are_counted()) forbid_late_flush(Obstacle::track_counts_off);
  Node* command = statement->utilityStmt;
  if (!IsA(command, CopyStmt) || castNode(CopyStmt, command)->relation == nullptr)
    return next(statement, rest...);
  run_copy(*castNode(CopyStmt, command), [=] { next(statement, rest...); });
}

}  // namespace

void watch_readers() {
  next_run_hook = std::exchange(ExecutorRun_hook, ExecutorRun_hook_type{on_run});
  next_finish_hook = std::exchange(ExecutorFinish_hook, on_finish);
  next_utility_hook = std::exchange(ProcessUtility_hook, ProcessUtility_hook_type{on_utility});
}

// A deferred trigger runs within no statement.
bool reads_go_ahead() {
  if (is_in_verb()) return true;
  return holds_wallet() &&
         ((innermost != nullptr && innermost->writes) || DatumGetInt32(pg_trigger_depth(nullptr)) > 0);
}

}  // namespace purse::pg
