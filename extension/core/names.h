// The closed sets of the contract, and how SQL spells them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace purse::core {

// In the order of purse.status, so that a status's number is that of its SQLSTATE, PU001 to PU012.
enum class Status : std::uint8_t {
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
};
inline constexpr std::array kStatusNames{"ok",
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

// The last three spend no key under their own name, and appear only in the statistics.
enum class Verb : std::uint8_t {
  place_order,
  credit_wallet,
  refund_order,
  hold_order,
  capture_order,
  void_order,
  transfer_funds,
  adjust_wallet,
  place_orders,
  lock_wallet,
  acquire_lease,
};
inline constexpr std::array kVerbNames{"place_order",   "credit_wallet", "refund_order",   "hold_order",
                                       "capture_order", "void_order",    "transfer_funds", "adjust_wallet",
                                       "place_orders",  "lock_wallet",   "acquire_lease"};

enum class Kind : std::uint8_t {
  credit,
  order,
  refund,
  hold,
  capture,
  void_hold,
  hold_expiry,
  expiry,
  transfer_out,
  transfer_in,
  adjustment,
};
inline constexpr std::array kKindNames{"credit",       "order",       "refund",      "hold",
                                       "capture",      "void",        "hold_expiry", "expiry",
                                       "transfer_out", "transfer_in", "adjustment"};

enum class OrderState : std::uint8_t { paid, held, voided, expired };
inline constexpr std::array kOrderStateNames{"paid", "held", "voided", "expired"};

inline const char* name(Status status) { return kStatusNames[static_cast<std::size_t>(status)]; }
inline const char* name(Verb verb) { return kVerbNames[static_cast<std::size_t>(verb)]; }
inline const char* name(Kind kind) { return kKindNames[static_cast<std::size_t>(kind)]; }
inline const char* name(OrderState state) { return kOrderStateNames[static_cast<std::size_t>(state)]; }

template <typename Enum, std::size_t N>
std::optional<Enum> from_name(const std::array<const char*, N>& names, std::string_view text) {
  for (std::size_t i = 0; i < N; ++i) {
    if (text == names[i]) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

inline bool spends_key(Status status) { return status < Status::key_conflict; }

// These verbs find their wallet through an order.
inline bool names_order(Verb verb) {
  return verb == Verb::refund_order || verb == Verb::capture_order || verb == Verb::void_order;
}

}  // namespace purse::core
