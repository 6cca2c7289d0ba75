// purse_shopper CONNINFO USER: places orders through the C++ client, from several threads, until SIGTERM,
// and prints "KEY|ORDER_ID" for each. It leaves all retrying to the client: any exception is a failure.
#include <atomic>
#include <chrono>
#include <csignal>
#include <iostream>
#include <mutex>
#include <purse/purse.hpp>
#include <thread>
#include <vector>

namespace {

constexpr int thread_count = 4;

std::atomic<bool> stopping{false};
std::atomic<bool> failed{false};
std::atomic<long> orders{0};
std::mutex output;

void shop(purse::Client& client, const std::string& user) {
  try {
    while (!stopping) {
      const std::string key = user + "-" + std::to_string(++orders);
      const purse::Receipt receipt = purse::require_ok(client.place_order(user, 1, key, "hash"));
      const std::lock_guard<std::mutex> guard(output);
      std::cout << key << "|" << receipt.id.value() << std::endl;
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    failed = true;
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "Usage: purse_shopper CONNINFO USER\n";
    return 2;
  }
  (void)std::signal(SIGTERM, [](int /*signal*/) { stopping = true; });
  purse::Options options;
  options.retry.max_attempts = 1000;
  options.retry.deadline = std::chrono::minutes(3);
  purse::Client client(argv[1], options);

  std::vector<std::thread> threads;
  threads.reserve(thread_count);
  for (int i = 0; i < thread_count; ++i) threads.emplace_back(shop, std::ref(client), argv[2]);
  for (std::thread& thread : threads) thread.join();
  std::cerr << "connection retries: " << client.counters().connection_retries << "\n";
  return failed ? 1 : 0;
}
