#include "internals/bare_call.h"

#include "internals/libpq.h"
#include "internals/minor_release.h"
#include "server/expressions.h"

extern "C" {
#include "replication/origin.h"
#include "storage/proc.h"
#include "tcop/pquery.h"
#include "tcop/tcopprot.h"
#include "utils/timeout.h"
}

namespace purse::pg {
namespace {

// SELECT call, or SELECT columns FROM call.
bool only_calls(const PlannedStmt& statement, const Node* call) {
  const Plan* plan = statement.planTree;
  if (statement.commandType != CMD_SELECT || statement.subplans != NIL || plan->qual != NIL) return false;
  const auto target = [&](int i) -> const void* {
    return list_nth_node(TargetEntry, plan->targetlist, i)->expr;
  };
  if (IsA(plan, Result)) {
    return plan->lefttree == nullptr && list_length(plan->targetlist) == 1 && target(0) == call;
  }
  if (!IsA(plan, FunctionScan)) return false;
  for (int i = 0; i < list_length(plan->targetlist); ++i) {
    if (!IsA(target(i), Var)) return false;
  }
  const List* functions = reinterpret_cast<const FunctionScan*>(plan)->functions;
  return list_length(functions) == 1 && linitial_node(RangeTblFunction, functions)->funcexpr == call;
}

// A query of several statements is a transaction block. In the extended protocol, whose portals alone are
// visible, the transaction ends at Sync.
bool is_whole_transaction(const PortalData& portal) {
  if (IsTransactionBlock() || IsSubTransaction() || may_follow_in_pipeline()) return false;
  if (!portal.visible) return true;
#if PG_VERSION_NUM >= 170000
  if (pq_buffer_remaining_data() == 0) return false;
#else
  if (!pq_buffer_has_data()) return false;
#endif
  pq_startmsgread();
  const int next_message = pq_peekbyte();
  pq_endmsgread();
  return next_message == 'S';
}

bool has_transaction_timeout() {
#if PG_VERSION_NUM >= 170000
  return TransactionTimeout > 0;
#else
  return false;
#endif
}

// While a call finishes undisturbed, its output is only buffered, or sent if the socket takes it at once.
const PQcommMethods* socket_methods = nullptr;
PQcommMethods patient_methods;

int buffer_message(char type, const char* body, size_t length) {
  PqCommMethods = socket_methods;  // which the next call goes back to
  pq_putmessage_noblock(type, body, length);
  PqCommMethods = &patient_methods;
  return 0;
}

void on_transaction_event(XactEvent event, void* /*unused*/) {
  if (socket_methods == nullptr || (event != XACT_EVENT_COMMIT && event != XACT_EVENT_ABORT)) return;
  PqCommMethods = std::exchange(socket_methods, nullptr);
  if (event == XACT_EVENT_ABORT) return;  // an error has ended the hold on interrupts already
  get_timeout_indicator(STATEMENT_TIMEOUT, true);
  QueryCancelPending = false;
  RESUME_INTERRUPTS();
}

}  // namespace

void watch_bare_calls() { RegisterXactCallback(on_transaction_event, nullptr); }

// Only a client's own statement runs in the portal without a name. A user's function among the arguments
// could leave something behind that fails or waits at the commit.
bool is_bare_call(FunctionCallInfo fcinfo) {
  const PortalData* portal = ActivePortal;
  Node* call = fcinfo->flinfo->fn_expr;
  if (whereToSendOutput != DestRemote || MyBackendType != B_BACKEND || portal == nullptr) return false;
  if (portal->name[0] != '\0' || portal->strategy != PORTAL_ONE_SELECT || portal->queryDesc == nullptr)
    return false;
  if (IsolationUsesXactSnapshot() || TransactionIdIsValid(GetTopTransactionIdIfAny())) return false;
  if (has_transaction_timeout() || replorigin_session_origin != InvalidRepOriginId) return false;
  return only_calls(*portal->queryDesc->plannedstmt, call) && IsA(call, FuncExpr) &&
         !calls_users_function(reinterpret_cast<Node*>(castNode(FuncExpr, call)->args)) &&
         is_whole_transaction(*portal);
}

void finish_undisturbed() {
  HOLD_INTERRUPTS();
  // Commit without reading the rest of Sync, even if the client has asked for just one row.
  MyXactFlags |= XACT_FLAGS_NEEDIMMEDIATECOMMIT;
  ActivePortal->atEnd = true;

  patient_methods = *PqCommMethods;
  patient_methods.flush = patient_methods.flush_if_writable;
  patient_methods.putmessage = buffer_message;
  socket_methods = std::exchange(PqCommMethods, &patient_methods);
}

}  // namespace purse::pg
