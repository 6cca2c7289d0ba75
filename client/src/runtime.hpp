// What a Client holds.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "loan.hpp"
#include "pool.hpp"
#include "retry.hpp"

namespace purse::detail {

// The wallets that were hot when last read. Forgetting one costs a round trip, and nothing else.
class HotWallets {
 public:
  [[nodiscard]] bool contains(const std::string& user_id, const std::string& asset) const {
    const std::lock_guard lock(mutex_);
    return wallets_.count({user_id, asset}) != 0;
  }

  void note(const Wallet& wallet) {
    const std::lock_guard lock(mutex_);
    if (wallets_.size() >= most) wallets_.clear();
    if (wallet.hot) {
      wallets_.emplace(wallet.user_id, wallet.asset);
    } else {
      wallets_.erase({wallet.user_id, wallet.asset});
    }
  }

 private:
  static constexpr std::size_t most = 10'000;
  mutable std::mutex mutex_;
  std::set<std::pair<std::string, std::string>> wallets_;
};

struct Runtime {
  Runtime(const std::string& conninfo, const Options& options)
      : retrier(options),
        pool(conninfo, options.pool_size, options.prepare_statements),
        renewals(conninfo, 1, options.prepare_statements) {}

  Retrier retrier;
  Pool pool;
  Pool renewals;  // lease holders can fill `pool`, and must still be able to renew
  HotWallets hot;
};

}  // namespace purse::detail
