// What the threads of one run share: its options, its progress, and the history that is audited.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <string>
#include <vector>

#include "books.h"
#include "calls.h"
#include "connection.h"

namespace workload {

struct Options {
  std::string conninfo;
  std::uint64_t seed = 1;
  std::int64_t operations = 10000;
  int connections = 8;
  bool keys_per_user = false;
  bool two_phase = true;
  bool sandbox = false;
  bool progress = false;
  bool every_status = false;
  std::set<std::string> tolerated;  // More SQLSTATEs that count as an outage.
};

// Begins every user id and key of a run, so that runs with different seeds can share a database.
std::string prefix_of(const Options& options);

// An entry as the outbox first offered it.
struct Event {
  std::int64_t id = 0;
  WalletId wallet;
  std::int64_t version = 0;
  Time at = 0;
  bool brings_points = false;
};

// A change of an overdraft or a limit. It writes no entry, but the wallet's row shows the version that it
// came after.
struct SettingsChange {
  Settings settings;  // All of them, as it left them.
  Time sent = 0;
  Time acknowledged = 0;
  std::int64_t earliest_version = 0;  // 0 if an attempt whose answer was lost may have made the change.
  std::int64_t latest_version = 0;
};

struct Prune {
  Time began = 0;
  Time cut = 0;
};

struct History {
  std::deque<Answer> answers;
  std::map<WalletId, std::vector<Spell>> freezes;
  std::map<WalletId, Spell> openings;  // By purse.open_wallet.
  std::map<WalletId, std::vector<SettingsChange>> settings;
  std::vector<Event> events;
  std::vector<Prune> prunes;
  std::map<WalletId, std::map<std::int64_t, Entry>> exported;  // By version. Only in a sandbox.
  std::set<Time> outages;
  std::map<std::string, std::int64_t> errors;  // By SQLSTATE.
  std::int64_t reconciliations = 0;
  std::vector<std::string> problems;  // Those seen while running.
};

struct Run {
  Options options;
  std::atomic<std::int64_t> calls{0};
  std::atomic<bool> stopping{false};
  std::mutex mutex;  // Guards the history.
  History history;
  // The clock moves only between transactions, or the audit could not tell what time a call saw. Workers
  // share `clock`, and reach it through `turnstile`, so that they cannot keep its mover waiting for ever.
  std::mutex turnstile;
  std::shared_mutex clock;
  std::int64_t days_passed = 0;  // Guarded by `clock`.
};

// Records a problem and stops the run.
void give_up(Run& run, const std::string& problem);

// Counts an error and readies the connection for another attempt. Throws if nothing excuses the
// error, or if the attempts that began at `since`, by the stopwatch, have gone on too long. Returns whether a
// commit that was under way has an unknown outcome.
bool recover(Run& run, Connection& connection, const SqlError& error, Time since);

// Repeats an action that is safe to repeat until it succeeds.
void persist(Run& run, Connection& connection, const std::function<void()>& action);

}  // namespace workload
