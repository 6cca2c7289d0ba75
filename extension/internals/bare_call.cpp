#include "internals/bare_call.h"

#include "internals/libpq.h"
#include "internals/minor_release.h"
#include "internals/unknown_outcome.h"
#include "server/plain_plan.h"

extern "C" {
#include "replication/origin.h"
#include "storage/proc.h"
#include "tcop/pquery.h"
#include "tcop/tcopprot.h"
#include "utils/timeout.h"
}

namespace purse::pg {
namespace {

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

// Until the transaction ends, all that is sent to the client passes through put_message().
struct Output {
  const PQcommMethods* socket_methods = nullptr;
  PQcommMethods methods{};
  bool undisturbed = false;  // it is only buffered, or sent if the socket takes it at once
  bool (*may_be_placed)() = nullptr;
};

Output output;

int put_message(char type, const char* body, size_t length) {
  PqCommMethods = output.socket_methods;  // which the calls below go back to
  int result = 0;
  if (type == 'E' && output.may_be_placed != nullptr && output.may_be_placed()) {
    end_session_in_doubt("the call failed after its group had taken it",
                         "Another backend may have committed it. The server's log has the failure.");
  } else if (output.undisturbed) {
    pq_putmessage_noblock(type, body, length);
  } else {
    result = pq_putmessage(type, body, length);
  }
  PqCommMethods = &output.methods;
  return result;
}

void take_output() {
  if (output.socket_methods != nullptr) return;
  output.methods = *PqCommMethods;
  output.methods.putmessage = put_message;
  output.socket_methods = std::exchange(PqCommMethods, &output.methods);
}

void on_transaction_event(XactEvent event, void* /*unused*/) {
  if (output.socket_methods == nullptr || (event != XACT_EVENT_COMMIT && event != XACT_EVENT_ABORT)) return;
  PqCommMethods = output.socket_methods;
  const bool undisturbed = std::exchange(output, Output{}).undisturbed;
  if (!undisturbed || event == XACT_EVENT_ABORT) return;  // an error has ended the hold on interrupts already
  get_timeout_indicator(STATEMENT_TIMEOUT, true);
  QueryCancelPending = false;
  RESUME_INTERRUPTS();
}

}  // namespace

void watch_bare_calls() { RegisterXactCallback(on_transaction_event, nullptr); }

// Only a client's own statement runs in the portal without a name.
Obstacle obstacle_to_bare_call(FunctionCallInfo fcinfo) {
  if (IsTransactionBlock() || IsolationUsesXactSnapshot() ||
      TransactionIdIsValid(GetTopTransactionIdIfAny()) || has_transaction_timeout() ||
      replorigin_session_origin != InvalidRepOriginId) {
    return Obstacle::transaction;
  }
  const PortalData* portal = ActivePortal;
  if (whereToSendOutput != DestRemote || MyBackendType != B_BACKEND || portal == nullptr ||
      portal->name[0] != '\0' || portal->strategy != PORTAL_ONE_SELECT || portal->queryDesc == nullptr ||
      !only_calls(*portal->queryDesc->plannedstmt, fcinfo->flinfo->fn_expr)) {
    return Obstacle::statement;
  }
  return is_whole_transaction(*portal) ? Obstacle::none : Obstacle::transaction;
}

void doubt_errors_if(bool (*may_be_placed)()) {
  take_output();
  output.may_be_placed = may_be_placed;
}

void finish_undisturbed() {
  HOLD_INTERRUPTS();
  // Commit without reading the rest of Sync, even if the client has asked for just one row.
  MyXactFlags |= XACT_FLAGS_NEEDIMMEDIATECOMMIT;
  ActivePortal->atEnd = true;

  take_output();
  output.methods.flush = output.methods.flush_if_writable;
  output.undisturbed = true;
}

}  // namespace purse::pg
