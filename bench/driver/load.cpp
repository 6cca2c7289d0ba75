// See load.h.
#include "driver/load.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace bench {
namespace {

std::uint64_t next_seed() {
  static std::atomic<std::uint64_t> seed{0};
  return ++seed;
}

// Element n is the sum of 1/k for k up to n + 1.
std::vector<double> harmonic_sums() {
  std::vector<double> sums;
  sums.reserve(wallet_count);
  double sum = 0;
  for (int wallet = 1; wallet <= wallet_count; ++wallet) sums.push_back(sum += 1.0 / wallet);
  return sums;
}

}  // namespace

OrderSource::OrderSource(Load load) : load_(std::move(load)), random_(next_seed()) {}

Order OrderSource::next() {
  Order order{std::to_string(next_wallet()), between(1, 100), random_hex(), random_hex()};
  for (const std::size_t dash : {8U, 13U, 18U, 23U}) order.key.insert(dash, 1, '-');
  return order;
}

void OrderSource::back_off(std::chrono::microseconds longest) {
  const int pause = between(0, static_cast<int>(longest.count()));
  std::this_thread::sleep_for(std::chrono::microseconds(pause));
}

int OrderSource::between(int low, int high) { return std::uniform_int_distribution<int>(low, high)(random_); }

int OrderSource::next_wallet() {
  if (load_.shape == Load::Shape::even) return between(1, load_.wallets);
  static const std::vector<double> sums = harmonic_sums();
  const double point = std::uniform_real_distribution<double>(0, sums.back())(random_);
  return 1 + static_cast<int>(std::lower_bound(sums.begin(), sums.end(), point) - sums.begin());
}

std::string OrderSource::random_hex() {
  std::string hex;
  hex.reserve(36);
  for (int word = 0; word < 2; ++word) {
    std::uint64_t bits = random_();
    for (int digit = 0; digit < 16; ++digit, bits >>= 4) hex += "0123456789abcdef"[bits & 15];
  }
  return hex;
}

}  // namespace bench
