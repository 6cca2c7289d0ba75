// The rules that an entry's kind does not give away. The model marks the entries that take them, so that a
// run can show that it met each one.
#pragma once

#include <array>

namespace workload::model::cases {

inline constexpr const char* free_order = "free orders";
inline constexpr const char* overdrawn = "orders paid from an overdraft";
inline constexpr const char* repayment = "repayments of debt";
inline constexpr const char* later_start = "later starts";
inline constexpr const char* expiry_on_arrival = "points that came back after their date";
inline constexpr const char* finish_above_hold = "finishes above the hold";
inline constexpr const char* finish_after_lapse = "finishes of a lapsed hold";
inline constexpr const char* pending_revoked = "revocations of pending points";
inline constexpr const char* claw_back = "claw-backs";
inline constexpr const char* claw_back_undone = "claw-backs undone";
inline constexpr const char* named_credit = "adjustments from their credit_id";
inline constexpr const char* mixed_transfer = "transfers of several sets of terms";

inline constexpr std::array all = {free_order,        overdrawn,         repayment,          later_start,
                                   expiry_on_arrival, finish_above_hold, finish_after_lapse, pending_revoked,
                                   claw_back,         claw_back_undone,  named_credit,       mixed_transfer};

}  // namespace workload::model::cases
