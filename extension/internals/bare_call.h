// A call that is certain to commit as it stands, so that another transaction may do its work.
#pragma once

#include "server/obstacles.h"
#include "server/server.h"

namespace purse::pg {

void watch_bare_calls();

// None if the function is all that the client's statement calls, the statement is all of its transaction,
// and the transaction is READ COMMITTED and has written nothing.
Obstacle obstacle_to_bare_call(FunctionCallInfo fcinfo);

// Until the transaction ends, `may_be_placed` is asked before any error is sent to the client. If it says so,
// the client gets 08007 instead, and the session ends.
void doubt_errors_if(bool (*may_be_placed)());

// Takes a bare call to its commit without handling an interrupt or waiting for the client. A cancel or a
// statement_timeout that comes meanwhile is dropped.
void finish_undisturbed();

}  // namespace purse::pg
