// Reads and checks arguments. Every refusal is an error of class 22 that names the argument.
#pragma once

#include "server/value.h"

namespace purse::pg {

// What the elements of a call's arrays stand for.
struct ListKind {
  const char* name;
  const char* item;
  int longest;
  const char* hint;  // for one that is longer
};

struct Argument {
  const char* name;
  Datum datum;
  bool null;
  const ListKind* list = nullptr;  // for an element of an array
  int member = 0;                  // its place, from 1
};

inline Argument argument(FunctionCallInfo fcinfo, int position, const char* name) {
  return {name, PG_GETARG_DATUM(position), PG_ARGISNULL(position)};
}

// Begins every function that writes. Raises 25006 on a standby or in a read-only transaction, and 55000 until
// an update is applied. Otherwise asks for confirm_commit().
void require_writable(const char* function);

void require_not_null(const Argument& argument);

// The type behind a user id, or behind the elements of an array of them, if it is one that we take.
Oid user_id_type(Oid type, const char* name);
std::string_view read_user_id(const Argument& argument, Oid type);
std::string_view read_user_id(FunctionCallInfo fcinfo, int position, const char* name);

// Text of 1 to 255 bytes.
std::string_view read_name(const Argument& argument);
std::string_view read_optional_name(const Argument& argument);
std::string_view read_asset(const Argument& argument);

std::int64_t read_integer(const Argument& argument);
std::optional<std::int64_t> read_optional_integer(const Argument& argument, std::int64_t least);
Amount read_amount(const Argument& argument, Amount least = 1);

// The amount of a refund or capture; none if the call left it out, which means all. A function cannot tell a
// default from an argument, so the default is a number that no overflow, double or other accident gives. It
// is a huge one, so that sending it on purpose gets past no ceiling that the application checks.
std::optional<Amount> read_amount_or_all(const Argument& argument);

// A detoasted jsonb of at most 64 KiB as text, or null.
const void* read_details(const Argument& argument);
// The same for one order of a batch. `total` counts the bytes of them all, up to 64 MiB.
const void* read_details(const Argument& argument, std::size_t& total);

// An interval of `least` microseconds up to 90 days. A month counts as 30 days and a day as 24 hours.
Duration read_duration(const Argument& argument, Duration if_null, Duration least);

}  // namespace purse::pg
