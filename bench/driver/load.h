// The orders that a client places: which wallets they fall on, their amounts and their keys.
#pragma once

#include <chrono>
#include <cstdint>
#include <random>
#include <string>

namespace bench {

// Wallets are named "1" to "100000".
constexpr int wallet_count = 100'000;

struct Load {
  enum class Shape {
    even,  // any of the first `wallets`
    zipf,  // wallet n in proportion to 1/n
  };
  std::string name;
  Shape shape = Shape::even;
  int wallets = wallet_count;
};

inline Load spread() { return {"spread", Load::Shape::even, wallet_count}; }
inline Load skewed() { return {"skewed", Load::Shape::zipf, wallet_count}; }
inline Load one_wallet() { return {"one", Load::Shape::even, 1}; }

struct Order {
  std::string user;
  std::int64_t amount = 0;
  std::string key;   // random, in the shape of a UUID
  std::string hash;  // 32 hex digits, as from md5
};

// One client's endless orders. Every source has a seed of its own, so keys do not repeat.
class OrderSource {
 public:
  explicit OrderSource(Load load);
  Order next();
  // Sleeps for a random time up to `longest`.
  void back_off(std::chrono::microseconds longest);

 private:
  int between(int low, int high);
  int next_wallet();
  std::string random_hex();

  Load load_;
  std::mt19937_64 random_;
};

}  // namespace bench
