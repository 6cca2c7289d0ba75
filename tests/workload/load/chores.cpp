// The SQL of the chores. Each is safe to repeat, so each is repeated through any outage.
#include "load/chores.h"

#include "load/sandbox.h"

namespace workload {
namespace {

std::string consumer_of(const Run& run) { return prefix_of(run.options) + "auditor"; }

}  // namespace

void maintain(Run& run, Connection& connection) {
  persist(run, connection, [&] { connection.run("CALL purse.maintain()"); });
}

void reconcile(Run& run, Connection& connection) {
  persist(run, connection, [&] {
    const Rows rows = connection.run("SELECT r::text AS problem FROM purse.reconcile() r");
    for (int row = 0; row < rows.size(); ++row) {
      give_up(run, "reconcile() reports " + rows.text(row, "problem"));
    }
  });
  const std::lock_guard<std::mutex> guard(run.mutex);
  ++run.history.reconciliations;
}

void subscribe(Run& run, Connection& connection) {
  persist(run, connection, [&] { connection.run("SELECT purse.subscribe($1)", {consumer_of(run)}); });
}

void unsubscribe(Run& run, Connection& connection) {
  persist(run, connection, [&] { connection.run("SELECT purse.unsubscribe($1)", {consumer_of(run)}); });
}

bool consume_events(Run& run, Connection& connection) {
  std::vector<std::string> ids;
  persist(run, connection, [&] {
    const Rows rows =
        connection.run(std::string(select_dated) + "purse.poll_events($1, 500)", {consumer_of(run)});
    if (run.options.sandbox) export_entries(run, connection, rows);
    const std::lock_guard<std::mutex> guard(run.mutex);
    for (int row = 0; row < rows.size(); ++row) {
      ids.push_back(rows.text(row, "id"));
      const WalletId wallet = {rows.text(row, "user_id"), rows.text(row, "asset")};
      if (wallet.first.rfind(prefix_of(run.options), 0) != 0) continue;
      run.history.events.push_back({rows.number(row, "id").value(), wallet,
                                    rows.number(row, "version").value(), rows.number(row, "at").value(),
                                    rows.number(row, "delta") > 0});
    }
  });
  if (ids.empty()) return false;
  persist(run, connection, [&] {
    connection.run("SELECT purse.ack_events($1, $2)", {consumer_of(run), array_literal(ids)});
  });
  return true;
}

}  // namespace workload
