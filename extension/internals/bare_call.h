// A call that is certain to commit as it stands, so that another transaction may do its work.
#pragma once

#include "server/server.h"

namespace purse::pg {

void watch_bare_calls();

// Whether the function is all that the client's statement calls, the statement is all of its transaction,
// and the transaction is READ COMMITTED and has written nothing.
bool is_bare_call(FunctionCallInfo fcinfo);

// Takes a bare call to its commit without handling an interrupt or waiting for the client. A cancel or a
// statement_timeout that comes meanwhile is dropped.
void finish_undisturbed();

}  // namespace purse::pg
