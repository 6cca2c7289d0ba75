// The SQL entry points of the verbs: arguments in, receipts out. sql/api/20_verbs.sql has their signatures.
#include "api/arguments.h"
#include "api/receipts.h"
#include "pipeline/execute.h"
#include "server/sql.h"

namespace purse::pg {
namespace {

constexpr int kLargestBatch = 10000;
constexpr Duration kDefaultTtl = 15 * USECS_PER_MINUTE;

// Every verb takes the user first.
Request begin_request(FunctionCallInfo fcinfo, Verb verb) {
  require_writable(name(verb));
  Request request;
  request.verb = verb;
  request.wallet.user_id = read_user_id(fcinfo, 0, "user_id");
  return request;
}

Request begin_order(FunctionCallInfo fcinfo, Verb verb) {
  Request request = begin_request(fcinfo, verb);
  request.amount = read_amount(argument(fcinfo, 1, "amount"));
  request.idem_key = read_name(argument(fcinfo, 2, "idem_key"));
  request.body_hash = read_name(argument(fcinfo, 3, "body_hash"));
  return request;
}

Request begin_on_order(FunctionCallInfo fcinfo, Verb verb) {
  Request request = begin_request(fcinfo, verb);
  request.order_id = read_integer(argument(fcinfo, 1, "order_id"));
  request.idem_key = read_name(argument(fcinfo, 2, "idem_key"));
  return request;
}

Datum execute_one(FunctionCallInfo fcinfo, const Request& request) {
  auto& requests = make<Vector<Request>>(lend_memory());
  requests.push_back(request);
  TupleDesc description = receipt_description(fcinfo);  // before others wait for us
  return return_receipt(description, execute(requests, Batch::no).front());
}

[[noreturn]] void refuse(const char* message) {
  ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s", message));
  pg_unreachable();
}

// One of place_orders' arrays. An optional one that is left out reads as all NULL.
class Column {
 public:
  // `length` is that of user_ids, or nothing for user_ids itself.
  Column(const Argument& array, std::optional<int> length) : name_(array.name) {
    if (array.null) return;
    ArrayType* whole = DatumGetArrayTypeP(array.datum);
    if (ARR_NDIM(whole) > 1) refuse(psprintf("%s must have one dimension", name_));
    const int count = ArrayGetNItems(ARR_NDIM(whole), ARR_DIMS(whole));
    if (length && count != *length) {
      refuse(psprintf("%s must have the same length as user_ids: it has %d elements, not %d", name_, count,
                      *length));
    }
    if (count > kLargestBatch) {
      ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
              errmsg("%s must have at most %d elements: it has %d", name_, kLargestBatch, count),
              errhint("Split the orders into batches of 10,000 or fewer."));
    }
    type_ = ARR_ELEMTYPE(whole);
    elements_ = elements_of(PointerGetDatum(whole));
  }

  int length() const { return elements_.count; }
  Oid type() const { return type_; }
  Argument operator[](int i) const {
    const bool null = elements_.count == 0 || elements_.nulls[i];
    return {name_, null ? 0 : elements_.values[i], null, i + 1};
  }

 private:
  const char* name_;
  Oid type_ = InvalidOid;
  Elements elements_;
};

Argument required(FunctionCallInfo fcinfo, int position, const char* name) {
  require_not_null(argument(fcinfo, position, name));
  return argument(fcinfo, position, name);
}

const void* adjustment_details(const Argument& reason) {
  static Statement build{"SELECT jsonb_build_object('reason', $1, 'role', $2)"};
  require_not_null(reason);
  if (text_view(reason.datum).empty()) refuse("reason must not be empty");
  const Value role = text_value(GetUserNameFromId(GetOuterUserId(), false));
  const Result details = run(build, {{TEXTOID, reason.datum, false}, role});
  return read_details({reason.name, details.values[0], false});
}

}  // namespace

PURSE_FUNCTION(place_order) {
  Request request = begin_order(fcinfo, Verb::place_order);
  request.wallet.asset = read_asset(argument(fcinfo, 4, "asset"));
  request.details = read_details(argument(fcinfo, 5, "details"));
  request.order_ref = read_optional_name(argument(fcinfo, 6, "order_ref"));
  request.expected_version = read_optional_integer(argument(fcinfo, 7, "expected_version"), 0);
  return execute_one(fcinfo, request);
}

PURSE_FUNCTION(place_orders) {
  require_writable("place_orders");
  const Column users(required(fcinfo, 0, "user_ids"), std::nullopt);
  const Column amounts(required(fcinfo, 1, "amounts"), users.length());
  const Column keys(required(fcinfo, 2, "idem_keys"), users.length());
  const Column hashes(required(fcinfo, 3, "body_hashes"), users.length());
  const Column assets(argument(fcinfo, 4, "assets"), users.length());
  const Column details(argument(fcinfo, 5, "details"), users.length());
  const Column refs(argument(fcinfo, 6, "order_refs"), users.length());
  const bool all_or_nothing = !PG_ARGISNULL(7) && PG_GETARG_BOOL(7);
  const Oid user_type = user_id_type(users.type(), "user_ids");

  auto& requests = make<Vector<Request>>(lend_memory());
  requests.resize(users.length());
  for (int i = 0; i < users.length(); ++i) {
    CHECK_FOR_INTERRUPTS();
    Request& request = requests[i];
    request.wallet = {read_user_id(users[i], user_type), read_asset(assets[i])};
    request.amount = read_amount(amounts[i]);
    request.idem_key = read_name(keys[i]);
    request.body_hash = read_name(hashes[i]);
    request.details = read_details(details[i]);
    request.order_ref = read_optional_name(refs[i]);
  }
  return return_receipts(fcinfo, execute(requests, all_or_nothing ? Batch::all_or_nothing : Batch::ordinary));
}

PURSE_FUNCTION(credit_wallet) {
  Request request = begin_request(fcinfo, Verb::credit_wallet);
  request.amount = read_amount(argument(fcinfo, 1, "amount"));
  request.idem_key = read_name(argument(fcinfo, 2, "idem_key"));
  request.wallet.asset = read_asset(argument(fcinfo, 3, "asset"));
  request.details = read_details(argument(fcinfo, 4, "details"));
  if (!PG_ARGISNULL(5) && !TIMESTAMP_IS_NOEND(PG_GETARG_TIMESTAMPTZ(5)))
    request.expires_at = PG_GETARG_TIMESTAMPTZ(5);
  return execute_one(fcinfo, request);
}

PURSE_FUNCTION(refund_order) {
  Request request = begin_on_order(fcinfo, Verb::refund_order);
  request.amount = read_optional_integer(argument(fcinfo, 3, "amount"), 1);
  request.details = read_details(argument(fcinfo, 4, "details"));
  return execute_one(fcinfo, request);
}

PURSE_FUNCTION(hold_order) {
  Request request = begin_order(fcinfo, Verb::hold_order);
  request.ttl = read_duration(argument(fcinfo, 4, "ttl"), kDefaultTtl, 1);
  request.wallet.asset = read_asset(argument(fcinfo, 5, "asset"));
  request.details = read_details(argument(fcinfo, 6, "details"));
  request.order_ref = read_optional_name(argument(fcinfo, 7, "order_ref"));
  return execute_one(fcinfo, request);
}

PURSE_FUNCTION(capture_order) {
  Request request = begin_on_order(fcinfo, Verb::capture_order);
  request.amount = read_optional_integer(argument(fcinfo, 3, "amount"), 1);
  return execute_one(fcinfo, request);
}

PURSE_FUNCTION(void_order) { return execute_one(fcinfo, begin_on_order(fcinfo, Verb::void_order)); }

PURSE_FUNCTION(transfer_funds) {
  Request request = begin_request(fcinfo, Verb::transfer_funds);
  request.to_user_id = read_user_id(fcinfo, 1, "to_user_id");
  if (request.to_user_id == request.wallet.user_id) refuse("to_user_id must differ from user_id");
  request.amount = read_amount(argument(fcinfo, 2, "amount"));
  request.idem_key = read_name(argument(fcinfo, 3, "idem_key"));
  request.wallet.asset = read_asset(argument(fcinfo, 4, "asset"));
  request.details = read_details(argument(fcinfo, 5, "details"));
  return execute_one(fcinfo, request);
}

PURSE_FUNCTION(adjust_wallet) {
  Request request = begin_request(fcinfo, Verb::adjust_wallet);
  request.amount = read_optional_integer(required(fcinfo, 1, "delta"), -PG_INT64_MAX);
  if (request.amount == 0) refuse("delta must not be zero");
  request.idem_key = read_name(argument(fcinfo, 2, "idem_key"));
  request.details = adjustment_details(argument(fcinfo, 3, "reason"));
  request.wallet.asset = read_asset(argument(fcinfo, 4, "asset"));
  request.credit_id = read_optional_integer(argument(fcinfo, 5, "credit_id"), PG_INT64_MIN);
  if (request.credit_id && request.amount > 0)
    refuse("credit_id needs a negative delta: it names the credit to take from");
  return execute_one(fcinfo, request);
}

PURSE_FUNCTION(book_expiries) {
  require_writable("maintain");
  PG_RETURN_BOOL(
      book_expiries({read_name(argument(fcinfo, 0, "user_id")), read_asset(argument(fcinfo, 1, "asset"))}));
}

}  // namespace purse::pg
