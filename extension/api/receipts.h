// Receipts as SQL values, and declines as errors.
#pragma once

#include "server/value.h"

namespace purse::pg {

// The result of a function that returns purse.receipt, or a set of them.
TupleDesc receipt_description(FunctionCallInfo fcinfo);
Datum return_receipt(TupleDesc description, const Receipt& receipt);
Datum return_receipts(FunctionCallInfo fcinfo, const Vector<Receipt>& receipts);

// Raises the status's SQLSTATE.
[[noreturn]] void raise_decline(Status status, std::optional<std::int32_t> retry_after_ms);

}  // namespace purse::pg
