// The receipts that left no entry: declines, reads, and calls that were rolled back.
#pragma once

#include <set>
#include <vector>

#include "audit/replay.h"

namespace workload {

class Sightings {
 public:
  // Files each such receipt with the wallets that must explain it.
  Sightings(Audit& audit, Replays& wallets);

  // Checks those that may have seen the wallet at its present version.
  void check(Replay& wallet);
  // Checks the rest, once every journal has been replayed.
  void finish();

 private:
  void file(const Call& call);
  void file_with_payees(const Call& call, Time sent);
  bool explains(const Replay& wallet, Sighting& sighting);
  void check_unknown(const Call& call);

  Audit& audit_;
  Replays& wallets_;
  std::vector<const Call*> unknowns_;
  std::set<const Call*> unexplained_shortages_;
};

}  // namespace workload
