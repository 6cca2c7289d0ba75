// SQL values to and from the core's: what goes into a statement or a row, and what comes out of one.
#pragma once

#include "server/server.h"

namespace purse::pg {

struct Value {
  Oid type = InvalidOid;
  Datum datum = 0;
  bool null = true;
};

// The types that a user id may have. sql/api/id_forms.sql passes text as refcursor.
inline bool is_user_id_type(Oid type) {
  constexpr std::array<Oid, 7> kTypes{INT2OID, INT4OID, INT8OID, UUIDOID, TEXTOID, VARCHAROID, REFCURSOROID};
  return std::find(kTypes.begin(), kTypes.end(), type) != kTypes.end();
}

inline Value bool_value(bool value) { return {BOOLOID, BoolGetDatum(value), false}; }
inline Value int_value(std::optional<std::int64_t> value) {
  return {INT8OID, Int64GetDatum(value.value_or(0)), !value};
}
inline Value time_value(std::optional<Time> value) {
  return {TIMESTAMPTZOID, TimestampTzGetDatum(value.value_or(0)), !value};
}
// Empty text is NULL.
Value text_value(std::string_view value);
// `type` is purse.status.
Value status_value(Oid type, Status status);
// Of bigint, timestamptz or text. No element may be NULL.
Value array_value(Oid element_type, Datum* elements, std::size_t count);
Datum* allocate_datums(std::size_t count);

// Points into the datum, or into a copy if that was toasted.
std::string_view text_view(Datum datum);

struct Elements {
  Datum* values = nullptr;
  bool* nulls = nullptr;
  int count = 0;
};
Elements elements_of(Datum array);

struct Row {
  const Datum* values;
  const bool* nulls;

  bool boolean(int column) const { return !nulls[column] && DatumGetBool(values[column]); }
  // Of a bigint or timestamptz column.
  std::int64_t integer(int column) const { return nulls[column] ? 0 : DatumGetInt64(values[column]); }
  std::optional<std::int64_t> optional(int column) const {
    return nulls[column] ? std::nullopt : std::optional(integer(column));
  }
  // A copy in the current memory context, empty for NULL.
  std::string_view text(int column) const;
  Elements array(int column) const { return nulls[column] ? Elements{} : elements_of(values[column]); }
};

// Splits values into the two arrays that the server takes.
void split(const Value* values, std::size_t count, Datum* datums, bool* nulls);

// Adds a row to the result of a set-returning function that has called InitMaterializedSRF.
void return_row(FunctionCallInfo fcinfo, std::initializer_list<Value> values);

}  // namespace purse::pg
