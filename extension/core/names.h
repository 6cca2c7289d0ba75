// The closed sets of the contract. Each is an enum with a table that says, row by row, all there is to know
// of its members; nothing else depends on their order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace purse::core {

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
  unknown_credit,
  over_limit,
};

// What a call that ends in a status does to its idem_key.
enum class KeyIs : std::uint8_t { spent, unchanged, left_free };

struct StatusRow {
  Status id;
  const char* name;
  const char* sqlstate;  // that purse.require_ok raises. PU013 is a lost lease.
  KeyIs key;
  bool has_figures;
  const char* meaning;
};

// clang-format off
inline constexpr std::array kStatuses{
    StatusRow{Status::ok, "ok", "00000", KeyIs::spent, true, "The call succeeded."},
    StatusRow{Status::insufficient_funds, "insufficient_funds", "PU001", KeyIs::spent, true,
              "The wallet has less available than the amount."},
    StatusRow{Status::unknown_wallet, "unknown_wallet", "PU002", KeyIs::spent, false,
              "The user has no wallet for this asset."},
    StatusRow{Status::wallet_frozen, "wallet_frozen", "PU003", KeyIs::spent, true,
              "The wallet is frozen."},
    StatusRow{Status::duplicate_order, "duplicate_order", "PU004", KeyIs::spent, true,
              "The wallet has already paid or held this order_ref."},
    StatusRow{Status::unknown_order, "unknown_order", "PU005", KeyIs::spent, false,
              "The user has no such order."},
    StatusRow{Status::exceeds_order, "exceeds_order", "PU006", KeyIs::spent, true,
              "The order has less left than the amount, or nothing."},
    StatusRow{Status::wrong_order_state, "wrong_order_state", "PU007", KeyIs::spent, true,
              "Only a held order can be captured or voided, and only a paid one refunded."},
    StatusRow{Status::unknown_recipient, "unknown_recipient", "PU008", KeyIs::spent, true,
              "The recipient has no wallet for this asset."},
    StatusRow{Status::key_conflict, "key_conflict", "PU009", KeyIs::unchanged, false,
              "The idem_key was spent on another request."},
    StatusRow{Status::stale_version, "stale_version", "PU010", KeyIs::left_free, true,
              "The wallet's version is not expected_version."},
    StatusRow{Status::busy, "busy", "PU011", KeyIs::left_free, false,
              "The wallet is contended."},
    StatusRow{Status::batch_aborted, "batch_aborted", "PU012", KeyIs::left_free, false,
              "Another order of the all-or-nothing batch failed."},
    StatusRow{Status::unknown_credit, "unknown_credit", "PU014", KeyIs::spent, false,
              "The user has no such credit."},
    StatusRow{Status::over_limit, "over_limit", "PU015", KeyIs::spent, true,
              "The amount would exceed one of the wallet's limits."},
};
// clang-format on

enum class Verb : std::uint8_t {
  place_order,
  credit_wallet,
  refund_order,
  hold_order,
  capture_order,
  void_order,
  transfer_funds,
  adjust_wallet,
  grant_credit,
  revoke_credit,
  finish_order,
  pay_order,
  refund_payment,
  renew_hold,
  bill_usage,
  redate_credit,
  redate_category,
  set_allowance,
  // These spend no key under their own name, and appear only in the statistics.
  place_orders,
  lock_wallet,
  acquire_lease,
};

// How a verb comes by its wallet.
enum class Finds : std::uint8_t { by_asset, by_asset_or_opens, by_order, by_credit };
// What the id of its ok receipt is.
enum class IdOf : std::uint8_t { entry, order };

struct VerbRow {
  Verb id;
  const char* name;
  Finds finds;
  IdOf receipt_id;
};

inline constexpr std::array kVerbs{
    VerbRow{Verb::place_order, "place_order", Finds::by_asset, IdOf::order},
    VerbRow{Verb::credit_wallet, "credit_wallet", Finds::by_asset_or_opens, IdOf::entry},
    VerbRow{Verb::refund_order, "refund_order", Finds::by_order, IdOf::entry},
    VerbRow{Verb::hold_order, "hold_order", Finds::by_asset, IdOf::order},
    VerbRow{Verb::capture_order, "capture_order", Finds::by_order, IdOf::order},
    VerbRow{Verb::void_order, "void_order", Finds::by_order, IdOf::order},
    VerbRow{Verb::transfer_funds, "transfer_funds", Finds::by_asset, IdOf::entry},
    VerbRow{Verb::adjust_wallet, "adjust_wallet", Finds::by_asset, IdOf::entry},
    VerbRow{Verb::grant_credit, "grant_credit", Finds::by_asset_or_opens, IdOf::entry},
    VerbRow{Verb::revoke_credit, "revoke_credit", Finds::by_credit, IdOf::entry},
    VerbRow{Verb::finish_order, "finish_order", Finds::by_order, IdOf::order},
    VerbRow{Verb::pay_order, "pay_order", Finds::by_asset, IdOf::order},
    VerbRow{Verb::refund_payment, "refund_payment", Finds::by_order, IdOf::entry},
    VerbRow{Verb::renew_hold, "renew_hold", Finds::by_order, IdOf::order},
    VerbRow{Verb::bill_usage, "bill_usage", Finds::by_asset, IdOf::order},
    VerbRow{Verb::redate_credit, "redate_credit", Finds::by_credit, IdOf::entry},
    VerbRow{Verb::redate_category, "redate_category", Finds::by_asset, IdOf::entry},
    VerbRow{Verb::set_allowance, "set_allowance", Finds::by_asset_or_opens, IdOf::entry},
    VerbRow{Verb::place_orders, "place_orders", Finds::by_asset, IdOf::order},
    VerbRow{Verb::lock_wallet, "lock_wallet", Finds::by_asset, IdOf::entry},
    VerbRow{Verb::acquire_lease, "acquire_lease", Finds::by_asset, IdOf::entry},
};

template <typename Enum>
struct NameRow {
  Enum id;
  const char* name;
};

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
  pending,
  revocation,
  payment,
  payment_refund,
  hold_renewal,
  redating,
  allowance,
};
using KindRow = NameRow<Kind>;
inline constexpr std::array kKinds{
    KindRow{Kind::credit, "credit"},
    KindRow{Kind::order, "order"},
    KindRow{Kind::refund, "refund"},
    KindRow{Kind::hold, "hold"},
    KindRow{Kind::capture, "capture"},
    KindRow{Kind::void_hold, "void"},
    KindRow{Kind::hold_expiry, "hold_expiry"},
    KindRow{Kind::expiry, "expiry"},
    KindRow{Kind::transfer_out, "transfer_out"},
    KindRow{Kind::transfer_in, "transfer_in"},
    KindRow{Kind::adjustment, "adjustment"},
    KindRow{Kind::pending, "pending"},
    KindRow{Kind::revocation, "revocation"},
    KindRow{Kind::payment, "payment"},
    KindRow{Kind::payment_refund, "payment_refund"},
    KindRow{Kind::hold_renewal, "hold_renewal"},
    KindRow{Kind::redating, "redating"},
    KindRow{Kind::allowance, "allowance"},
};

enum class OrderState : std::uint8_t { paid, held, voided, expired };
using OrderStateRow = NameRow<OrderState>;
inline constexpr std::array kOrderStates{
    OrderStateRow{OrderState::paid, "paid"},
    OrderStateRow{OrderState::held, "held"},
    OrderStateRow{OrderState::voided, "voided"},
    OrderStateRow{OrderState::expired, "expired"},
};

// Of a debt.
enum class Owner : std::uint8_t { order, claw_back, none };
using OwnerRow = NameRow<Owner>;
inline constexpr std::array kOwners{
    OwnerRow{Owner::order, "order"},
    OwnerRow{Owner::claw_back, "claw_back"},
    OwnerRow{Owner::none, "none"},
};

template <typename Row, std::size_t N>
constexpr bool in_enum_order(const std::array<Row, N>& rows) {
  for (std::size_t i = 0; i < N; ++i) {
    if (static_cast<std::size_t>(rows[i].id) != i) return false;
  }
  return true;
}
static_assert(in_enum_order(kStatuses) && in_enum_order(kVerbs) && in_enum_order(kKinds) &&
              in_enum_order(kOrderStates) && in_enum_order(kOwners));

// Each throws for a member that has no row.
inline const StatusRow& about(Status status) { return kStatuses.at(static_cast<std::size_t>(status)); }
inline const VerbRow& about(Verb verb) { return kVerbs.at(static_cast<std::size_t>(verb)); }
inline const char* name(Status status) { return about(status).name; }
inline const char* name(Verb verb) { return about(verb).name; }
inline const char* name(Kind kind) { return kKinds.at(static_cast<std::size_t>(kind)).name; }
inline const char* name(Owner owner) { return kOwners.at(static_cast<std::size_t>(owner)).name; }
inline const char* name(OrderState state) { return kOrderStates.at(static_cast<std::size_t>(state)).name; }

template <typename Row, std::size_t N>
std::optional<decltype(Row::id)> from_name(const std::array<Row, N>& rows, std::string_view text) {
  for (const Row& row : rows) {
    if (text == row.name) return row.id;
  }
  return std::nullopt;
}

inline bool takes_asset(Verb verb) {
  return about(verb).finds == Finds::by_asset || about(verb).finds == Finds::by_asset_or_opens;
}

}  // namespace purse::core
