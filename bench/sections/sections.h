// The sections of the benchmark. Each holds the baseline that its figures are compared with.
#pragma once

#include "driver/options.h"
#include "driver/results.h"

namespace bench {

void run_orders(const Options& options, Results& results);
void run_headline(const Options& options, Results& results);
void run_leases(const Options& options, Results& results);
void run_edition(const Options& options, Results& results);

}  // namespace bench
