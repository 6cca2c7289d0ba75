// What runs beside the load: booking expiries, reconciling, and consuming the outbox.
#pragma once

#include "run.h"

namespace workload {

void maintain(Run& run, Connection& connection);

// Any row from purse.reconcile() stops the run.
void reconcile(Run& run, Connection& connection);

void subscribe(Run& run, Connection& connection);
void unsubscribe(Run& run, Connection& connection);

// Polls, records and acknowledges once. Returns whether there were any events.
bool consume_events(Run& run, Connection& connection);

}  // namespace workload
