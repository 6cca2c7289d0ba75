// What the workload asks of the server and what it is told, in the words of the SQL contract.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace workload {

// Microseconds since 1970. The auditor compares its own clock with the server's timestamps, so both
// must run on one machine.
using Time = std::int64_t;
constexpr Time millisecond = 1000;
constexpr Time second = 1000 * millisecond;
constexpr Time day = second * 60 * 60 * 24;
constexpr Time never = std::numeric_limits<Time>::max();

// The books' clock: the machine's, and as far ahead as a sandbox has been moved.
Time clock_now();
void advance_clock(Time duration);
// For measuring how long something takes.
Time stopwatch();
void pause_for(Time duration);

// A bigint that may be NULL.
using Number = std::optional<std::int64_t>;

// User and asset.
using WalletId = std::pair<std::string, std::string>;

enum class Verb {
  place,
  credit,
  refund,
  hold,
  capture,
  cancel,
  transfer,
  adjust,
  grant,
  revoke,
  finish,
  pay,
  refund_payment,
  redate,
  redate_category,
  allowance,
  renew,
  bill,
  get,
  lock,
  overdraft,
  limit,
};
constexpr std::size_t verb_count = 22;

// The name of the SQL function, without its schema.
const char* name_of(Verb verb);
// Whether it has no key and no entry. That is so of allow_overdraft and set_limit too.
bool is_read(Verb verb);
bool takes_asset(Verb verb);
bool opens_wallet(Verb verb);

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
constexpr std::size_t status_count = 15;

const char* name_of(Status status);
Status status_named(const std::string& name);
bool spends_key(Status status);
bool shows_wallet(Status status);

constexpr int default_priority = 50;

struct Terms {
  std::string category;  // Empty for NULL.
  int priority = default_priority;
  Time expires_at = never;
};

bool operator==(const Terms& a, const Terms& b);

// An allowance's periods, or a limit's windows. One of the three lengths is above 0.
struct Schedule {
  int months = 1;
  int days = 0;
  int minutes = 0;
  Time anchor = 0;  // 0 for NULL.
  std::string time_zone = "UTC";
};

// The members of a call's details that a limit can match.
using Tags = std::map<std::string, std::string>;

struct Limit {
  std::int64_t amount = 0;
  Schedule schedule;
  std::string tag;  // Empty for NULL.
  std::string value;
};

// What is set on a wallet without an entry.
struct Settings {
  std::int64_t overdraft = 0;
  std::map<std::string, Limit> limits;  // By name.
};

// A payee's part of a payment, or of its refund.
struct Part {
  std::string payee;
  std::int64_t amount = 0;
};

bool operator==(const Part& a, const Part& b);

struct Request {
  Verb verb = Verb::place;
  WalletId wallet;  // The asset is not sent unless the verb takes one.
  std::string key;
  Number amount;  // With parts, their sum.
  std::vector<Part> parts;
  std::string body_hash;
  std::string order_ref;
  std::string recipient;
  std::string note;  // In the details, beside the tags.
  Tags tags;
  Number order_id;
  Number credit_id;
  Number expected_version;
  Terms terms;
  Time starts_at = 0;  // 0 for NULL.
  Time ttl = 0;
  Time until = never;  // A redating's expires_at, or an allowance's ends_at.
  std::string name;    // Of an allowance or a limit.
  Schedule schedule;
  std::int64_t rollover = 0;
  Time whole_until = never;  // Until then no prune has taken some of the grants that share the credit_id.
  bool claw_back = false;
  bool spelt_out = false;  // Whether an argument at its default is sent as that, or as NULL.
};

// What a request of set_limit asks for. It has one tag at most.
Limit limit_in(const Request& request);

// Whether two requests agree in everything that a key's replay compares.
bool same_request(const Request& a, const Request& b);

// A read is written as a receipt too: ok with the wallet's figures, or unknown_wallet. The amount in that of
// set_limit is what the limit has used.
struct Receipt {
  Status status = Status::ok;
  Number id;
  Number amount;
  Number balance;
  Number available;
  Number version;
  bool replayed = false;
  Number retry_after_ms;
  bool frozen = false;  // Reads only.
};

struct Call {
  Request request;
  Receipt receipt;
  Time sent = 0;
  Time received = 0;
  Time sees_since = 0;    // Whatever was committed before this is visible to the call.
  Time acknowledged = 0;  // When its transaction was known to have ended.
  bool undone = false;    // Rolled back on purpose.
  bool doubted = false;   // An earlier attempt may have committed.
  bool all_or_nothing = false;
  // Earlier members of its batch, on its wallet, that it saw but that the books do not show.
  std::int64_t orders_ahead = 0;
  std::int64_t amount_ahead = 0;
};

// The calls of one SQL statement: one, or the members of a batch.
using Answer = std::vector<Call>;

// An entry's rows of purse.allocations: the delta for each kind, credit_id and category.
using Source = std::tuple<std::string, Number, std::string>;
using Allocations = std::map<Source, std::int64_t>;

// Leaves no delta of 0.
void add_to(Allocations& allocations, const Source& source, std::int64_t delta);

// A period whose ends are known only as closely as a client can know them.
struct Spell {
  Time maybe_from = never;
  Time surely_from = never;
  Time surely_until = never;
  Time maybe_until = never;
};

std::string describe(const Number& number);
std::string describe(const WalletId& wallet);
std::string describe(const Allocations& allocations);
std::string describe(const Receipt& receipt);
std::string describe(const Call& call);

}  // namespace workload
