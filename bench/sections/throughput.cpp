// The sections that put designs, or two builds, side by side at the same loads.
#include <set>
#include <stdexcept>

#include "driver/rounds.h"
#include "sections/sections.h"

namespace bench {
namespace {

constexpr int many_clients = 32;
constexpr int batch_clients = 2;

// The cases that report/targets.jq takes its ratios from.
bool has_target(const std::string& name) {
  static const std::set<std::string> names{
      "plpgsql/spread/32/local", "purse/spread/32/local", "batches/spread/2/local",
      "batcher/spread/1/local",  "plpgsql/one/32/local",  "purse/one/32/local",
      "batcher/one/1/local",     "plpgsql/one/32/slow",   "purse/one/32/slow"};
  return names.count(name) == 1;
}

// In an order that keeps the cases to be compared next to each other.
std::vector<Trial> order_trials(const Options& options) {
  const std::vector<Design> designs{app_transaction(), redis_lock(options.redis_port), version_column(),
                                    plpgsql_function(), purse_single()};
  std::vector<Trial> trials;
  for (const Disk disk : {Disk::local, Disk::slow}) {
    for (const Load& load : {spread(), skewed(), one_wallet()}) {
      for (const int clients : {1, many_clients}) {
        for (const Design& design : designs) trials.push_back({design, load, clients, disk});
      }
      trials.push_back({plpgsql_batches(), load, batch_clients, disk});
      trials.push_back({purse_batches(), load, batch_clients, disk});
      if (disk == Disk::local && load.shape != Load::Shape::zipf) {
        trials.push_back({purse_batcher(), load, 1, disk});
      }
    }
  }
  return trials;
}

std::vector<Case> order_cases(const Options& options, bool targets_only) {
  std::vector<Case> cases;
  for (Trial& trial : order_trials(options)) {
    if (has_target(name_of(trial))) {
      trial.effort = thorough;
    } else if (targets_only) {
      continue;
    }
    cases.push_back(trial_case(options, options.server, trial));
  }
  return cases;
}

}  // namespace

void run_orders(const Options& options, Results& results) {
  run_rounds(options, results, "orders", order_cases(options, false));
}

void run_targets(const Options& options, Results& results) {
  run_rounds(options, results, "orders", order_cases(options, true));
}

void run_leases(const Options& options, Results& results) {
  constexpr Effort effort{3, 1, 0.5};  // the client connects during the warm-up
  std::vector<Case> cases;
  for (const Disk disk : {Disk::local, Disk::slow}) {
    for (const Load& load : {spread(), one_wallet()}) {
      for (const Design& design : {redis_lock(options.redis_port), purse_lease()}) {
        cases.push_back(trial_case(options, options.server, {design, load, many_clients, disk, effort}));
      }
    }
  }
  run_rounds(options, results, "leases", cases);
}

void run_edition(const Options& options, Results& results) {
  show_progress("opening the SQL edition's wallets");
  create_edition_template(options.server, options.edition_file);
  const Design single{"edition", Schema::edition, purse_single().connect};
  const Design batches{"edition_batches", Schema::edition, purse_batches().connect};
  std::vector<Case> cases;
  for (const Load& load : {spread(), one_wallet()}) {
    for (const Design& design : {plpgsql_function(), single}) {
      cases.push_back(
          trial_case(options, options.server, {design, load, many_clients, Disk::local, thorough}));
    }
  }
  for (const Design& design : {plpgsql_batches(), batches}) {
    cases.push_back(
        trial_case(options, options.server, {design, spread(), batch_clients, Disk::local, thorough}));
  }
  run_rounds(options, results, "edition", cases);
}

void run_compare(const Options& options, Results& results) {
  if (options.other_server.empty()) throw std::runtime_error("needs --compare TREE");
  constexpr Effort effort{9, 2, 0.3};  // the differences looked for are small
  Design other = purse_single();
  other.name = "other";
  std::vector<Case> cases;
  for (const Load& load : {spread(), one_wallet()}) {
    const Trial ours{purse_single(), load, many_clients, Disk::local, effort};
    const Trial theirs{other, load, many_clients, Disk::local, effort};
    cases.push_back(trial_case(options, options.server, ours));
    cases.push_back(trial_case(options, options.other_server, theirs));
  }
  run_rounds(options, results, "compare", cases);
}

}  // namespace bench
