// Puts random requests together into statements and transactions.
#pragma once

#include <vector>

#include "load/requests.h"
#include "load/statements.h"

namespace workload {

enum class Ending { autocommit, commit, rollback, commit_prepared, rollback_prepared };

struct Plan {
  std::vector<Statement> statements;
  Ending ending = Ending::autocommit;
  const char* isolation = nullptr;  // Null for READ COMMITTED.
};

class Generator {
 public:
  Generator(const Options& options, Gossip& gossip, Requests& requests)
      : options_(options), gossip_(gossip), requests_(requests) {}

  Plan next_plan();
  // Verbs that, one after another on a new wallet, often reach a rule that random calls seldom do.
  std::vector<Verb> next_story();
  Plan story_step(Verb verb, const WalletId& wallet);
  void learn(const Call& call);

 private:
  bool chance(int percent) { return requests_.chance(percent); }
  Statement single(const WalletId& wallet);
  Statement batch(bool undone);
  Statement statement(const WalletId& wallet, bool undone);

  const Options& options_;
  Gossip& gossip_;
  Requests& requests_;
};

}  // namespace workload
