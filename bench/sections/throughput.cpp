// The sections that put designs, or two builds, side by side at the same loads.
#include <stdexcept>

#include "driver/rounds.h"
#include "sections/sections.h"

namespace bench {
namespace {

constexpr int many_clients = 32;
constexpr int batch_clients = 2;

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

void run_trials(const Options& options, Results& results, const char* section,
                const std::vector<Trial>& trials) {
  std::vector<Case> cases;
  cases.reserve(trials.size());
  for (const Trial& trial : trials) cases.push_back(trial_case(options, options.server, trial));
  run_rounds(options, results, section, cases);
}

}  // namespace

void run_orders(const Options& options, Results& results) {
  run_trials(options, results, "orders", order_trials(options));
}

// Each baseline runs next to the cases that are compared with it.
void run_headline(const Options& options, Results& results) {
  const auto trial = [](const Design& design, const Load& load, Disk disk = Disk::local,
                        int clients = many_clients) {
    return Trial{design, load, clients, disk, sustained};
  };
  run_trials(
      options, results, "headline",
      {trial(plpgsql_function(), one_wallet()), trial(purse_single(), one_wallet()),
       trial(beside_old_snapshot(purse_single()), one_wallet()),
       trial(plpgsql_function(), one_wallet(), Disk::slow), trial(purse_single(), one_wallet(), Disk::slow),
       trial(plpgsql_in_transaction(), one_wallet(), Disk::slow),
       trial(purse_in_transaction(), one_wallet(), Disk::slow), trial(purse_with_details(), spread()),
       trial(purse_single(), spread()), trial(plpgsql_function(), spread()), trial(purse_holds(), spread()),
       trial(purse_batches(), spread(), Disk::local, batch_clients)});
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
  constexpr Effort effort{7, 3, 1.5};  // each backend compiles the edition's functions during the warm-up
  std::vector<Case> cases;
  for (const Load& load : {spread(), one_wallet()}) {
    for (const Design& design : {plpgsql_function(), single}) {
      cases.push_back(trial_case(options, options.server, {design, load, many_clients, Disk::local, effort}));
    }
  }
  for (const Design& design : {plpgsql_batches(), batches}) {
    cases.push_back(
        trial_case(options, options.server, {design, spread(), batch_clients, Disk::local, effort}));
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
