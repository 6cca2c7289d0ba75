#include "api/arguments.h"

#include "internals/durability.h"
#include "storage/catalog.h"

extern "C" {
#include "access/detoast.h"
#include "tcop/utility.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"
}

namespace purse::pg {
namespace {

constexpr std::size_t kLargestDetails = std::size_t{64} * 1024;
constexpr std::size_t kLargestBatchDetails = std::size_t{64} * 1024 * 1024;
constexpr Amount kAll = 9223372036854770001;  // as in sql/extension/verbs.sql

[[noreturn]] void refuse(const Argument& argument, int code, const char* rule, const char* hint = nullptr) {
  ereport(ERROR, errcode(code), errmsg("%s %s", argument.name, rule),
          argument.member > 0 ? errdetail("%s %d of the %s is at fault.", argument.list->item,
                                          argument.member, argument.list->name)
                              : 0,
          hint != nullptr ? errhint("%s", hint) : 0);
  pg_unreachable();
}

// Known without fetching or decompressing the value.
std::size_t size_of(Datum datum) { return toast_raw_datum_size(datum) - VARHDRSZ; }

// A few stored bytes, such as 1e100000, can print as very many digits.
bool numbers_fit(Jsonb* details) {
  std::size_t digits = 0;
  JsonbValue value;
  JsonbIterator* place = JsonbIteratorInit(&details->root);
  for (JsonbIteratorToken token{}; (token = JsonbIteratorNext(&place, &value, false)) != WJB_DONE;) {
    if ((token != WJB_VALUE && token != WJB_ELEM) || value.type != jbvNumeric) continue;
    digits += strlen(DatumGetCString(DirectFunctionCall1(numeric_out, NumericGetDatum(value.val.numeric))));
    if (digits > kLargestDetails) return false;
  }
  return true;
}

// The length as text, or some number above kLargestDetails. Printing leaves a string behind for each number,
// so it has a memory context of its own.
std::size_t size_as_text(Jsonb* details) {
  static MemoryContext scratch = nullptr;
  if (scratch == nullptr)
    scratch = AllocSetContextCreateInternal(TopMemoryContext, "pg_purse details", ALLOCSET_DEFAULT_SIZES);
  MemoryContext caller = MemoryContextSwitchTo(scratch);
  const std::size_t size =
      numbers_fit(details)
          ? strlen(JsonbToCString(nullptr, &details->root, static_cast<int>(VARSIZE(details))))
          : kLargestDetails + 1;
  MemoryContextSwitchTo(caller);
  MemoryContextReset(scratch);
  return size;
}

}  // namespace

void require_writable(const char* function) {
  if (XactReadOnly) PreventCommandIfReadOnly(psprintf("%s()", function));
  require_same_version();
  confirm_commit();
}

void require_not_null(const Argument& argument) {
  if (argument.null) refuse(argument, ERRCODE_NULL_VALUE_NOT_ALLOWED, "must not be null");
}

Oid user_id_type(Oid type, const char* name) {
  if (type == TEXTOID || type == INT8OID || type == INT4OID) return type;
  const Oid base = OidIsValid(type) ? getBaseType(type) : InvalidOid;
  if (is_user_id_type(base)) return base;
  ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
          errmsg("%s must be of an integer type, uuid, text or varchar", name),
          OidIsValid(type) ? errdetail("Its type is %s.", format_type_be(type)) : 0,
          errhint("Cast it, in the same way in every call."));
  pg_unreachable();
}

std::string_view read_user_id(const Argument& argument, Oid type) {
  require_not_null(argument);
  switch (type) {
    case INT2OID:
      return DatumGetCString(DirectFunctionCall1(int2out, argument.datum));
    case INT4OID:
      return DatumGetCString(DirectFunctionCall1(int4out, argument.datum));
    case INT8OID:
      return DatumGetCString(DirectFunctionCall1(int8out, argument.datum));
    case UUIDOID:
      return DatumGetCString(DirectFunctionCall1(uuid_out, argument.datum));
    default:
      return read_name(argument);
  }
}

std::string_view read_user_id(FunctionCallInfo fcinfo, int position, const char* name) {
  const Oid type = user_id_type(get_fn_expr_argtype(fcinfo->flinfo, position), name);
  return read_user_id(argument(fcinfo, position, name), type);
}

std::string_view read_name(const Argument& argument) {
  require_not_null(argument);
  const std::size_t size = size_of(argument.datum);
  if (size == 0) refuse(argument, ERRCODE_INVALID_PARAMETER_VALUE, "must not be empty");
  if (size > kLongestName)
    refuse(argument, ERRCODE_STRING_DATA_RIGHT_TRUNCATION, "must be at most 255 bytes long");
  return text_view(argument.datum);
}

std::string_view read_optional_name(const Argument& argument) {
  return argument.null ? std::string_view() : read_name(argument);
}

std::string_view read_asset(const Argument& argument) {
  return argument.null ? "points" : read_name(argument);
}

std::int64_t read_integer(const Argument& argument) {
  require_not_null(argument);
  return DatumGetInt64(argument.datum);
}

std::optional<std::int64_t> read_optional_integer(const Argument& argument, std::int64_t least) {
  if (argument.null) return std::nullopt;
  if (read_integer(argument) < least) {
    refuse(argument, ERRCODE_INVALID_PARAMETER_VALUE, psprintf("must be at least " INT64_FORMAT, least));
  }
  return read_integer(argument);
}

Amount read_amount(const Argument& argument, Amount least) {
  const Amount amount = read_integer(argument);
  if (amount < least) {
    refuse(argument, ERRCODE_INVALID_PARAMETER_VALUE, psprintf("must be at least " INT64_FORMAT, least),
           amount < 0 ? "To undo an order use refund_order; to correct a balance, purse.adjust_wallet."
                      : nullptr);
  }
  return amount;
}

std::optional<Amount> read_amount_or_all(const Argument& argument) {
  const Amount amount = read_amount(argument);
  return amount == kAll ? std::nullopt : std::optional(amount);
}

const void* read_details(const Argument& argument) {
  std::size_t total = 0;
  return read_details(argument, total);
}

const void* read_details(const Argument& argument, std::size_t& total) {
  if (argument.null) return nullptr;
  // No jsonb is stored at more than eight times the length of its text.
  if (size_of(argument.datum) <= 8 * kLargestDetails) {
    Jsonb* details = DatumGetJsonbP(argument.datum);
    if (const std::size_t size = size_as_text(details); size <= kLargestDetails) {
      total += size;
      if (total <= kLargestBatchDetails) return details;
      refuse({argument.name, 0, false}, ERRCODE_STRING_DATA_RIGHT_TRUNCATION,
             "must be at most 64 MiB together as JSON text", "Split the batch.");
    }
  }
  refuse(argument, ERRCODE_STRING_DATA_RIGHT_TRUNCATION, "must be at most 64 KiB as JSON text");
}

Duration read_duration(const Argument& argument, Duration if_null, Duration least) {
  if (argument.null) return if_null;
  const Interval* interval = DatumGetIntervalP(argument.datum);
  const std::int64_t days = std::int64_t{interval->month} * DAYS_PER_MONTH + interval->day;
  Duration duration = 0;
  if (__builtin_mul_overflow(days, USECS_PER_DAY, &duration) ||
      __builtin_add_overflow(duration, interval->time, &duration) || duration < least ||
      duration > kLongestHold) {
    refuse(argument, ERRCODE_INVALID_PARAMETER_VALUE,
           least > 0 ? "must be above zero and at most 90 days" : "must be from zero to 90 days");
  }
  return duration;
}

PURSE_FUNCTION(user_text) { return text_value(read_user_id(fcinfo, 0, "user_id")).datum; }

PURSE_FUNCTION(checked_name) {
  const char* name = PG_ARGISNULL(1) ? "value" : text_to_cstring(PG_GETARG_TEXT_PP(1));
  return text_value(read_name(argument(fcinfo, 0, name))).datum;
}

}  // namespace purse::pg
