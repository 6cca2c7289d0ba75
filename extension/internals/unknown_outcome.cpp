#include "internals/unknown_outcome.h"

#include "internals/libpq.h"

extern "C" {
#include "libpq/pqformat.h"
#include "tcop/tcopprot.h"
}

namespace purse::pg {

void end_session_in_doubt(const char* message, const char* detail) {
  ereport(LOG_SERVER_ONLY, errmsg("pg_purse: %s; ending the session", message));
  if (whereToSendOutput == DestRemote) {
    StringInfoData report;
    pq_beginmessage(&report, 'E');
    const auto field = [&](char code, const char* text) {
      pq_sendbyte(&report, code);
      pq_sendstring(&report, text);
    };
    field(PG_DIAG_SEVERITY, "FATAL");
    field(PG_DIAG_SEVERITY_NONLOCALIZED, "FATAL");
    field(PG_DIAG_SQLSTATE, unpack_sql_state(ERRCODE_TRANSACTION_RESOLUTION_UNKNOWN));
    field(PG_DIAG_MESSAGE_PRIMARY, message);
    field(PG_DIAG_MESSAGE_DETAIL, detail);
    field(PG_DIAG_MESSAGE_HINT, "Treat the outcome as unknown, and call again with the same key.");
    pq_sendbyte(&report, '\0');
    pq_endmessage(&report);
    pq_flush();
  }
  whereToSendOutput = DestNone;
  ProcDiePending = true;
  InterruptPending = true;
}

}  // namespace purse::pg
