// A wallet's recent contention, when that makes it hot, and how long a busy caller should stay away.
#pragma once

#include "core/request.h"

namespace purse::core {

// Plain data, so that it can live in shared memory.
class Heat {
 public:
  static constexpr Duration kWindow = 60 * kSecond;

  // Returns true if these calls turned the wallet hot.
  bool record(Time now, std::uint32_t calls, std::uint32_t contended, double threshold);
  // The contended share of the calls in the window.
  double rate(Time now) const;
  bool hot(Time now) const { return hot_ && now - last_call_ < kWindow; }

 private:
  static constexpr int kSlices = 6;
  static constexpr Duration kSlice = kWindow / kSlices;
  static constexpr std::uint32_t kFewestCalls = 20;

  struct Counts {
    std::uint32_t calls = 0;
    std::uint32_t contended = 0;
  };
  Counts recent(Time now) const;

  std::array<Counts, kSlices> slices_{};  // newest first; the first is the one that last_call_ falls in
  Time last_call_ = 0;
  bool hot_ = false;
};

// Longer behind a deep queue or after a long wait, from 10 ms to a second.
std::int32_t retry_after_ms(int waiters, Duration waited);

}  // namespace purse::core
