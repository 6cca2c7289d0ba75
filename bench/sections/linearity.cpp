// The sections that show a cost not to grow: with the calls in a transaction, the credits in a
// wallet, or the calls that a backend has served.
#include <algorithm>

#include "driver/rounds.h"
#include "sections/sections.h"

namespace bench {
namespace {

// SQL for an order of 1 point, with the number n for its key and its turn among `wallets`.
std::string nth_order(int wallets) {
  return "place_order(1 + n % " + std::to_string(wallets) + ", 1, md5(n::text), md5('latte'))";
}

Figures time_one_transaction(const Options& options, std::int64_t calls, const Load& load) {
  Books books(options.server, Schema::purse);
  Connection database = books.connect();
  const Clock::time_point start = Clock::now();
  database.run("BEGIN");
  database.run("SELECT count(" + nth_order(load.wallets) + ") FROM generate_series(1, " +
               std::to_string(calls) + ") n");
  const std::int64_t locks = database.number("SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid()");
  database.run("COMMIT");
  const double elapsed = seconds_since(start);
  books.check_totals({calls, calls});
  books.audit();
  return {{"load", load.name}, {"calls", calls}, {"elapsed", elapsed}, {"locks", locks}};
}

// The loops are short because PostgreSQL 15 keeps 24 bytes for each COMMIT of any write until a DO block
// ends.
void commit_each_order(Connection& database, std::int64_t first, std::int64_t last) {
  constexpr std::int64_t loop = 1'000;
  for (; first <= last; first += loop) {
    database.run("DO $$ BEGIN FOR n IN " + std::to_string(first) + ".." +
                 std::to_string(std::min(first + loop - 1, last)) + " LOOP PERFORM " +
                 nth_order(wallet_count) + "; COMMIT; END LOOP; END $$");
  }
}

Figures memory_after(Connection& database, std::int64_t calls) {
  // RssAnon leaves out the shared buffers that the backend has touched.
  const Rows memory = database.run(
      "SELECT sum(total_bytes) / 1024, "
      "substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\\s*(\\d+)') "
      "FROM pg_backend_memory_contexts");
  return {{"calls", calls}, {"contexts_kib", memory.number(0, 0)}, {"private_kib", memory.number(0, 1)}};
}

}  // namespace

void run_transaction(const Options& options, Results& results) {
  std::vector<Case> cases;
  for (const Load& load : {one_wallet(), spread()}) {
    for (const std::int64_t calls : {options.scaled(10'000), options.scaled(100'000)}) {
      cases.push_back({load.name + "/" + std::to_string(calls), brief.rounds,
                       [&options, calls, load] { return time_one_transaction(options, calls, load); }});
    }
  }
  run_rounds(options, results, "transaction", cases);
}

void run_credits(const Options& options, Results& results) {
  std::vector<Case> cases = grant_cases(options);
  for (const int credits : {10, 10'000}) {
    // Each credit outlasts the run, so every order draws on exactly one.
    const std::string top_up =
        "SELECT count(credit_wallet(1, 1000000000, 'credit-' || n, "
        "expires_at => now() + n * interval '1 hour')) FROM generate_series(1, " +
        std::to_string(credits) + ") n";
    const Load load{std::to_string(credits), Load::Shape::even, 1};
    cases.push_back(trial_case(options, options.server, {purse_single(), load}, top_up));
  }
  run_rounds(options, results, "credits", cases);
}

// The calls come from loops in the server, each in a transaction of its own. This section times
// nothing, so its commits do not wait for the disk.
void run_memory(const Options& options, Results& results) {
  constexpr int steps = 5;
  const std::int64_t step = options.scaled(1'000'000 / steps);
  Books books(options.server, Schema::purse);
  Connection database = books.connect();
  database.run("SET synchronous_commit = off");
  memory_after(database, 0);  // this query fills caches of its own
  for (std::int64_t calls = step; calls <= step * steps; calls += step) {
    commit_each_order(database, calls - step + 1, calls);
    Figures figures{{"case", std::to_string(calls)}};
    figures.update(memory_after(database, calls));
    results.write("memory", figures);
    show_progress("memory " + figures.dump());
  }
  books.check_totals({step * steps, step * steps});
  books.audit();
}

}  // namespace bench
