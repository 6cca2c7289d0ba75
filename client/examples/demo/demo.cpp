// What `make demo` shows. It connects by the PG* environment to an empty database that has pg_purse, and
// exits with status 1 if any outcome is not the promised one.
#include <atomic>
#include <future>
#include <iostream>
#include <pqxx/pqxx>
#include <purse/purse.hpp>
#include <string>
#include <vector>

namespace {

void expect(bool holds, const std::string& promise) {
  if (!holds) throw std::runtime_error("expected " + promise);
}

void show(const std::string& call, const purse::Receipt& receipt) {
  std::cout << "   " << call << " -> " << receipt.status;
  if (receipt.id) std::cout << ", id " << *receipt.id;
  if (receipt.balance) std::cout << ", balance " << *receipt.balance;
  std::cout << (receipt.replayed ? ", replayed\n" : "\n");
}

// Returns the key of the order that was paid, and its receipt.
std::pair<std::string, purse::Receipt> race_two_orders(purse::Client& client) {
  std::cout << "1. Two simultaneous orders of 7000 on a balance of 10000\n";
  show("credit_wallet(42, 10000, topup-1)", purse::require_ok(client.credit_wallet("42", 10000, "topup-1")));
  const auto order = [&](const char* key) { return client.place_order("42", 7000, key, "latte"); };
  auto first_call = std::async(std::launch::async, order, "order-1");
  auto second_call = std::async(std::launch::async, order, "order-2");
  const purse::Receipt first = first_call.get();
  const purse::Receipt second = second_call.get();
  show("place_order(42, 7000, order-1, latte)", first);
  show("place_order(42, 7000, order-2, latte)", second);

  const bool first_won = first.status == purse::Status::ok;
  const purse::Receipt& paid = first_won ? first : second;
  const purse::Receipt& declined = first_won ? second : first;
  expect(paid.status == purse::Status::ok && declined.status == purse::Status::insufficient_funds,
         "one ok and one insufficient_funds");
  expect(client.get_wallet("42").value().balance == 3000, "3000 left");
  return {first_won ? "order-1" : "order-2", paid};
}

void reuse_key(purse::Client& client, const std::string& key, const purse::Receipt& paid) {
  std::cout << "\n2. The same request again gets the same receipt, and is not charged\n";
  const purse::Receipt replay = client.place_order("42", 7000, key, "latte");
  show("place_order(42, 7000, " + key + ", latte)", replay);
  expect(replay.replayed && replay.id == paid.id && replay.balance == 3000, "a replay of the first receipt");

  std::cout << "\n3. The same key on another request is refused\n";
  const purse::Receipt conflict = client.place_order("42", 7000, key, "mocha");
  show("place_order(42, 7000, " + key + ", mocha)", conflict);
  expect(conflict.status == purse::Status::key_conflict, "key_conflict");
  expect(client.get_wallet("42").value().balance == 3000, "still 3000 left");
}

void rush(purse::Client& client, int buyers) {
  constexpr int stock = 1000;
  constexpr int orders = 1600;
  std::cout << "\n4. A rush: " << buyers << " connections place " << orders
            << " orders of 1 on one wallet that holds " << stock << '\n';
  purse::require_ok(client.credit_wallet("flash-sale", stock, "stock-1"));

  std::atomic<int> next{0};
  std::atomic<int> paid{0};
  std::atomic<int> declined{0};
  const auto buy = [&] {
    for (int n = next++; n < orders; n = next++) {
      const purse::Status status =
          client.place_order("flash-sale", 1, "rush-" + std::to_string(n), "mug").status;
      if (status == purse::Status::ok) ++paid;
      if (status == purse::Status::insufficient_funds) ++declined;
    }
  };
  std::vector<std::future<void>> running(buyers);
  for (auto& buyer : running) buyer = std::async(std::launch::async, buy);
  for (auto& buyer : running) buyer.get();

  const std::int64_t left = client.get_wallet("flash-sale").value().balance;
  std::cout << "   " << paid << " ok, " << declined << " insufficient_funds, balance " << left << '\n';
  expect(paid == stock && declined == orders - stock && left == 0, "the stock to be sold exactly once");
}

void show_contention() {
  const std::string query = "SELECT * FROM purse.contention WHERE user_id = 'flash-sale'";
  std::cout << "\n   " << query << '\n';
  pqxx::connection connection;
  const pqxx::result rows = pqxx::nontransaction(connection).exec(query);
  expect(rows.size() == 1, "a row in purse.contention");
  for (const auto& field : rows[0]) {
    const std::string name = field.name();
    std::cout << "     " << name << std::string(name.size() < 17 ? 17 - name.size() : 1, ' ') << field.c_str()
              << '\n';
  }
  expect(rows[0]["hot"].as<bool>(), "the wallet to be hot");
}

}  // namespace

int main() {
  try {
    purse::Options options;
    options.pool_size = 16;
    purse::Client client("", options);
    const auto [key, paid] = race_two_orders(client);
    reuse_key(client, key, paid);
    rush(client, static_cast<int>(options.pool_size));
    show_contention();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "demo failed: " << error.what() << '\n';
    return 1;
  }
}
