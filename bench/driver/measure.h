// Runs clients side by side, each on a thread and each as fast as it is answered, and counts.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <vector>

#include "driver/load.h"

namespace bench {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Orders that were paid for.
struct Sales {
  std::int64_t orders = 0;
  std::int64_t amount = 0;

  Sales& operator+=(const Sales& more) {
    orders += more.orders;
    amount += more.amount;
    return *this;
  }
};

// One call as its caller saw it, retries included. A batch is one call.
struct Call {
  Clock::time_point began = Clock::now();
  Clock::time_point ended;
  Sales sales;
  int failed = 0;

  void count(const Order& order, bool paid) {
    if (paid) {
      sales += {1, order.amount};
    } else {
      ++failed;
    }
  }
};

// One client of one design.
class Buyer {
 public:
  virtual ~Buyer() = default;
  // Returns when a call has its answer.
  virtual Call buy(OrderSource& source) = 0;
};

using Buyers = std::vector<std::unique_ptr<Buyer>>;

struct Measurement {
  Sales acknowledged;  // by every call, those of the warm-up too
  double rate = 0;     // orders acknowledged inside the window, per second

  // Of the calls that ended after the warm-up. Those that outlast the window are the slowest, so
  // they count.
  std::int64_t tried = 0;
  std::int64_t failed = 0;
  double p50_ms = 0;
  double p99_ms = 0;
};

Measurement measure(const Buyers& buyers, const Load& load, double warm_up, double seconds);

}  // namespace bench
