// The server's table of backends, and its flags for interrupts.
#pragma once

#include "server/server.h"

extern "C" {
#include "storage/latch.h"
#include "storage/proc.h"
}

namespace purse::pg {

// Below MaxBackends, and no other running backend has it.
inline std::size_t my_backend_number() { return MyProc - ProcGlobal->allProcs; }

inline Latch* latch_of_backend(std::size_t number) { return &ProcGlobal->allProcs[number].procLatch; }

// The next check for interrupts raises a cancel.
inline void cancel_later() { QueryCancelPending = InterruptPending = true; }

}  // namespace purse::pg
