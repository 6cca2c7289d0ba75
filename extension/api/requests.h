// The steps that the verbs' entry points share.
#pragma once

#include "api/arguments.h"

namespace purse::pg {

// Every verb takes the user first.
Request begin_request(FunctionCallInfo fcinfo, Verb verb);
std::int64_t read_priority(const Argument& argument);
// Raises 22023.
[[noreturn]] void refuse(const char* message);

Datum execute_one(FunctionCallInfo fcinfo, const Request& request);

}  // namespace purse::pg
