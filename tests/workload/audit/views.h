// The last step of a wallet's audit.
#pragma once

#include "audit/replay.h"

namespace workload {

// The views show the wallet as the model has it at the end of its journal, both before and after the last
// call of purse.maintain.
void audit_views(Audit& audit, Replay& wallet);

}  // namespace workload
