// How a client is told that its transaction may or may not last.
#pragma once

namespace purse::pg {

// Sends FATAL 08007, silences the connection, and has the backend exit at its next check for interrupts, as
// the server does for a terminate during a commit. An error would say that the transaction was rolled back,
// and raising one after a commit would crash the server.
void end_session_in_doubt(const char* message, const char* detail);

}  // namespace purse::pg
