// The rows of allowances and limits.
#include "server/calendar.h"
#include "storage/rows.h"

namespace purse::pg {
namespace {

template <typename T>
void set_schedule(typename T::Values& values, const Schedule& schedule) {
  values[T::anchor] = time_value(schedule.anchor);
  values[T::every] = interval_value(schedule.every);
  values[T::time_zone] = text_value(schedule.time_zone);
}

template <typename T>
Schedule schedule_from(const Row& row) {
  return {row.integer(T::anchor), row.nulls[T::every] ? Every{} : every_of(row.values[T::every]),
          row.text(T::time_zone)};
}

// Unlike text_value, it keeps empty text.
Value tag_value(std::string_view text) {
  return text.empty() ? Value{TEXTOID, CStringGetTextDatum(""), false} : text_value(text);
}

}  // namespace

AllowanceTable::Values allowance_values(const WalletKey& wallet, const Allowance& allowance) {
  using T = AllowanceTable;
  T::Values values = row_of_wallet<T>(wallet);
  values[T::name] = text_value(allowance.terms.name);
  values[T::credit_id] = int_value(allowance.credit_id);
  values[T::amount] = int_value(allowance.amount);
  values[T::rollover] = int_value(allowance.terms.rollover);
  values[T::category] = text_value(allowance.category);
  values[T::priority] = int_value(allowance.priority);
  set_schedule<T>(values, allowance.terms.schedule);
  values[T::ends_at] = time_value(unless(allowance.terms.ends_at, kNever));
  values[T::period] = int_value(allowance.period);
  values[T::renews_at] = time_value(unless(allowance.renews_at, kNever));
  values[T::period_start] = time_value(unless(allowance.period_start, kLongAgo));
  values[T::running_until] = time_value(unless(allowance.running_until, kLongAgo));
  return values;
}

Allowance allowance_from(const Row& row) {
  using T = AllowanceTable;
  Allowance allowance;
  allowance.has_row = true;
  allowance.terms = {row.text(T::name), schedule_from<T>(row), row.integer(T::rollover),
                     row.optional(T::ends_at).value_or(kNever)};
  allowance.credit_id = row.integer(T::credit_id);
  allowance.amount = row.integer(T::amount);
  allowance.category = row.text(T::category);
  allowance.priority = row.integer(T::priority);
  allowance.period = row.integer(T::period);
  allowance.renews_at = row.optional(T::renews_at).value_or(kNever);
  allowance.period_start = row.optional(T::period_start).value_or(kLongAgo);
  allowance.running_until = row.optional(T::running_until).value_or(kLongAgo);
  return allowance;
}

std::array<Value, 4> limits_key(const WalletKey& wallet, const Tag& tag) {
  return {text_value(wallet.user_id), text_value(wallet.asset), tag_value(tag.first), tag_value(tag.second)};
}

LimitTable::Values limit_values(const WalletKey& wallet, const Tag& tag, const Limit& limit) {
  using T = LimitTable;
  T::Values values = row_of_wallet<T>(wallet);
  values[T::tag] = tag_value(tag.first);
  values[T::value] = tag_value(tag.second);
  values[T::name] = text_value(limit.name);
  values[T::amount] = int_value(limit.amount);
  set_schedule<T>(values, limit.schedule);
  values[T::window_start] = time_value(limit.window_start);
  values[T::window_end] = time_value(limit.window_end);
  values[T::spent] = int_value(limit.spent);
  values[T::held] = int_value(limit.held);
  return values;
}

Limit limit_from(const Row& row) {
  using T = LimitTable;
  return {
      row.text(T::name),          row.integer(T::amount), schedule_from<T>(row), row.integer(T::window_start),
      row.integer(T::window_end), row.integer(T::spent),  row.integer(T::held)};
}

}  // namespace purse::pg
