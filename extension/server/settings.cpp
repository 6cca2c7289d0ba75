#include "server/settings.h"

#include "server/server.h"

extern "C" {
#include "utils/guc.h"
}

namespace purse::pg {
namespace {

// The hidden names are the other ways to write a boolean.
constexpr std::array<config_enum_entry, 14> kLateFlushNames{{
    {"off", kLateFlushOff, false},
    {"on", kLateFlushOn, false},
    {"always", kLateFlushAlways, false},
    {"false", kLateFlushOff, true},
    {"f", kLateFlushOff, true},
    {"no", kLateFlushOff, true},
    {"n", kLateFlushOff, true},
    {"0", kLateFlushOff, true},
    {"true", kLateFlushOn, true},
    {"t", kLateFlushOn, true},
    {"yes", kLateFlushOn, true},
    {"y", kLateFlushOn, true},
    {"1", kLateFlushOn, true},
    {nullptr, 0, false},
}};

}  // namespace

Settings settings;

void define_settings() {
  const Settings defaults;
  DefineCustomIntVariable("purse.lock_wait",
                          "The longest a call waits for its wallets before it answers busy.",
                          "0 means never wait.", &settings.lock_wait_ms, defaults.lock_wait_ms, 0,
                          PG_INT32_MAX, PGC_USERSET, GUC_UNIT_MS, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("purse.max_waiters",
                          "With this many waiting for a wallet, a call answers busy at once.", nullptr,
                          &settings.max_waiters, defaults.max_waiters, 0, PG_INT32_MAX, PGC_USERSET, 0,
                          nullptr, nullptr, nullptr);
  DefineCustomRealVariable("purse.hot_threshold", "The share of contended calls above which a wallet is hot.",
                           nullptr, &settings.hot_threshold, defaults.hot_threshold, 0, 1, PGC_SIGHUP, 0,
                           nullptr, nullptr, nullptr);
  DefineCustomEnumVariable("purse.flush_after_unlock",
                           "Lets a contended wallet go before its commit is flushed, and acknowledges after.",
                           "With always, also in a transaction that writes other tables.",
                           &settings.flush_after_unlock, defaults.flush_after_unlock, kLateFlushNames.data(),
                           PGC_USERSET, 0, nullptr, nullptr, nullptr);
  DefineCustomBoolVariable("purse.group_orders", "Lets calls that wait for one wallet share a commit.",
                           nullptr, &settings.group_orders, defaults.group_orders, PGC_USERSET, 0, nullptr,
                           nullptr, nullptr);
  DefineCustomStringVariable("purse.reason", "What purse.admin_log gives as the reason for a change.",
                             nullptr, &settings.reason, "", PGC_USERSET, 0, nullptr, nullptr, nullptr);
  // Only a preloaded library may define a setting that needs a restart; in any other this one has no effect.
  DefineCustomIntVariable("purse.max_tracked_wallets", "How many wallets purse.contention can hold.", nullptr,
                          &settings.max_tracked_wallets, defaults.max_tracked_wallets, 1, 10000000,
                          process_shared_preload_libraries_in_progress ? PGC_POSTMASTER : PGC_SIGHUP, 0,
                          nullptr, nullptr, nullptr);
  MarkGUCPrefixReserved("purse");
}

}  // namespace purse::pg
