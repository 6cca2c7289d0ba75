// A server gets minor updates, and may go back on one, while this library stays as it was built. So what
// differs between the minor releases of one major is decided here, at run time, and never by an #if.
#pragma once

#include "server/server.h"

extern "C" {
#include "nodes/execnodes.h"
}

namespace purse::pg {

// Learns the server's release, and raises if it is too old. It comes first when the library is loaded.
void check_minor_release();

// Whether the byte after WalSndCtl->lsn holds flags, as it does from 15.13, 16.9 and 17.5, or a bool.
bool standby_status_has_flags();

// False only if no statement has come before this one in its pipeline.
bool may_follow_in_pipeline();

// For InitResultRelInfo(), which fills in as many bytes as the server's own struct has.
ResultRelInfo* allocate_result_rel_info();

}  // namespace purse::pg
