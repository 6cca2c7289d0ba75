// Read, decide, order: the client's three strategies at conflict rates near 1%, 5% and 20%.
//
// The conflict rate is the share of optimistic calls that need a second attempt. It is set by the
// number of wallets that the clients share.
#include <algorithm>
#include <cmath>

#include "driver/rounds.h"
#include "sections/sections.h"

namespace bench {
namespace {

constexpr int clients = 8;
constexpr Effort effort{7, 1, 0.8};  // the long warm-up lets wallets turn hot

// A call overlaps with about one call of each other client. Short runs correct that first guess.
Load load_with_conflicts(const Options& options, int percent) {
  const double wanted = percent / 100.0;
  Load load{std::to_string(percent) + "%", Load::Shape::even, (clients - 1) * 100 / percent};
  const Books books(options.server, Schema::purse);
  const Buyers buyers = optimistic_strategy().connect(books.conninfo(), clients);
  for (int step = 0; step < 2; ++step) {
    const double found = measure(buyers, load, 0.1, options.seconds.value_or(0.8)).retried;
    const double factor = std::clamp(found / wanted, 0.25, 4.0);
    load.wallets = std::max(1, static_cast<int>(std::lround(load.wallets * factor)));
  }
  show_progress("strategies: " + std::to_string(load.wallets) + " wallets for " + load.name);
  return load;
}

}  // namespace

void run_strategies(const Options& options, Results& results) {
  const Load apart{"0%", Load::Shape::apart, 100};
  std::vector<Case> cases{
      trial_case(options, options.server, {optimistic_strategy(), apart, clients, Disk::local, brief})};
  for (const int percent : {1, 5, 20}) {
    const Load load = load_with_conflicts(options, percent);
    for (const Design& design : {optimistic_strategy(), automatic_strategy(), serialised_strategy()}) {
      cases.push_back(trial_case(options, options.server, {design, load, clients, Disk::local, effort}));
    }
  }
  run_rounds(options, results, "strategies", cases);
}

}  // namespace bench
