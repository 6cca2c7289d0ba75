// Names and small facts about verbs and statuses, and how a call is shown in a report.
#include "calls.h"

#include <array>
#include <atomic>
#include <chrono>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <tuple>

namespace workload {
namespace {

constexpr std::array<const char*, verb_count> verb_names = {
    "place_order",    "credit_wallet", "refund_order",    "hold_order",    "capture_order", "void_order",
    "transfer_funds", "adjust_wallet", "grant_credit",    "revoke_credit", "finish_order",  "pay_order",
    "refund_payment", "redate_credit", "redate_category", "set_allowance", "renew_hold",    "bill_usage",
    "get_wallet",     "lock_wallet",   "allow_overdraft", "set_limit"};

constexpr std::array<const char*, status_count> status_names = {"ok",
                                                                "insufficient_funds",
                                                                "unknown_wallet",
                                                                "wallet_frozen",
                                                                "duplicate_order",
                                                                "unknown_order",
                                                                "exceeds_order",
                                                                "wrong_order_state",
                                                                "unknown_recipient",
                                                                "key_conflict",
                                                                "stale_version",
                                                                "busy",
                                                                "batch_aborted",
                                                                "unknown_credit",
                                                                "over_limit"};

std::atomic<Time> clock_ahead{0};

}  // namespace

Time clock_now() {
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(since_1970).count() + clock_ahead;
}

void advance_clock(Time duration) { clock_ahead += duration; }

Time stopwatch() {
  const auto running = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(running).count();
}

void pause_for(Time duration) { std::this_thread::sleep_for(std::chrono::microseconds(duration)); }

const char* name_of(Verb verb) { return verb_names.at(static_cast<std::size_t>(verb)); }

bool is_read(Verb verb) {
  return verb == Verb::get || verb == Verb::lock || verb == Verb::overdraft || verb == Verb::limit;
}

bool takes_asset(Verb verb) {
  return verb != Verb::refund && verb != Verb::capture && verb != Verb::cancel && verb != Verb::finish &&
         verb != Verb::refund_payment && verb != Verb::revoke && verb != Verb::redate && verb != Verb::renew;
}

bool opens_wallet(Verb verb) {
  return verb == Verb::credit || verb == Verb::grant || verb == Verb::allowance;
}

const char* name_of(Status status) { return status_names.at(static_cast<std::size_t>(status)); }

Status status_named(const std::string& name) {
  for (std::size_t i = 0; i < status_count; ++i) {
    if (name == status_names.at(i)) return static_cast<Status>(i);
  }
  throw std::runtime_error("the contract has no status \"" + name + "\"");
}

bool spends_key(Status status) {
  return status != Status::key_conflict && status != Status::stale_version && status != Status::busy &&
         status != Status::batch_aborted;
}

bool shows_wallet(Status status) {
  return status != Status::key_conflict && status != Status::busy && status != Status::batch_aborted &&
         status != Status::unknown_wallet && status != Status::unknown_order &&
         status != Status::unknown_credit;
}

bool operator==(const Terms& a, const Terms& b) {
  return std::tie(a.category, a.priority, a.expires_at) == std::tie(b.category, b.priority, b.expires_at);
}

bool operator==(const Part& a, const Part& b) { return a.payee == b.payee && a.amount == b.amount; }

Limit limit_in(const Request& request) {
  Limit limit = {request.amount.value(), request.schedule, "", ""};
  if (!request.tags.empty()) std::tie(limit.tag, limit.value) = *request.tags.begin();
  return limit;
}

bool same_request(const Request& a, const Request& b) {
  const auto compared = [](const Request& r) {
    return std::tie(r.verb, r.wallet.first, r.amount, r.parts, r.order_id, r.order_ref, r.recipient,
                    r.body_hash, r.credit_id, r.claw_back, r.terms.category, r.terms.priority, r.name,
                    r.schedule.months, r.schedule.days, r.schedule.time_zone, r.rollover);
  };
  return compared(a) == compared(b) && (!takes_asset(a.verb) || a.wallet.second == b.wallet.second);
}

void add_to(Allocations& allocations, const Source& source, std::int64_t delta) {
  allocations[source] += delta;
  if (allocations[source] == 0) allocations.erase(source);
}

std::string describe(const Number& number) { return number ? std::to_string(*number) : "NULL"; }

std::string describe(const WalletId& wallet) { return wallet.first + "/" + wallet.second; }

std::string describe(const Allocations& allocations) {
  std::ostringstream text;
  for (const auto& [source, delta] : allocations) {
    const auto& [kind, credit_id, category] = source;
    text << "[" << kind << " " << delta << " of " << (credit_id ? "credit " + describe(credit_id) : "plain")
         << (category.empty() ? "" : " " + category) << "]";
  }
  return allocations.empty() ? "[]" : text.str();
}

std::string describe(const Receipt& receipt) {
  return std::string(name_of(receipt.status)) + " id " + describe(receipt.id) + " amount " +
         describe(receipt.amount) + " balance " + describe(receipt.balance) + " available " +
         describe(receipt.available) + " version " + describe(receipt.version) +
         (receipt.replayed ? ", replayed" : "");
}

std::string describe(const Call& call) {
  const Request& request = call.request;
  std::ostringstream text;
  text << name_of(request.verb) << "(" << describe(request.wallet) << ", key " << request.key << ", amount "
       << describe(request.amount);
  if (request.order_id) text << ", order " << *request.order_id;
  if (request.credit_id) text << ", credit " << *request.credit_id;
  if (request.claw_back) text << ", claw_back";
  if (!request.terms.category.empty()) text << ", category " << request.terms.category;
  if (request.verb == Verb::grant) text << ", priority " << request.terms.priority;
  if (!request.name.empty()) {
    const Schedule& schedule = request.schedule;
    text << ", name " << request.name << ", every " << schedule.months << " months " << schedule.days
         << " days " << schedule.minutes << " minutes from " << schedule.anchor << " in "
         << schedule.time_zone << ", rollover " << request.rollover;
  }
  if (request.until != never) text << ", until " << request.until;
  for (const auto& [tag, value] : request.tags) text << ", " << tag << " " << value;
  for (const Part& part : request.parts) text << ", " << part.amount << " for " << part.payee;
  if (request.expected_version) text << ", expected_version " << *request.expected_version;
  if (!request.order_ref.empty()) text << ", order_ref " << request.order_ref;
  if (!request.recipient.empty()) text << ", to " << request.recipient;
  text << ") -> " << describe(call.receipt);
  if (call.undone) text << ", rolled back";
  if (call.doubted) text << ", after an unknown outcome";
  if (call.all_or_nothing) text << ", all or nothing";
  if (call.amount_ahead > 0) text << ", behind " << call.amount_ahead << " in its batch";
  text << ", from " << call.sent << " to " << call.received;
  return text.str();
}

}  // namespace workload
