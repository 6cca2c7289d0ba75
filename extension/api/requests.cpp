#include "api/requests.h"

#include "api/receipts.h"
#include "pipeline/execute.h"

namespace purse::pg {

Request begin_request(FunctionCallInfo fcinfo, Verb verb) {
  require_writable(name(verb));
  Request request;
  request.verb = verb;
  request.wallet.user_id = read_user_id(fcinfo, 0, "user_id");
  return request;
}

std::int64_t read_priority(const Argument& argument) {
  constexpr std::int64_t kLastPriority = 100;
  const std::int64_t priority = argument.null ? kDefaultPriority : DatumGetInt32(argument.datum);
  if (priority < 0 || priority > kLastPriority) refuse("priority must be from 0 to 100");
  return priority;
}

void refuse(const char* message) {
  ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s", message));
  pg_unreachable();
}

Datum execute_one(FunctionCallInfo fcinfo, const Request& request) {
  auto& requests = make<Vector<Request>>(lend_memory());
  requests.push_back(request);
  TupleDesc description = receipt_description(fcinfo);  // before others wait for us
  return return_receipt(description, execute(fcinfo, requests, Batch::no).front());
}

}  // namespace purse::pg
