// The synchronous standby, at the session's synchronous_commit level but no higher than a flush.
#pragma once

#include "server/server.h"

namespace purse::pg {

bool standby_is_required();
bool standby_lacks(XLogRecPtr position);

// Waits until it has the WAL up to there, or is no longer required. The server's own wait is made for
// commits: it returns after a cancel and ignores other interrupts, such as transaction_timeout. This one
// raises.
void await_standby(XLogRecPtr position);

}  // namespace purse::pg
