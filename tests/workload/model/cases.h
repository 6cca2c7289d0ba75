// The rules that an entry's kind does not give away. The model marks the entries that take them, so that a
// run can show that it met each one.
#pragma once

#include <array>

namespace workload::model::cases {

inline constexpr const char* free_order = "free orders";
inline constexpr const char* overdrawn = "orders that made debt";
inline constexpr const char* overdrawn_hold = "holds on an overdraft";
inline constexpr const char* repayment = "repayments of debt";
inline constexpr const char* several_debts = "repayments of several debts";
inline constexpr const char* repayment_by_time = "repayments with no call";
inline constexpr const char* debt_cancelled = "refunds that cancelled debt";
inline constexpr const char* cover_returned = "refunds to a grant that covered debt";
inline constexpr const char* later_start = "later starts";
inline constexpr const char* expiry_on_arrival = "points that came back after their date";
inline constexpr const char* finish_above_hold = "finishes above the hold";
inline constexpr const char* finish_after_lapse = "finishes of a lapsed hold";
inline constexpr const char* free_before_held = "captures that put free points before held ones";
inline constexpr const char* pending_revoked = "revocations of pending points";
inline constexpr const char* shared_id = "revocations of an id that grants share";
inline constexpr const char* waits = "revocations that wait";
inline constexpr const char* waited = "revocations of released points";
inline constexpr const char* claw_back = "claw-backs";
inline constexpr const char* claw_back_undone = "claw-backs of a grant undone";
inline constexpr const char* plain_claw_back_undone = "claw-backs of a plain credit undone";
inline constexpr const char* named_credit = "adjustments from their credit_id";
inline constexpr const char* mixed_transfer = "transfers of several sets of terms";
inline constexpr const char* ended_by_redating = "grants ended by a redating";
inline constexpr const char* held_redated = "redatings of held points";
inline constexpr const char* period = "periods";
inline constexpr const char* part_rolls_over = "periods or top-ups with two dates";
inline constexpr const char* top_up = "top-ups of a period that had granted";
inline constexpr const char* growth = "holds that grew";
inline constexpr const char* shrinking = "holds that shrank";

inline constexpr std::array all = {free_order,
                                   overdrawn,
                                   overdrawn_hold,
                                   repayment,
                                   several_debts,
                                   repayment_by_time,
                                   debt_cancelled,
                                   cover_returned,
                                   later_start,
                                   expiry_on_arrival,
                                   finish_above_hold,
                                   finish_after_lapse,
                                   free_before_held,
                                   pending_revoked,
                                   shared_id,
                                   waits,
                                   waited,
                                   claw_back,
                                   claw_back_undone,
                                   plain_claw_back_undone,
                                   named_credit,
                                   mixed_transfer,
                                   ended_by_redating,
                                   held_redated,
                                   period,
                                   part_rolls_over,
                                   top_up,
                                   growth,
                                   shrinking};

// These need a sandbox, or a long run.
inline constexpr const char* short_month = "periods that start at the end of a short month";
inline constexpr const char* leap_day = "periods that start on a leap day";
inline constexpr const char* daylight_saving = "periods with a change of daylight saving";
inline constexpr const char* longest_hold = "renewals cut short at 90 days";

}  // namespace workload::model::cases
