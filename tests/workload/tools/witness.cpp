// purse_witness WALLET: rushes one wallet until the server dies, and prints, for each way in which a
// client can learn of an order, the highest version of the wallet that it was told of:
//
//   WAY ANSWERS HIGHEST_VERSION
//
// Whatever comes back from the crash must have reached every one of those versions.
// The wallet must exist, and the consumer "witness" must be subscribed.
#include <algorithm>
#include <array>
#include <iostream>
#include <mutex>
#include <thread>
#include <vector>

#include "../connection.h"

namespace workload {
namespace {

constexpr int buyers = 16;

// Asks once, and returns the version that the answer vouches for, if any.
using Ask = Number (*)(Connection& connection, const std::string& user);

struct Way {
  const char* name;
  Ask ask;
  int connections;
  std::int64_t answers = 0;
  std::int64_t highest_version = 0;
};

Number order(Connection& connection, const std::string& user) {
  return connection.run("SELECT * FROM place_order($1::text, 1, gen_random_uuid()::text, 'hash')", {user})
      .number(0, "version");
}

// A plain SELECT may run ahead of the disk, which makes it the way to find a key that is at risk.
Rows newest_order(Connection& connection, const std::string& user) {
  return connection.run(
      "SELECT idem_key, version FROM purse.journal WHERE user_id = $1 AND asset = 'points' "
      "AND kind = 'order' ORDER BY version DESC LIMIT 1",
      {user});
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

void watch(Way& way, const std::string& user, std::mutex& mutex) {
  Connection connection("");
  try {
    for (;;) {
      const Number version = way.ask(connection, user);
      if (way.ask != order) pause_for(10 * millisecond);
      if (!version) continue;
      const std::lock_guard<std::mutex> guard(mutex);
      ++way.answers;
      way.highest_version = std::max(way.highest_version, *version);
    }
  } catch (const SqlError& error) {
    if (!error.is_outage()) std::cerr << way.name << ": " << error.what();
  }
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  using workload::Way;
  if (argc != 2) {
    std::cerr << "Usage: purse_witness WALLET\n";
    return 2;
  }
  const std::string user = argv[1];
  std::array<Way, 6> ways = {{{"place_order", workload::order, workload::buyers},
                              {"replay", workload::replay, 2},
                              {"key_conflict", workload::conflict, 2},
                              {"stale_version", workload::stale, 2},
                              {"get_wallet", workload::get, 2},
                              {"poll_events", workload::poll, 1}}};
  std::mutex mutex;
  std::vector<std::thread> threads;
  for (Way& way : ways) {
    for (int i = 0; i < way.connections; ++i) {
      threads.emplace_back([&way, &user, &mutex] { workload::watch(way, user, mutex); });
    }
  }
  for (std::thread& thread : threads) thread.join();
  for (const Way& way : ways)
    std::cout << way.name << " " << way.answers << " " << way.highest_version << "\n";
  return 0;
}
