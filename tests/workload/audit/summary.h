// Shows what a run met with, so that a test can tell that it proved something.
#pragma once

#include "audit/audit.h"

namespace workload {

// Prints a line "  WHAT: COUNT" for each. With --every-status, what is missing is a problem.
void summarize(Audit& audit);

}  // namespace workload
