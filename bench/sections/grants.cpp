// The cases of "credits" that show an order's cost to depend only on the grants that it draws on.
#include <algorithm>
#include <memory>
#include <numeric>
#include <stdexcept>

#include "sections/sections.h"

namespace bench {
namespace {

constexpr int grant_rounds = 7;

constexpr int kept = 10;  // the grants that every wallet has left
constexpr int orders_in_a_round = 500;

// What the wallet holds beside those.
struct Crowd {
  std::string name;
  std::int64_t grants;
  bool used_up;
};

// Priorities run from 50 to 100, and neither they nor the dates follow the order of creation.
void grant(Connection& database, std::int64_t grants, std::int64_t amount) {
  database.run("SELECT count(grant_credit(1, " + std::to_string(amount) +
               ", gen_random_uuid()::text, priority => 50 + n * 7 % 51, "
               "expires_at => now() + (24 + n * 37 % 10007) * interval '1 hour')) "
               "FROM generate_series(1, " +
               std::to_string(grants) + ") n");
}

std::unique_ptr<Books> crowded_books(const Options& options, const Crowd& crowd) {
  auto books = std::make_unique<Books>(options.server, Schema::purse);
  Connection database = books->connect();
  constexpr std::int64_t step = 1'000;
  for (std::int64_t made = 0; made < crowd.grants; made += step) {
    const std::int64_t grants = std::min(step, crowd.grants - made);
    grant(database, grants, crowd.used_up ? 1 : 1'000'000'000);
    if (!crowd.used_up) continue;
    database.run("SELECT purse.require_ok(place_order(1, " + std::to_string(grants) +
                 ", gen_random_uuid()::text, 'h'))");
  }
  grant(database, kept, 1'000'000'000);
  database.run("VACUUM (ANALYZE)");
  return books;
}

// Each order takes one point from the first of the wallet's large grants. Before that it uses up `small`
// grants of one point, which are made just before it and outside the time.
Figures time_orders(const Books& books, int small) {
  Connection database = books.connect();
  database.run("SET synchronous_commit = off");  // a flush would hide the difference
  database.prepare("grant",
                   "SELECT count(grant_credit(1, 1, gen_random_uuid()::text, category => 'small', "
                   "priority => ($1::int + n * 17) % 50)) FROM generate_series(1, $2) n");
  database.prepare("order", "SELECT status FROM place_order(1, $1::int + 1, gen_random_uuid()::text, 'h')");
  const std::string count = std::to_string(small);
  std::vector<double> ms;
  for (int n = 0; n < orders_in_a_round; ++n) {
    database.call("grant", {std::to_string(n).c_str(), count.c_str()});
    const Clock::time_point start = Clock::now();
    const Rows receipt = database.call("order", {count.c_str()});
    ms.push_back(seconds_since(start) * 1'000);
    if (receipt.text(0, 0) != "ok") throw std::runtime_error("an order was declined");
  }
  if (database.number("SELECT count(*) FROM purse.grants WHERE category = 'small' AND remaining > 0") != 0) {
    throw std::runtime_error("the orders did not use the small grants up");
  }
  std::sort(ms.begin(), ms.end());
  return {{"uses_up", small},
          {"p50_ms", ms[ms.size() / 2]},
          {"mean_ms", std::accumulate(ms.begin(), ms.end(), 0.0) / orders_in_a_round}};
}

}  // namespace

std::vector<Case> grant_cases(const Options& options) {
  const std::int64_t others = std::max<std::int64_t>(options.scaled(100'000) - kept, 0);
  std::vector<Case> cases;
  for (const Crowd& crowd :
       {Crowd{"few", 0, false}, Crowd{"free", others, false}, Crowd{"used", others, true}}) {
    // Filling a wallet takes far longer than a round, so its rounds share it.
    const auto books = std::make_shared<std::unique_ptr<Books>>();
    for (const int small : {0, 3}) {
      cases.push_back(
          {"grants/" + crowd.name + "/" + std::to_string(small), grant_rounds,
           [&options, crowd, books, small] {
             if (!*books) *books = crowded_books(options, crowd);
             Figures figures{{"grants", kept + crowd.grants}, {"used_up", crowd.used_up ? crowd.grants : 0}};
             figures.update(time_orders(**books, small));
             return figures;
           }});
    }
  }
  return cases;
}

}  // namespace bench
