// Requests, receipts and rows. Fields carry the names and meanings of their SQL counterparts.
#pragma once

#include <chrono>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace purse {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::time_point<std::chrono::system_clock, std::chrono::microseconds>;

inline constexpr const char* default_asset = "points";
inline constexpr Time never = Time::max();  // SQL's 'infinity'

// In the order of purse.status. A new one goes last, so that the others keep their values.
enum class Status {
  ok,
  insufficient_funds,
  unknown_wallet,
  wallet_frozen,
  duplicate_order,
  unknown_order,
  exceeds_order,
  wrong_order_state,
  unknown_recipient,
  key_conflict,
  stale_version,
  busy,
  batch_aborted,
  unknown_credit,
  over_limit,
};

std::string_view to_string(Status status);
std::ostream& operator<<(std::ostream& out, Status status);

// The code that an HTTP API should answer with.
int http_status(Status status);

struct Receipt {
  Status status = Status::busy;
  std::optional<std::int64_t> id{};
  std::optional<std::int64_t> amount{};
  std::optional<std::int64_t> balance{};
  std::optional<std::int64_t> available{};
  std::optional<std::int64_t> version{};
  bool replayed = false;
  Duration retry_after{0};  // with busy
};

// Requests. Required fields come first; `details` is JSON text, and `every` an interval such as "1 day".

struct Order {
  std::string user_id;
  std::int64_t amount = 0;
  std::string idem_key;
  std::string body_hash;
  std::string asset = default_asset;
  std::optional<std::string> details{};
  std::optional<std::string> order_ref{};
  std::optional<std::int64_t> expected_version{};  // not in a batch
};

struct Credit {
  std::string user_id;
  std::int64_t amount = 0;
  std::string idem_key;
  std::string asset = default_asset;
  std::optional<std::string> details{};
  std::optional<Time> expires_at{};
};

struct Grant {
  std::string user_id;
  std::int64_t amount = 0;
  std::string idem_key;
  std::string asset = default_asset;
  std::optional<std::string> details{};
  std::optional<std::string> category{};
  std::optional<int> priority{};     // default: 50
  std::optional<Time> starts_at{};   // default: now
  std::optional<Time> expires_at{};  // default: never
};

struct Revocation {
  std::string user_id;
  std::int64_t credit_id = 0;
  std::int64_t amount = 0;
  std::string idem_key;
  bool claw_back = false;
  std::optional<std::string> details{};
};

// A time in the past ends a grant, so `expires_at` has no default: a request without it is refused.
struct CreditRedating {
  std::string user_id;
  std::int64_t credit_id = 0;
  std::optional<Time> expires_at{};
  std::string idem_key;
  std::optional<std::string> details{};
};

struct CategoryRedating {
  std::string user_id;
  std::string category;
  std::optional<Time> expires_at{};
  std::string idem_key;
  std::string asset = default_asset;
  std::optional<std::string> details{};
};

struct Allowance {
  std::string user_id;
  std::string name;
  std::int64_t amount = 0;  // 0 ends it
  std::string idem_key;
  std::string asset = default_asset;
  std::optional<std::string> every{};      // default: 1 month
  std::optional<Time> anchor{};            // default: that of the running period, or now
  std::optional<std::string> time_zone{};  // default: UTC
  std::int64_t rollover = 0;
  std::optional<std::string> category{};  // default: the name
  std::optional<int> priority{};          // default: 50
  std::optional<Time> ends_at{};          // default: never
  std::optional<std::string> details{};
};

struct Limit {
  std::string user_id;
  std::string name;
  std::int64_t amount = 0;
  std::string asset = default_asset;
  std::optional<std::string> every{};      // default: 1 month
  std::optional<Time> anchor{};            // default: Monday 1 January 2001
  std::optional<std::string> time_zone{};  // default: UTC
  std::optional<std::string> tag{};        // with `value`, or neither
  std::optional<std::string> value{};
};

struct Refund {
  std::string user_id;
  std::int64_t order_id = 0;
  std::string idem_key;
  std::optional<std::int64_t> amount{};  // default: all that is left
  std::optional<std::string> details{};
};

struct Hold {
  std::string user_id;
  std::int64_t amount = 0;
  std::string idem_key;
  std::string body_hash;
  std::optional<Duration> ttl{};  // default: 15 minutes
  std::string asset = default_asset;
  std::optional<std::string> details{};
  std::optional<std::string> order_ref{};
};

struct Renewal {
  std::string user_id;
  std::int64_t order_id = 0;
  std::int64_t amount = 0;
  std::string idem_key;
  std::optional<Duration> ttl{};  // default: 15 minutes
  std::optional<std::string> details{};
};

struct Capture {
  std::string user_id;
  std::int64_t order_id = 0;
  std::string idem_key;
  std::optional<std::int64_t> amount{};  // default: all that is held
};

struct Finish {
  std::string user_id;
  std::int64_t order_id = 0;
  std::int64_t amount = 0;
  std::string idem_key;
  std::optional<std::string> details{};
};

struct Void {
  std::string user_id;
  std::int64_t order_id = 0;
  std::string idem_key;
};

struct Usage {
  std::string user_id;
  std::int64_t amount = 0;
  std::string idem_key;
  std::string body_hash;
  std::string asset = default_asset;
  std::optional<std::string> details{};
  std::optional<std::string> order_ref{};
};

struct Transfer {
  std::string user_id;
  std::string to_user_id;
  std::int64_t amount = 0;
  std::string idem_key;
  std::string asset = default_asset;
  std::optional<std::string> details{};
};

// One element of `to_user_ids`, and its element of `amounts`.
struct Payee {
  std::string user_id;
  std::int64_t amount = 0;
};

struct Payment {
  std::string user_id;
  std::vector<Payee> payees;
  std::string idem_key;
  std::string body_hash;
  std::string asset = default_asset;
  std::optional<std::string> details{};
  std::optional<std::string> order_ref{};
};

struct PaymentRefund {
  std::string user_id;
  std::int64_t order_id = 0;
  std::vector<Payee> payees;
  std::string idem_key;
  std::optional<std::string> details{};
};

struct Adjustment {
  std::string user_id;
  std::int64_t delta = 0;
  std::string idem_key;
  std::string reason;
  std::string asset = default_asset;
  std::optional<std::int64_t> credit_id{};
};

// A row of purse.wallets.
struct Wallet {
  std::string user_id;
  std::string asset;
  std::int64_t balance = 0;
  std::int64_t held = 0;
  std::int64_t available = 0;
  std::int64_t version = 0;
  bool frozen = false;
  bool hot = false;
};

// A row of purse.limits.
struct LimitState {
  std::string user_id;
  std::string asset;
  std::string name;
  std::int64_t amount = 0;
  std::int64_t used = 0;
  std::string every;
  Time anchor;
  std::string time_zone;
  std::optional<std::string> tag;
  std::optional<std::string> value;
  Time resets_at;
};

// A row of purse.journal.
struct Event {
  std::int64_t id = 0;
  std::string user_id;
  std::string asset;
  std::int64_t version = 0;
  std::string kind;
  std::int64_t delta = 0;
  std::int64_t balance = 0;
  std::optional<std::int64_t> order_id;
  std::optional<std::string> counterparty;
  std::optional<std::string> idem_key;
  std::optional<std::string> details;
  Time created_at;
};

// A row of purse.reconcile().
struct Discrepancy {
  std::string user_id;
  std::string asset;
  std::string problem;
  std::optional<std::int64_t> expected;
  std::optional<std::int64_t> actual;
};

// A row of purse.settlement().
struct SettlementDay {
  std::string day;  // YYYY-MM-DD
  std::string asset;
  std::int64_t opening = 0;
  std::int64_t credited = 0;
  std::int64_t spent = 0;
  std::int64_t refunded = 0;
  std::int64_t expired = 0;
  std::int64_t adjusted = 0;
  std::int64_t closing = 0;
};

}  // namespace purse
