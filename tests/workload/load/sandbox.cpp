// The SQL of a sandbox's chores.
#include "load/sandbox.h"

#include "load/statements.h"

namespace workload {
namespace {

constexpr std::int64_t calls_per_day = 10;
constexpr Time kept = 91 * day;

}  // namespace

void start_sandbox(Run& run, Connection& connection) {
  persist(run, connection, [&] { connection.run("SELECT purse.start_sandbox()"); });
}

void move_clock(Run& run, Connection& connection) {
  const std::lock_guard<std::mutex> turn(run.turnstile);
  const std::lock_guard<std::shared_mutex> alone(run.clock);
  const std::int64_t days = run.calls / calls_per_day;
  if (days == run.days_passed) return;
  const Time step = (days - run.days_passed) * day;
  // The condition makes it safe to repeat.
  persist(run, connection, [&] {
    connection.run("SELECT purse.advance_clock($1) WHERE purse.now() < $2",
                   {interval(step), timestamp(clock_now() + day / 2)});
  });
  advance_clock(step);
  run.days_passed = days;
}

void prune(Run& run, Connection& connection) {
  const Time now = clock_now();
  {
    const std::lock_guard<std::mutex> guard(run.mutex);
    run.history.prunes.push_back({now, now - kept});
  }
  persist(run, connection, [&] { connection.run("CALL purse.prune($1)", {timestamp(now - kept)}); });
}

std::map<WalletId, Number> read_balances_at_cut(Run& run, Connection& connection, const Views& views) {
  const std::string cut = timestamp(run.history.prunes.back().cut);
  std::map<WalletId, Number> balances;
  for (const auto& shown : views.wallets) {
    const WalletId& wallet = shown.first;
    persist(run, connection, [&] {
      balances[wallet] =
          connection
              .run("SELECT purse.balance_at($1::text, $2, $3) AS balance", {wallet.first, cut, wallet.second})
              .number(0, "balance");
    });
  }
  return balances;
}

void export_entries(Run& run, Connection& connection, const Rows& events) {
  const Journals journals = with_allocations(connection, events);
  const std::lock_guard<std::mutex> guard(run.mutex);
  for (const auto& [wallet, journal] : journals) {
    for (const Entry& entry : journal) run.history.exported[wallet].emplace(entry.version, entry);
  }
}

}  // namespace workload
