#include "storage/stated_rows.h"

#include "storage/rows.h"

extern "C" {
#include "utils/json.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"
}

namespace purse::pg {
namespace {

void append_value(StringInfo json, Oid type, Datum datum) {
  if (type == INT8OID) {
    appendStringInfo(json, INT64_FORMAT, DatumGetInt64(datum));
  } else if (type == BOOLOID) {
    appendStringInfoString(json, DatumGetBool(datum) ? "true" : "false");
  } else if (type == TEXTOID) {
    escape_json(json, TextDatumGetCString(datum));
  } else if (type == TIMESTAMPTZOID) {
    escape_json(json, JsonEncodeDateTime(nullptr, datum, type, nullptr));
  } else {
    const Elements elements = elements_of(datum);
    const Oid element_type = get_element_type(type);
    appendStringInfoChar(json, '[');
    for (int i = 0; i < elements.count; ++i) {
      if (i > 0) appendStringInfoChar(json, ',');
      append_value(json, element_type, elements.values[i]);
    }
    appendStringInfoChar(json, ']');
  }
}

// Without the wallet, which the entry names.
template <typename T>
void append_row(StringInfo json, const char* key, typename T::Values values) {
  values[T::user_id].null = values[T::asset].null = true;
  if (json->data == nullptr) initStringInfo(json);
  appendStringInfoChar(json, json->len == 0 ? '{' : ',');
  escape_json(json, key);
  const char* before = ":{";
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].null) continue;
    appendStringInfo(json, "%s\"%s\":", std::exchange(before, ","), T::table.columns().items[i].name);
    if (values[i].type == INTERVALOID) {
      const Interval* every = DatumGetIntervalP(values[i].datum);
      appendStringInfo(json, "\"P%dM%dD\"", every->month, every->day);
    } else {
      append_value(json, values[i].type, values[i].datum);
    }
  }
  appendStringInfoChar(json, '}');
}

}  // namespace

Value stated_rows(const Wallet& wallet) {
  StringInfoData json{};
  for (const auto& [id, grant] : wallet.grants) {
    if (!grant.changed) continue;
    append_row<CreditRecordTable>(&json, psprintf("grant " INT64_FORMAT " " INT64_FORMAT, id.id, id.serial),
                                  grant_values(wallet.key, grant));
  }
  for (const auto& [age, debt] : wallet.debts.known()) {
    if (!debt.changed) continue;
    append_row<DebtTable>(&json, psprintf("debt " INT64_FORMAT " " INT64_FORMAT, age.first, age.second),
                          debt_values(wallet.key, debt));
  }
  for (const auto& [name, allowance] : wallet.allowances) {
    if (!allowance.changed) continue;
    append_row<AllowanceTable>(&json, psprintf("allowance %.*s", static_cast<int>(name.size()), name.data()),
                               allowance_values(wallet.key, allowance));
  }
  for (const auto& [id, hold] : wallet.orders) {
    if (!hold.changed || hold.state != OrderState::held || (!hold.renewed && hold.undrawn == 0)) continue;
    OrderStateTable::Values values = order_state_values(wallet.key, hold);
    values[OrderStateTable::order_ref].null = true;
    append_row<OrderStateTable>(&json, psprintf("hold " INT64_FORMAT, id), values);
  }
  if (json.data == nullptr) return {JSONBOID};
  appendStringInfoChar(&json, '}');
  const Datum rows = DirectFunctionCall1(jsonb_in, CStringGetDatum(json.data));
  pfree(json.data);
  return {JSONBOID, rows, false};
}

}  // namespace purse::pg
