// What a caller asks for and what it is told. Text is borrowed, and empty where SQL has NULL.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

#include "core/memory.h"
#include "core/names.h"

namespace purse::core {

using Amount = std::int64_t;
// A sum of amounts, which may not fit in one.
using Total __attribute__((aligned(8))) = __int128;
using Id = std::int64_t;
using Time = std::int64_t;      // microseconds from any fixed moment
using Duration = std::int64_t;  // microseconds

inline constexpr Duration kMillisecond = 1000;
inline constexpr Duration kSecond = 1000 * kMillisecond;
inline constexpr Duration kDay = 86400 * kSecond;
inline constexpr Duration kLongestHold = 90 * kDay;
inline constexpr Amount kLargestAmount = std::numeric_limits<Amount>::max();
inline constexpr Time kNever = std::numeric_limits<Time>::max();
inline constexpr Time kLongAgo = std::numeric_limits<Time>::min();

inline constexpr std::int64_t kDefaultPriority = 50;

inline constexpr std::size_t kLongestName = 255;  // in bytes: a user, asset, key, ref or the like

struct WalletKey {
  std::string_view user_id;
  std::string_view asset;
};

inline bool operator==(const WalletKey& a, const WalletKey& b) {
  return a.user_id == b.user_id && a.asset == b.asset;
}

// Also the order in which wallets are locked.
inline bool operator<(const WalletKey& a, const WalletKey& b) {
  const int by_user = a.user_id.compare(b.user_id);
  return by_user != 0 ? by_user < 0 : a.asset < b.asset;
}

// An idem_key, then the user that it belongs to. That is empty unless keys are per user, as on Citus.
using KeyName = std::pair<std::string_view, std::string_view>;

struct Payee {
  std::string_view user_id;
  Amount amount = 0;
};

inline bool operator==(const Payee& a, const Payee& b) {
  return a.user_id == b.user_id && a.amount == b.amount;
}

// The length of a period or window. Just one of the three is above 0.
struct Every {
  std::int32_t months = 0;
  std::int32_t days = 0;
  Duration elapsed = 0;
};

inline constexpr std::int32_t kCenturyInMonths = 1200;
inline constexpr std::int32_t kCenturyInDays = 36525;

struct Schedule {
  Time anchor = kLongAgo;  // in a request, kLongAgo asks for the default
  Every every;
  std::string_view time_zone;
};

// Those that only an allowance has.
struct AllowanceTerms {
  std::string_view name;
  Schedule schedule;
  Amount rollover = 0;
  Time ends_at = kNever;
};

struct Request {
  Verb verb = Verb::place_order;
  WalletKey wallet;  // unless the verb takes an asset, that of its order or credit, or empty if there is none
  std::string_view idem_key;
  std::optional<Amount> amount;  // as passed; signed for an adjustment; the sum of the payees' amounts
  std::string_view body_hash;
  std::string_view order_ref;
  std::string_view to_user_id;
  std::optional<Id> order_id;
  std::optional<Id> credit_id;
  std::string_view category;
  std::optional<std::int64_t> priority;
  Span<Payee> payees;
  bool claw_back = false;
  const AllowanceTerms* allowance = nullptr;  // its anchor and end may differ in a retry

  // The rest does not tell one request from another.
  bool key_is_per_user = false;
  const void* details = nullptr;  // carried to the entry unread
  std::optional<std::int64_t> expected_version;
  Time starts_at = kLongAgo;
  Time expires_at = kNever;
  Duration ttl = 0;

  KeyName key() const { return {idem_key, key_is_per_user ? wallet.user_id : std::string_view()}; }
  WalletKey wallet_of(std::string_view user_id) const { return {user_id, wallet.asset}; }

  // Calls `visit` with each wallet that the request names beside its own.
  template <typename Visit>
  void for_each_other_wallet(const Visit& visit) const {
    if (!to_user_id.empty()) visit(wallet_of(to_user_id));
    for (const Payee& payee : payees) visit(wallet_of(payee.user_id));
  }
};

struct Figures {
  Amount balance = 0;
  Amount available = 0;
  std::int64_t version = 0;
};

struct Receipt {
  Status status = Status::ok;
  std::optional<Id> id;
  std::optional<Amount> amount;
  std::optional<Figures> figures;
  bool replayed = false;
  std::optional<std::int32_t> retry_after_ms;
};

inline constexpr std::size_t kMostAllowances = 100;

// A bad argument that shows only once the wallet is loaded. It is an error, not a decline.
enum class Refusal : std::uint8_t { balance_overflow, past_expiry, start_after_expiry, too_many_allowances };

struct Refused : std::exception {
  explicit Refused(Refusal refusal) : why(refusal) {}
  Refusal why;
};

// As much of `limit` as there is, and 0 if that is negative.
inline Amount at_most(Amount limit, Total there) {
  return static_cast<Amount>(there < 0 ? 0 : there < limit ? there : limit);
}

// Throws Refused if the sum, or its negative, does not fit.
inline Amount plus(Amount a, Amount b) {
  Amount sum = 0;
  if (__builtin_add_overflow(a, b, &sum) || sum == std::numeric_limits<Amount>::min()) {
    throw Refused(Refusal::balance_overflow);
  }
  return sum;
}

}  // namespace purse::core
