// The purse.* settings.
#pragma once

#include <cstdint>

namespace purse::pg {

enum FlushAfterUnlock : std::uint8_t { kLateFlushOff, kLateFlushOn, kLateFlushAlways };

struct Settings {
  int lock_wait_ms = 3000;
  int max_waiters = 64;
  double hot_threshold = 0.05;
  int flush_after_unlock = kLateFlushOn;
  bool group_orders = true;
  char* reason = nullptr;
  int max_tracked_wallets = 10000;
};

extern Settings settings;

void define_settings();

}  // namespace purse::pg
