// The purse.* settings.
#pragma once

namespace purse::pg {

struct Settings {
  int lock_wait_ms = 3000;
  int max_waiters = 64;
  double hot_threshold = 0.05;
  bool flush_after_unlock = true;
  int max_tracked_wallets = 10000;
};

extern Settings settings;

void define_settings();

}  // namespace purse::pg
