// Keeps every part of the client busy while a script disturbs the server, and then audits the books.
//
//   client_load CONNINFO AUDIT_CONNINFO      runs until SIGTERM; exits with 1 if a promise was broken
#include <csignal>
#include <future>
#include <iostream>
#include <map>
#include <purse/purse.hpp>
#include <set>
#include <sstream>

#include "session.hpp"

namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::int64_t opening_balance = 1'000'000'000;
constexpr purse::Duration deadline = 2s;
constexpr purse::Duration slack = 3s;  // for a loaded machine

std::atomic<bool> stopping{false};

// What one thread's calls were told. It orders 1 point at a time, from a wallet named after its kind of call.
struct Outcomes {
  std::set<std::string> paid, not_written, unknown;
  Clock::duration longest{};
};

using Place = std::function<purse::Status(const purse::Order&)>;

Outcomes keep_ordering(const std::string& user, const std::string& prefix, const Place& place) {
  Outcomes outcomes;
  for (int n = 0; !stopping; ++n) {
    const std::string key = prefix + std::to_string(n);
    const auto start = Clock::now();
    try {
      (place({user, 1, key, "hash"}) == purse::Status::ok ? outcomes.paid : outcomes.not_written).insert(key);
    } catch (const purse::Error&) {
      outcomes.not_written.insert(key);
    } catch (const purse::OutcomeUnknown&) {
      outcomes.unknown.insert(key);
    }
    outcomes.longest = std::max(outcomes.longest, Clock::now() - start);
  }
  return outcomes;
}

void expect(bool holds, const std::string& broken) {
  if (!holds) throw std::runtime_error(broken);
}

// Settles what is unknown by its key, and returns how many orders the thread paid for.
std::size_t audit(purse::Client& client, Session& db, const std::string& user, const Outcomes& outcomes) {
  std::istringstream listed(
      db.run("SELECT string_agg(idem_key, ' ') FROM purse.orders WHERE user_id = '" + user + "'"));
  std::set<std::string> booked;
  for (std::string key; listed >> key;) booked.insert(key);
  expect(!outcomes.paid.empty(), user + " placed no order");
  for (const auto& key : outcomes.paid) expect(booked.count(key) == 1, key + " was acknowledged and is lost");
  for (const auto& key : outcomes.not_written)
    expect(booked.count(key) == 0, key + " failed and was charged");
  for (const auto& key : outcomes.unknown) purse::require_ok(client.place_order(user, 1, key, "hash"));
  // A lease has its wait, then a deadline to begin and another to end.
  expect(outcomes.longest < (user == "lease" ? 2 * deadline + 2s : deadline) + slack,
         user + " overran its deadline");
  return outcomes.paid.size() + outcomes.unknown.size();
}

void run(const std::string& conninfo, const std::string& audit_conninfo) {
  purse::Options options;
  options.retry = {4, deadline, 20ms, 200ms};
  purse::Client client(conninfo, options);
  purse::Batcher batcher(client);
  const auto decided = [&](purse::Strategy strategy) {
    return [&client, strategy](const purse::Order& order) {
      const auto one = [](const purse::Wallet&) { return purse::Decision{1}; };
      return client.decide_order({order.user_id, order.idem_key, order.body_hash}, one, strategy)
          .value()
          .status;
    };
  };
  const auto leased = [&](const purse::Order& order) {
    purse::Status status{};
    client.with_lease({"load"}, {1s, 1s},
                      [&](purse::Lease& lease) { status = lease.place_order(order).status; });
    return status;
  };
  const std::map<std::string, Place> kinds{
      {"single", [&](const purse::Order& order) { return client.place_order(order).status; }},
      {"batcher", [&](const purse::Order& order) { return batcher.submit(order).get().status; }},
      {"optimistic", decided(purse::Strategy::optimistic)},
      {"serialised", decided(purse::Strategy::serialised)},
      {"lease", leased}};

  std::multimap<std::string, std::future<Outcomes>> threads;
  for (const auto& kind : kinds)
    purse::Client(conninfo).credit_wallet(kind.first, opening_balance, kind.first);
  for (const auto& [user, place] : kinds) {
    for (const char* thread : {"-a-", "-b-"}) {
      threads.emplace(user, std::async(std::launch::async, keep_ordering, user, user + thread, place));
    }
  }
  for (auto& thread : threads) thread.second.wait();

  Session db(audit_conninfo);
  purse::Client patient(conninfo);
  std::map<std::string, std::int64_t> charged;
  std::size_t paid = 0, not_written = 0, unknown = 0;
  for (auto& [user, thread] : threads) {
    const Outcomes outcomes = thread.get();
    charged[user] += static_cast<std::int64_t>(audit(patient, db, user, outcomes));
    paid += outcomes.paid.size();
    not_written += outcomes.not_written.size();
    unknown += outcomes.unknown.size();
  }
  for (const auto& [user, count] : charged) {
    expect(patient.get_wallet(user).value().balance == opening_balance - count,
           user + " has a wrong balance");
  }
  expect(client.counters().connection_retries > 0, "the load met no fault");
  expect(patient.reconcile().empty(), "the books do not reconcile");
  std::cout << paid << " paid, " << not_written << " not written, " << unknown << " unknown, "
            << client.counters().connection_retries << " retries for the connection\n";
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: client_load CONNINFO AUDIT_CONNINFO\n";
    return 2;
  }
  std::signal(SIGTERM, [](int) { stopping = true; });
  try {
    run(argv[1], argv[2]);
    return 0;
  } catch (const std::exception& error) {
    std::cout << "broken: " << error.what() << '\n';
    return 1;
  }
}
