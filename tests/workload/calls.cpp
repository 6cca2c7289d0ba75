// Names and small facts about verbs and statuses, and how a call is shown in a report.
#include "calls.h"

#include <array>
#include <chrono>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <tuple>

namespace workload {
namespace {

constexpr std::array<const char*, 10> verb_names = {
    "place_order", "credit_wallet",  "refund_order",  "hold_order", "capture_order",
    "void_order",  "transfer_funds", "adjust_wallet", "get_wallet", "lock_wallet"};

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
                                                                "batch_aborted"};

}  // namespace

Time clock_now() {
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(since_1970).count();
}

void pause_for(Time duration) { std::this_thread::sleep_for(std::chrono::microseconds(duration)); }

const char* name_of(Verb verb) { return verb_names.at(static_cast<std::size_t>(verb)); }

bool is_read(Verb verb) { return verb == Verb::get || verb == Verb::lock; }

bool names_an_order(Verb verb) {
  return verb == Verb::refund || verb == Verb::capture || verb == Verb::cancel;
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
         status != Status::unknown_wallet && status != Status::unknown_order;
}

bool same_request(const Request& a, const Request& b) {
  const bool same_asset = names_an_order(a.verb) || a.wallet.second == b.wallet.second;
  return same_asset &&
         std::tie(a.verb, a.wallet.first, a.amount, a.order_id, a.order_ref, a.recipient, a.body_hash) ==
             std::tie(b.verb, b.wallet.first, b.amount, b.order_id, b.order_ref, b.recipient, b.body_hash);
}

std::string describe(const Number& number) { return number ? std::to_string(*number) : "NULL"; }

std::string describe(const WalletId& wallet) { return wallet.first + "/" + wallet.second; }

std::string describe(const Call& call) {
  const Request& request = call.request;
  const Receipt& receipt = call.receipt;
  std::ostringstream text;
  text << name_of(request.verb) << "(" << describe(request.wallet) << ", key " << request.key << ", amount "
       << describe(request.amount);
  if (request.order_id) text << ", order " << *request.order_id;
  if (request.expected_version) text << ", expected_version " << *request.expected_version;
  if (!request.order_ref.empty()) text << ", order_ref " << request.order_ref;
  if (!request.recipient.empty()) text << ", to " << request.recipient;
  text << ") -> " << name_of(receipt.status) << " id " << describe(receipt.id) << " amount "
       << describe(receipt.amount) << " balance " << describe(receipt.balance) << " available "
       << describe(receipt.available) << " version " << describe(receipt.version);
  if (receipt.replayed) text << ", replayed";
  if (call.undone) text << ", rolled back";
  if (call.doubted) text << ", after an unknown outcome";
  if (call.all_or_nothing) text << ", all or nothing";
  if (call.amount_ahead > 0) text << ", behind " << call.amount_ahead << " in its batch";
  text << ", from " << call.sent << " to " << call.received;
  return text.str();
}

}  // namespace workload
