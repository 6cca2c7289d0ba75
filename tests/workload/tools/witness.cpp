// purse_witness CONNINFO WALLET: rushes one wallet until the server dies, while others read. Each order has a
// version of its own, so all that a client saw is lost or kept with the highest version that it saw. It
// prints "ready" once each way in which a client can learn of an order has had an answer, and in the end, for
// each:
//
//   ANSWERS HIGHEST_VERSION WAY
//
// Whatever comes back from the crash must have reached every one of those versions.
// tests/durability/durability.sh makes the wallet, the table "sales" and the consumer "witness".
#include <algorithm>
#include <iostream>
#include <mutex>
#include <thread>
#include <vector>

#include "../connection.h"

namespace workload {
namespace {

constexpr int enough = 5;  // answers

// Asks once, and returns the version that the answer vouches for, if any.
using Ask = Number (*)(Connection& connection, const std::string& user);

struct Way {
  const char* name;
  Ask ask;
  int connections;
  bool buys = false;
  std::int64_t answers = 0;
  std::int64_t highest_version = 0;
};

Number order(Connection& connection, const std::string& user) {
  return connection.run("SELECT * FROM place_order($1::text, 1, gen_random_uuid()::text, 'hash')", {user})
      .number(0, "version");
}

constexpr const char* sale =
    "INSERT INTO sales SELECT $1::text, version FROM place_order($1::text, 1, gen_random_uuid()::text, "
    "'hash') RETURNING version";

Number sell(Connection& connection, const std::string& user) {
  return connection.run(sale, {user}).number(0, "version");
}

Number sell_in_transaction(Connection& connection, const std::string& user) {
  connection.run("BEGIN");
  const Number version = order(connection, user);
  connection.run("INSERT INTO sales VALUES ($1, $2)", {user, std::to_string(version.value())});
  connection.run("COMMIT");
  return version;
}

// Runs the statements in a transaction that it rolls back, so that no commit does the waiting.
Rows try_out(Connection& connection, const char* first, const char* query, const std::string& user) {
  connection.run("BEGIN");
  connection.run(first);
  Rows rows = connection.run(query, {user});
  connection.run("ROLLBACK");
  return rows;
}

Number version_in(const Rows& rows) { return rows.size() == 0 ? std::nullopt : rows.number(0, "version"); }

// A writing statement that holds a wallet may run ahead of the disk, so it can find a key that is at risk.
Rows newest_order(Connection& connection, const std::string& user) {
  return try_out(connection, "SELECT purse.open_wallet('peek')",
                 "WITH nothing AS (DELETE FROM sales WHERE false) "
                 "SELECT idem_key, version FROM purse.journal WHERE user_id = $1 AND asset = 'points' "
                 "AND kind = 'order' ORDER BY version DESC LIMIT 1",
                 user);
}

Number view(Connection& connection, const std::string& user) {
  return version_in(connection.run("SELECT version FROM purse.wallets WHERE user_id = $1", {user}));
}

Number select(Connection& connection, const std::string& user) {
  return version_in(connection.run("SELECT max(version) AS version FROM sales WHERE user_id = $1", {user}));
}

Number lock_row(Connection& connection, const std::string& user) {
  return version_in(try_out(
      connection, "SELECT",
      "SELECT version FROM sales WHERE user_id = $1 ORDER BY version DESC LIMIT 1 FOR KEY SHARE", user));
}

Number pick(Connection& connection, const std::string& user) {
  return version_in(try_out(connection, "SELECT",
                            "UPDATE sales SET picked = true WHERE user_id = $1 AND "
                            "version = (SELECT max(version) FROM sales WHERE user_id = $1) RETURNING version",
                            user));
}

Number replay(Connection& connection, const std::string& user) {
  const Rows newest = newest_order(connection, user);
  if (newest.size() == 0) return std::nullopt;
  return connection
      .run("SELECT * FROM place_order($1::text, 1, $2, 'hash')", {user, newest.text(0, "idem_key")})
      .number(0, "version");
}

Number conflict(Connection& connection, const std::string& user) {
  const Rows newest = newest_order(connection, user);
  if (newest.size() == 0) return std::nullopt;
  const Rows receipt = connection.run("SELECT * FROM place_order($1::text, 2, $2, 'hash')",
                                      {user, newest.text(0, "idem_key")});
  return receipt.text(0, "status") == "key_conflict" ? newest.number(0, "version") : std::nullopt;
}

Number stale(Connection& connection, const std::string& user) {
  return connection
      .run("SELECT * FROM place_order($1::text, 1, 'stale', 'hash', expected_version => 0)", {user})
      .number(0, "version");
}

Number get(Connection& connection, const std::string& user) {
  return connection.run("SELECT * FROM get_wallet($1::text)", {user}).number(0, "version");
}

// Acknowledging would wait for the disk, and keep this witness from polling when it matters.
Number poll(Connection& connection, const std::string& user) {
  return connection
      .run("SELECT max(version) AS version FROM purse.poll_events('witness', 10000) WHERE user_id = $1",
           {user})
      .number(0, "version");
}

using Ways = std::vector<Way>;

void watch(Way& way, const Ways& ways, const std::string& conninfo, const std::string& user) {
  static std::mutex mutex;
  Connection connection(conninfo);
  try {
    for (;;) {
      const Number version = way.ask(connection, user);
      if (!way.buys) pause_for(10 * millisecond);
      if (!version) continue;
      const std::lock_guard<std::mutex> guard(mutex);
      way.highest_version = std::max(way.highest_version, *version);
      const auto has_enough = [](const Way& other) { return other.answers >= enough; };
      if (++way.answers == enough && std::all_of(ways.begin(), ways.end(), has_enough))
        std::cout << "ready" << std::endl;
    }
  } catch (const SqlError& error) {
    if (!error.is_outage()) std::cerr << way.name << ": " << error.what();
  }
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  using workload::Way;
  if (argc != 3) {
    std::cerr << "Usage: purse_witness CONNINFO WALLET\n";
    return 2;
  }
  workload::Ways ways = {{"place_order", workload::order, 4, true},
                         {"an order and an INSERT in one statement", workload::sell, 3, true},
                         {"a transaction with both", workload::sell_in_transaction, 3, true},
                         {"a replay", workload::replay, 1},
                         {"key_conflict", workload::conflict, 1},
                         {"stale_version", workload::stale, 1},
                         {"get_wallet", workload::get, 1},
                         {"poll_events", workload::poll, 1},
                         {"a view", workload::view, 1},
                         {"a SELECT of the sales", workload::select, 1},
                         {"a lock on a sale", workload::lock_row, 1},
                         {"a job queue's UPDATE", workload::pick, 1}};
  std::vector<std::thread> threads;
  for (Way& way : ways) {
    for (int i = 0; i < way.connections; ++i)
      threads.emplace_back([&] { workload::watch(way, ways, argv[1], argv[2]); });
  }
  for (std::thread& thread : threads) thread.join();
  for (const Way& way : ways)
    std::cout << way.answers << " " << way.highest_version << " " << way.name << "\n";
  return 0;
}
