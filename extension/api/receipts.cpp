#include "api/receipts.h"

#include "api/arguments.h"

extern "C" {
#include "executor/executor.h"
#include "utils/tuplestore.h"
}

namespace purse::pg {
namespace {

constexpr int kColumns = 8;

struct Columns {
  Columns(TupleDesc description, const Receipt& receipt) {
    if (description->natts != kColumns)
      elog(ERROR, "the pg_purse library does not match the installed extension");
    const Figures figures = receipt.figures.value_or(Figures{});
    const auto figure = [&](std::int64_t value) {
      return Value{INT8OID, Int64GetDatum(value), !receipt.figures};
    };
    const std::array<Value, kColumns> values{
        status_value(TupleDescAttr(description, 0)->atttypid, receipt.status),
        int_value(receipt.id),
        int_value(receipt.amount),
        figure(figures.balance),
        figure(figures.available),
        figure(figures.version),
        bool_value(receipt.replayed),
        Value{INT4OID, Int32GetDatum(receipt.retry_after_ms.value_or(0)), !receipt.retry_after_ms}};
    split(values.data(), kColumns, datums.data(), nulls.data());
  }

  std::array<Datum, kColumns> datums{};
  std::array<bool, kColumns> nulls{};
};

}  // namespace

TupleDesc receipt_description(FunctionCallInfo fcinfo) {
  TupleDesc description = nullptr;
  if (get_call_result_type(fcinfo, nullptr, &description) != TYPEFUNC_COMPOSITE) {
    elog(ERROR, "the function must return purse.receipt");
  }
  return description;
}

Datum return_receipt(TupleDesc description, const Receipt& receipt) {
  Columns columns(description, receipt);
  return HeapTupleGetDatum(heap_form_tuple(description, columns.datums.data(), columns.nulls.data()));
}

Datum return_receipts(FunctionCallInfo fcinfo, const Vector<Receipt>& receipts) {
  InitMaterializedSRF(fcinfo, 0);
  auto* result = reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo);
  for (const Receipt& receipt : receipts) {
    Columns columns(result->setDesc, receipt);
    tuplestore_putvalues(result->setResult, result->setDesc, columns.datums.data(), columns.nulls.data());
  }
  return 0;
}

void raise_decline(Status status, std::optional<std::int32_t> retry_after_ms) {
  const char* code = about(status).sqlstate;
  ereport(ERROR, errcode(MAKE_SQLSTATE(code[0], code[1], code[2], code[3], code[4])),
          errmsg("declined: %s", name(status)), errdetail("%s", about(status).meaning),
          retry_after_ms ? errhint("Retry after %d ms.", *retry_after_ms) : 0);
  pg_unreachable();
}

PURSE_FUNCTION(require_ok) {
  require_not_null(argument(fcinfo, 0, "receipt"));
  // PG_GETARG_HEAPTUPLEHEADER would call a function that earlier minor releases lack.
  auto* receipt = reinterpret_cast<HeapTupleHeader>(PG_GETARG_VARLENA_P(0));
  bool null = false;
  const Datum label = GetAttributeByNum(receipt, 1, &null);
  require_not_null({"receipt.status", label, null});
  const auto status = from_name(kStatuses, DatumGetCString(DirectFunctionCall1(enum_out, label)));
  if (status.value() == Status::ok) PG_RETURN_HEAPTUPLEHEADER(receipt);

  const Datum retry_after_ms = GetAttributeByNum(receipt, kColumns, &null);
  raise_decline(*status, null ? std::nullopt : std::optional(DatumGetInt32(retry_after_ms)));
}

}  // namespace purse::pg
