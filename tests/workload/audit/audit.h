// The audit of a finished run. It takes two things from the server on trust, and only within what
// the clients saw: the order of each wallet's entries, and the time of each. The rest must follow
// from the requests and the model.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "books.h"
#include "run.h"

namespace workload {

// The call that spent a key, or the replay that stands in for one whose answer was lost.
struct Decision {
  const Call* call = nullptr;
  Time sent = never;
  Time acknowledged = never;
  bool listed = false;  // In purse.requests.
};

struct Audit {
  const Options& options;
  const History& history;
  const Books& books;
  std::vector<std::string> problems;
  Journals journals{};  // With the pruned entries put back.
  std::set<std::int64_t> pruned_entries{};
  std::map<std::string, Decision> decisions{};   // By scoped_key.
  std::map<std::string, std::int64_t> counts{};  // For the summary.
};

// A key, with its user where keys are per user.
std::string scoped_key(const Audit& audit, const std::string& user, const std::string& key);

// Null if the key was never spent.
const Decision* decision_for(const Audit& audit, const std::string& user, const std::string& key);

// Records a wrong receipt. A receipt that is rolled back is not final, and may rest on a commit that
// a crash then takes away, so just before an outage such a one is only counted as excused.
void fault(Audit& audit, const Call& call, const std::string& why);
void fault(Audit& audit, const WalletId& wallet, const std::string& why);

// Each receipt has the shape of its status, and each batch keeps its order and its promise.
void audit_statements(Audit& audit);
// Each key is decided once, and replays, conflicts and purse.requests agree. Fills `decisions`.
void audit_keys(Audit& audit);
// Each journal, each receipt that shows a wallet, and the final views follow from the model.
void audit_wallets(Audit& audit);
// The outbox offered every entry and nothing else, each wallet's in order.
void audit_events(Audit& audit);

}  // namespace workload
