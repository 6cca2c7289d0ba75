// The sections of the benchmark. Each holds the baseline that its figures are compared with.
#pragma once

#include "driver/options.h"
#include "driver/results.h"
#include "driver/rounds.h"

namespace bench {

// throughput.cpp
void run_orders(const Options& options, Results& results);
void run_headline(const Options& options, Results& results);
void run_leases(const Options& options, Results& results);
void run_edition(const Options& options, Results& results);

// strategies.cpp
void run_strategies(const Options& options, Results& results);

// linearity.cpp
void run_transaction(const Options& options, Results& results);
void run_credits(const Options& options, Results& results);
void run_memory(const Options& options, Results& results);

// grants.cpp
std::vector<Case> grant_cases(const Options& options);  // part of credits

// growth.cpp
void run_growth(const Options& options, Results& results);

}  // namespace bench
