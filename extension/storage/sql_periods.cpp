// Answers what the rules ask about allowances and limits.
#include "server/calendar.h"
#include "storage/sql_store.h"

extern "C" {
#include "utils/jsonb.h"
}

namespace purse::pg {
namespace {

// As details ->> key gives it.
std::string_view text_at(const void* details, std::string_view key, const JsonbValue& value) {
  if (value.type == jbvNull) return {};
  if (value.type == jbvString) return {value.val.string.val, static_cast<std::size_t>(value.val.string.len)};
  return text_view(
      DirectFunctionCall2(jsonb_object_field_text, PointerGetDatum(details), text_value(key).datum));
}

bool is_name(std::string_view text) { return !text.empty() && text.size() <= kLongestName; }

}  // namespace

Time SqlStore::period_start(const Schedule& schedule, std::int64_t period) {
  return calendar_period_start(schedule, period);
}

void SqlStore::load_allowances(const WalletKey& wallet, Vector<Allowance>& allowances) {
  static TableStatement select{AllowanceTable::table,
                               "SELECT {columns} FROM purse.allowance WHERE user_id = $1 AND asset = $2"};
  const Result result =
      select_by_key(select, span_of(std::array{text_value(wallet.user_id), text_value(wallet.asset)}));
  for (std::size_t i = 0; i < result.count; ++i) allowances.push_back(allowance_from(result.row(i)));
}

Amount SqlStore::granted_since(const WalletKey& wallet, std::string_view name, Time since) {
  static Statement sum{
      "SELECT least(coalesce(sum(amount), 0), 9223372036854775807)::bigint FROM purse.credit_record"
      " WHERE user_id = $1 AND asset = $2 AND purse_allowance = $3 AND starts_at >= $4"};
  return run(sum, {text_value(wallet.user_id), text_value(wallet.asset), text_value(name), time_value(since)})
      .row(0)
      .integer(0);
}

void SqlStore::read_tags(const void* details, Vector<Tag>& tags) {
  Jsonb* object = DatumGetJsonbP(PointerGetDatum(details));
  if (!JB_ROOT_IS_OBJECT(object)) return;
  JsonbIterator* place = JsonbIteratorInit(&object->root);
  JsonbValue item;
  std::string_view key;
  for (JsonbIteratorToken token{}; (token = JsonbIteratorNext(&place, &item, true)) != WJB_DONE;) {
    if (token == WJB_KEY) key = text_at(object, {}, item);
    if (token != WJB_VALUE || !is_name(key)) continue;
    if (const std::string_view value = text_at(object, key, item); is_name(value))
      tags.emplace_back(key, value);
  }
}

void SqlStore::load_limits(const WalletKey& wallet, const Tag& tag, Vector<Limit>& limits) {
  static TableStatement select{LimitTable::table,
                               "SELECT {columns} FROM purse.spending_limit WHERE user_id = $1 AND asset = $2 "
                               "AND tag = $3 AND value = $4"};
  const Result result = select_by_key(select, span_of(limits_key(wallet, tag)));
  for (std::size_t i = 0; i < result.count; ++i) limits.push_back(limit_from(result.row(i)));
}

}  // namespace purse::pg
