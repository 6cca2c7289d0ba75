// The SQL entry points of the verbs: arguments in, receipts out. sql/extension/verbs.sql has their
// signatures.
#include "api/arrays.h"
#include "api/receipts.h"
#include "api/requests.h"
#include "pipeline/execute.h"
#include "server/sql.h"

namespace purse::pg {
namespace {

constexpr ListKind kBatch{"batch", "Order", 10000, "Split the orders into batches of 10,000 or fewer."};
constexpr ListKind kPayment{"payment", "Payee", 100, "Split the payment."};
static_assert(kNever == DT_NOEND);
constexpr Duration kDefaultTtl = 15 * USECS_PER_MINUTE;

Request begin_order(FunctionCallInfo fcinfo, Verb verb) {
  Request request = begin_request(fcinfo, verb);
  request.amount = read_amount(argument(fcinfo, 1, "amount"), verb == Verb::hold_order ? 1 : 0);
  request.idem_key = read_name(argument(fcinfo, 2, "idem_key"));
  request.body_hash = read_name(argument(fcinfo, 3, "body_hash"));
  return request;
}

Request read_order(FunctionCallInfo fcinfo, Verb verb) {
  Request request = begin_order(fcinfo, verb);
  request.wallet.asset = read_asset(argument(fcinfo, 4, "asset"));
  request.details = read_details(argument(fcinfo, 5, "details"));
  request.order_ref = read_optional_name(argument(fcinfo, 6, "order_ref"));
  return request;
}

Request begin_on_order(FunctionCallInfo fcinfo, Verb verb, int key_position = 2) {
  Request request = begin_request(fcinfo, verb);
  request.order_id = read_integer(argument(fcinfo, 1, "order_id"));
  request.idem_key = read_name(argument(fcinfo, key_position, "idem_key"));
  return request;
}

Request begin_credit(FunctionCallInfo fcinfo, Verb verb, int expiry_position) {
  Request request = begin_request(fcinfo, verb);
  request.amount = read_amount(argument(fcinfo, 1, "amount"));
  request.idem_key = read_name(argument(fcinfo, 2, "idem_key"));
  request.wallet.asset = read_asset(argument(fcinfo, 3, "asset"));
  request.details = read_details(argument(fcinfo, 4, "details"));
  if (!PG_ARGISNULL(expiry_position)) request.expires_at = PG_GETARG_TIMESTAMPTZ(expiry_position);
  return request;
}

Argument required(FunctionCallInfo fcinfo, int position, const char* name) {
  require_not_null(argument(fcinfo, position, name));
  return argument(fcinfo, position, name);
}

// From to_user_ids at `position`, and amounts after it.
void read_payees(FunctionCallInfo fcinfo, int position, Request& request) {
  const Array users(required(fcinfo, position, "to_user_ids"), kPayment);
  const Array amounts(required(fcinfo, position + 1, "amounts"), users);
  const Oid user_type = user_id_type(users.type(), "to_user_ids");
  if (users.length() == 0) refuse("to_user_ids must not be empty");

  auto& payees = make<Vector<Payee>>(lend_memory());
  Amount sum = 0;
  for (int i = 0; i < users.length(); ++i) {
    const Payee payee{read_user_id(users[i], user_type), read_amount(amounts[i], 0)};
    const auto is_same = [&](const Payee& other) { return other.user_id == payee.user_id; };
    if (payee.user_id == request.wallet.user_id) refuse("to_user_ids must differ from user_id");
    if (std::any_of(payees.begin(), payees.end(), is_same)) refuse("to_user_ids must differ from each other");
    if (__builtin_add_overflow(sum, payee.amount, &sum)) raise_refusal(Refusal::balance_overflow, "amounts");
    payees.push_back(payee);
  }
  request.payees = {payees.data(), payees.size()};
  request.amount = sum;
}

// Once glibc has seen a block freed, it keeps twice that much for reuse; see M_MMAP_THRESHOLD in mallopt(3).
// Otherwise each batch would fault its memory in anew, while it holds its wallets.
void keep_memory_between_batches(int orders) {
  constexpr std::size_t kBytesForEach = 4096;
  constexpr int kMostOrders = 2000;
  pfree(palloc(std::min(orders, kMostOrders) * kBytesForEach));
}

const void* adjustment_details(const Argument& reason) {
  static Statement build{"SELECT jsonb_build_object('reason', $1, 'role', purse.calling_role())"};
  require_not_null(reason);
  if (text_view(reason.datum).empty()) refuse("reason must not be empty");
  const Result details = run(build, {{TEXTOID, reason.datum, false}});
  return read_details({reason.name, details.values[0], false});
}

}  // namespace

PURSE_FUNCTION(place_order) {
  Request request = read_order(fcinfo, Verb::place_order);
  request.expected_version = read_optional_integer(argument(fcinfo, 7, "expected_version"), 0);
  return execute_one(fcinfo, request);
}

PURSE_FUNCTION(bill_usage) { return execute_one(fcinfo, read_order(fcinfo, Verb::bill_usage)); }

PURSE_FUNCTION(place_orders) {
  require_writable("place_orders");
  const Array users(required(fcinfo, 0, "user_ids"), kBatch);
  const Array amounts(required(fcinfo, 1, "amounts"), users);
  const Array keys(required(fcinfo, 2, "idem_keys"), users);
  const Array hashes(required(fcinfo, 3, "body_hashes"), users);
  const Array assets(argument(fcinfo, 4, "assets"), users);
  const Array details(argument(fcinfo, 5, "details"), users);
  const Array refs(argument(fcinfo, 6, "order_refs"), users);
  const bool all_or_nothing = !PG_ARGISNULL(7) && PG_GETARG_BOOL(7);
  const Oid user_type = user_id_type(users.type(), "user_ids");
  keep_memory_between_batches(users.length());

  auto& requests = make<Vector<Request>>(lend_memory());
  requests.resize(users.length());
  std::size_t details_size = 0;
  for (int i = 0; i < users.length(); ++i) {
    CHECK_FOR_INTERRUPTS();
    Request& request = requests[i];
    request.wallet = {read_user_id(users[i], user_type), read_asset(assets[i])};
    request.amount = read_amount(amounts[i], 0);
    request.idem_key = read_name(keys[i]);
    request.body_hash = read_name(hashes[i]);
    request.details = read_details(details[i], details_size);
    request.order_ref = read_optional_name(refs[i]);
  }
  return return_receipts(fcinfo,
                         execute(fcinfo, requests, all_or_nothing ? Batch::all_or_nothing : Batch::ordinary));
}

PURSE_FUNCTION(credit_wallet) { return execute_one(fcinfo, begin_credit(fcinfo, Verb::credit_wallet, 5)); }

PURSE_FUNCTION(grant_credit) {
  Request request = begin_credit(fcinfo, Verb::grant_credit, 8);
  request.category = read_optional_name(argument(fcinfo, 5, "category"));
  request.priority = read_priority(argument(fcinfo, 6, "priority"));
  if (!PG_ARGISNULL(7)) request.starts_at = PG_GETARG_TIMESTAMPTZ(7);
  return execute_one(fcinfo, request);
}

PURSE_FUNCTION(revoke_credit) {
  Request request = begin_request(fcinfo, Verb::revoke_credit);
  request.credit_id = read_integer(argument(fcinfo, 1, "credit_id"));
  request.amount = read_amount(argument(fcinfo, 2, "amount"));
  request.idem_key = read_name(argument(fcinfo, 3, "idem_key"));
  request.claw_back = !PG_ARGISNULL(4) && PG_GETARG_BOOL(4);
  request.details = read_details(argument(fcinfo, 5, "details"));
  return execute_one(fcinfo, request);
}

PURSE_FUNCTION(redate_credit) {
  Request request = begin_request(fcinfo, Verb::redate_credit);
  request.credit_id = read_integer(argument(fcinfo, 1, "credit_id"));
  request.expires_at = DatumGetTimestampTz(required(fcinfo, 2, "expires_at").datum);
  request.idem_key = read_name(argument(fcinfo, 3, "idem_key"));
  request.details = read_details(argument(fcinfo, 4, "details"));
  return execute_one(fcinfo, request);
}

PURSE_FUNCTION(redate_category) {
  Request request = begin_request(fcinfo, Verb::redate_category);
  request.category = read_name(argument(fcinfo, 1, "category"));
  request.expires_at = DatumGetTimestampTz(required(fcinfo, 2, "expires_at").datum);
  request.idem_key = read_name(argument(fcinfo, 3, "idem_key"));
  request.wallet.asset = read_asset(argument(fcinfo, 4, "asset"));
  request.details = read_details(argument(fcinfo, 5, "details"));
  return execute_one(fcinfo, request);
}

PURSE_FUNCTION(refund_order) {
  Request request = begin_on_order(fcinfo, Verb::refund_order);
  request.amount = read_amount_or_all(argument(fcinfo, 3, "amount"));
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

PURSE_FUNCTION(renew_hold) {
  Request request = begin_on_order(fcinfo, Verb::renew_hold, 3);
  request.amount = read_amount(argument(fcinfo, 2, "amount"));
  request.ttl = read_duration(argument(fcinfo, 4, "ttl"), kDefaultTtl, 1);
  request.details = read_details(argument(fcinfo, 5, "details"));
  return execute_one(fcinfo, request);
}

PURSE_FUNCTION(capture_order) {
  Request request = begin_on_order(fcinfo, Verb::capture_order);
  request.amount = read_amount_or_all(argument(fcinfo, 3, "amount"));
  return execute_one(fcinfo, request);
}

PURSE_FUNCTION(finish_order) {
  Request request = begin_on_order(fcinfo, Verb::finish_order, 3);
  request.amount = read_amount(argument(fcinfo, 2, "amount"), 0);
  request.details = read_details(argument(fcinfo, 4, "details"));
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

PURSE_FUNCTION(pay_order) {
  Request request = begin_request(fcinfo, Verb::pay_order);
  read_payees(fcinfo, 1, request);
  request.idem_key = read_name(argument(fcinfo, 3, "idem_key"));
  request.body_hash = read_name(argument(fcinfo, 4, "body_hash"));
  request.wallet.asset = read_asset(argument(fcinfo, 5, "asset"));
  request.details = read_details(argument(fcinfo, 6, "details"));
  request.order_ref = read_optional_name(argument(fcinfo, 7, "order_ref"));
  return execute_one(fcinfo, request);
}

PURSE_FUNCTION(refund_payment) {
  Request request = begin_on_order(fcinfo, Verb::refund_payment, 4);
  read_payees(fcinfo, 2, request);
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
  const Booked booked =
      book_due({read_name(argument(fcinfo, 0, "user_id")), read_asset(argument(fcinfo, 1, "asset"))});
  if (booked == Booked::some) PG_RETURN_NULL();
  PG_RETURN_BOOL(booked == Booked::all);
}

}  // namespace purse::pg
