// The sections that put designs, or two builds, side by side at the same loads.
#include "driver/rounds.h"
#include "sections/sections.h"

namespace bench {
namespace {

constexpr int many_clients = 32;
constexpr int batch_clients = 2;

}  // namespace

// In an order that keeps the cases to be compared next to each other.
void run_orders(const Options& options, Results& results) {
  const std::vector<Design> designs{app_transaction(), redis_lock(options.redis_port), version_column(),
                                    plpgsql_function(), purse_single()};
  std::vector<Case> cases;
  for (const Disk disk : {Disk::local, Disk::slow}) {
    for (const Load& load : {spread(), skewed(), one_wallet()}) {
      for (const int clients : {1, many_clients}) {
        for (const Design& design : designs)
          cases.push_back(trial_case(options, options.server, {design, load, clients, disk}));
      }
    }
  }
  run_rounds(options, results, "orders", cases);
}

// Each baseline runs next to the cases that are compared with it. So does each case of the other tree, if
// there is one. The runs are then short, so that both meet the machine in the same state.
void run_headline(const Options& options, Results& results) {
  const bool compares = !options.other_server.empty();
  const Effort effort = compares ? side_by_side : sustained;
  std::vector<Case> cases;
  const auto ours = [&](const Design& design, const Load& load, Disk disk, int clients = many_clients) {
    cases.push_back(trial_case(options, options.server, {design, load, clients, disk, effort}));
  };
  const auto theirs = [&](Design design, const Load& load, Disk disk, int clients = many_clients) {
    design.name = "other_" + design.name;
    if (compares)
      cases.push_back(trial_case(options, options.other_server, {design, load, clients, disk, effort}));
  };
  const auto both = [&](const Design& design, const Load& load, Disk disk, int clients = many_clients) {
    ours(design, load, disk, clients);
    theirs(design, load, disk, clients);
  };
  theirs(always_flushing_late(purse_in_transaction()), one_wallet(), Disk::slow);
  both(purse_in_transaction(), one_wallet(), Disk::slow);
  ours(plpgsql_in_transaction(), one_wallet(), Disk::slow);
  both(purse_with_fee(), spread(), Disk::slow);
  ours(plpgsql_in_statement(), one_wallet(), Disk::slow);
  both(purse_in_statement(), one_wallet(), Disk::slow);
  for (const Disk disk : {Disk::slow, Disk::local}) {
    ours(plpgsql_function(), one_wallet(), disk);
    both(purse_single(), one_wallet(), disk);
  }
  ours(beside_old_snapshot(purse_single()), one_wallet(), Disk::local);
  ours(purse_with_details(), spread(), Disk::local);
  ours(purse_holds(), spread(), Disk::local);
  ours(plpgsql_function(), spread(), Disk::local);
  both(purse_single(), spread(), Disk::local);
  both(purse_batches(), spread(), Disk::local, batch_clients);
  run_rounds(options, results, "headline", cases);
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

}  // namespace bench
