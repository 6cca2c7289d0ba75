// purse_workload: runs a seeded random load against pg_purse, and audits it. See `usage`.
#include <getopt.h>

#include <array>
#include <csignal>
#include <iostream>
#include <random>
#include <thread>

#include "audit/audit.h"
#include "audit/pruning.h"
#include "audit/summary.h"
#include "calendar.h"
#include "load/chores.h"
#include "load/sandbox.h"
#include "load/worker.h"

namespace workload {
namespace {

constexpr const char* usage = R"(Usage: purse_workload [OPTION]...
Runs random calls against pg_purse as a superuser, then checks every receipt and the final books
against a model. The server must be on this machine. SIGTERM or SIGINT ends the load early, and the
audit still runs. Exits with 0 if all is well, 1 if not, and 2 on bad usage.

  --connect CONNINFO   where to connect, if not where the PG* variables say
  --seed N             default: random. A database takes each seed once.
  --operations N       calls to make (10000)
  --connections N      (8)
  --keys-per-user      expect a key to be unique for each user, as on Citus
  --no-two-phase       do not use PREPARE TRANSACTION
  --tolerate SQLSTATE  treat this error like a lost connection; may be repeated
  --sandbox            make this empty database a sandbox, move its clock on, and prune beside the calls
  --every-status       fail unless every verb, status, kind of entry and case of the model occurred
  --progress           print a line for each hundred calls
)";

constexpr std::size_t most_problems_shown = 20;

// Static, because the signal handler reaches it.
Run& the_run() {
  static Run run;
  return run;
}

void stop_on_signal(int /*signal*/) { the_run().stopping = true; }

Options parse(int argc, char** argv) {
  const std::array<option, 11> known = {{{"connect", required_argument, nullptr, 'd'},
                                         {"seed", required_argument, nullptr, 's'},
                                         {"operations", required_argument, nullptr, 'n'},
                                         {"connections", required_argument, nullptr, 'c'},
                                         {"keys-per-user", no_argument, nullptr, 'k'},
                                         {"no-two-phase", no_argument, nullptr, '2'},
                                         {"tolerate", required_argument, nullptr, 't'},
                                         {"sandbox", no_argument, nullptr, 'b'},
                                         {"every-status", no_argument, nullptr, 'e'},
                                         {"progress", no_argument, nullptr, 'p'},
                                         {}}};
  Options options;
  options.seed = std::random_device()();
  for (int found = 0; (found = getopt_long(argc, argv, "", known.data(), nullptr)) != -1;) {
    switch (found) {
      case 'd':
        options.conninfo = optarg;
        break;
      case 's':
        options.seed = std::stoull(optarg);
        break;
      case 'n':
        options.operations = std::stoll(optarg);
        break;
      case 'c':
        options.connections = std::stoi(optarg);
        break;
      case 'k':
        options.keys_per_user = true;
        break;
      case '2':
        options.two_phase = false;
        break;
      case 't':
        options.tolerated.insert(optarg);
        break;
      case 'b':
        options.sandbox = true;
        break;
      case 'e':
        options.every_status = true;
        break;
      case 'p':
        options.progress = true;
        break;
      default:
        throw std::invalid_argument("unknown option");
    }
  }
  if (optind != argc || options.operations < 1 || options.connections < 1) {
    throw std::invalid_argument("bad argument");
  }
  return options;
}

std::thread start(Run& run, const std::function<void()>& job) {
  return std::thread([&run, job] {
    try {
      job();
    } catch (const std::exception& error) {
      give_up(run, error.what());
    }
  });
}

// Repeats a chore until the run stops, resting so that it takes a small share of the time.
std::thread start_chore(Run& run, const std::function<void(Run&, Connection&)>& chore, int rest_per_work) {
  return start(run, [&run, chore, rest_per_work] {
    Connection connection(run.options.conninfo);
    while (!run.stopping) {
      const Time began = stopwatch();
      chore(run, connection);
      const Time resume = stopwatch() + (stopwatch() - began) * rest_per_work;
      do {
        pause_for(50 * millisecond);
      } while (!run.stopping && stopwatch() < resume);
    }
  });
}

void put_under_load(Run& run) {
  std::vector<std::thread> chores;
  chores.push_back(start_chore(run, maintain, 5));
  chores.push_back(start_chore(run, reconcile, 10));
  chores.push_back(start_chore(run, consume_events, 1));
  if (run.options.sandbox) {
    chores.push_back(start_chore(run, move_clock, 1));
    chores.push_back(start_chore(run, prune, 2));
  }
  Gossip gossip;
  std::vector<std::thread> workers;
  workers.reserve(static_cast<std::size_t>(run.options.connections));
  for (int i = 0; i < run.options.connections; ++i) {
    workers.push_back(start(run, [&run, &gossip, i] { work(run, gossip, i); }));
  }
  for (std::thread& worker : workers) worker.join();
  run.stopping = true;
  for (std::thread& chore : chores) chore.join();
}

// Lets the short lives end, so that hardly anything falls due while the books are read.
Books close_books(Run& run, Connection& connection) {
  const std::string prefix = prefix_of(run.options);
  Books books;
  pause_for(longest_short_life);
  persist(run, connection, [&] { books.before_maintain = read_views(connection, prefix); });
  reconcile(run, connection);
  maintain(run, connection);
  while (consume_events(run, connection)) {
  }
  unsubscribe(run, connection);
  if (run.options.sandbox) prune(run, connection);
  reconcile(run, connection);
  persist(run, connection, [&] {
    books.views = read_views(connection, prefix);
    books.requests = read_requests(connection, prefix);
  });
  if (run.options.sandbox) books.balances_at_cut = read_balances_at_cut(run, connection, books.views);
  return books;
}

std::vector<std::string> run_and_audit(Run& run) {
  const std::string prefix = prefix_of(run.options);
  Connection connection(run.options.conninfo);
  if (!read_views(connection, prefix).wallets.empty()) return {"this database has already run this seed"};
  if (run.options.sandbox) start_sandbox(run, connection);
  subscribe(run, connection);
  const Time began = stopwatch();
  put_under_load(run);
  if (!run.history.problems.empty()) return run.history.problems;

  const Time loaded = stopwatch();
  const Books books = close_books(run, connection);
  Journals kept;
  persist(run, connection, [&] { kept = read_journals(connection, prefix); });

  const Time read = stopwatch();
  open_calendar(run);
  Audit audit{run.options, run.history, books, run.history.problems};
  audit.journals = whole_journals(audit, std::move(kept));
  audit_statements(audit);
  audit_keys(audit);
  audit_wallets(audit);
  audit_events(audit);
  summarize(audit);
  std::cout << "load " << (loaded - began) / millisecond << " ms, reading " << (read - loaded) / millisecond
            << " ms, audit " << (stopwatch() - read) / millisecond << " ms\n";
  return audit.problems;
}

int report(const Run& run, const std::vector<std::string>& problems) {
  for (std::size_t i = 0; i < problems.size() && i < most_problems_shown; ++i) {
    std::cout << "problem: " << problems[i] << "\n";
  }
  std::cout << (problems.empty() ? "passed" : "FAILED") << " with --seed " << run.options.seed << ": "
            << run.calls << " calls, " << problems.size() << " problems\n";
  return problems.empty() ? 0 : 1;
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  workload::Run& run = workload::the_run();
  try {
    run.options = workload::parse(argc, argv);
  } catch (const std::logic_error&) {
    std::cerr << workload::usage;
    return 2;
  }
  (void)std::signal(SIGTERM, workload::stop_on_signal);
  (void)std::signal(SIGINT, workload::stop_on_signal);
  std::cout << "seed " << run.options.seed << std::endl;
  try {
    return workload::report(run, workload::run_and_audit(run));
  } catch (const std::exception& error) {
    return workload::report(run, {error.what()});
  }
}
