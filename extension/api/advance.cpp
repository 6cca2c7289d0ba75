// purse.advance: what time does to a wallet, for the views. It runs the verbs' own catch_up on the rows that
// it is passed, and reads no table.
#include "core/due.h"
#include "core/rows_in_memory.h"
#include "server/calendar.h"
#include "storage/row_type.h"
#include "storage/rows.h"

namespace purse::pg {
namespace {

struct PassedRows final : RowsInMemory {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
  using RowsInMemory::RowsInMemory;

  Time period_start(const Schedule& schedule, std::int64_t period) override {
    Time start = 0;
    throw_errors_of([&] { start = calendar_period_start(schedule, period); });
    return start;
  }
};

// Kept for as long as the query runs.
struct RowTypes {
  RowType wallet{WalletTable::table};
  RowType free{LaterCreditTable::table};
  RowType grant{CreditRecordTable::table};
  RowType hold{OrderStateTable::table};
  RowType debt{DebtTable::table};
  RowType allowance{AllowanceTable::table};
  RowType entry{EntryTable::table};
};

RowTypes& row_types(FmgrInfo* function) {
  if (function->fn_extra == nullptr) {
    MemoryContext callers = MemoryContextSwitchTo(function->fn_mcxt);
    function->fn_extra = &make<RowTypes>();
    MemoryContextSwitchTo(callers);
  }
  return *static_cast<RowTypes*>(function->fn_extra);
}

template <typename Visit>
void for_each_row(FunctionCallInfo fcinfo, int position, RowType& type, const Visit& visit) {
  if (PG_ARGISNULL(position)) return;
  const Elements rows = elements_of(PG_GETARG_DATUM(position));
  for (int i = 0; i < rows.count; ++i) {
    CHECK_FOR_INTERRUPTS();
    if (!rows.nulls[i]) visit(type.read(rows.values[i]));
  }
}

RowsInMemory& read_rows(FunctionCallInfo fcinfo, RowTypes& types, Memory& memory) {
  auto& rows = make<PassedRows>(memory);
  for_each_row(fcinfo, 1, types.free, [&](const Row& row) { rows.add(free_from(row)); });
  for_each_row(fcinfo, 2, types.grant, [&](const Row& row) { rows.add(grant_from(row)); });
  for_each_row(fcinfo, 3, types.hold, [&](const Row& row) {
    auto& hold = make<Order>(memory);
    read_order_state(row, hold);
    rows.add(hold);
  });
  for_each_row(fcinfo, 4, types.debt, [&](const Row& row) {
    auto& debt = make<Debt>(memory);
    read_debt(row, debt);
    rows.add(debt);
  });
  for_each_row(fcinfo, 5, types.allowance, [&](const Row& row) { rows.add(allowance_from(row)); });
  return rows;
}

Datum changes_of(FunctionCallInfo fcinfo, RowTypes& types, const Wallet& wallet) {
  auto& entries = make<Vector<Datum>>(*wallet.memory);
  for (const Entry& entry : wallet.unbooked) entries.push_back(types.entry.form(entry_values(entry).data()));
  auto& moved = make<Vector<Datum>>(*wallet.memory);
  for (const Free& change : make<Vector<Free>>(wallet.free.changes())) {
    moved.push_back(types.free.form(free_values(wallet.key, change).data()));
  }
  auto& grants = make<Vector<Datum>>(*wallet.memory);
  for (const auto& [id, grant] : wallet.grants) {
    if (grant.changed) grants.push_back(types.grant.form(grant_values(wallet.key, grant).data()));
  }
  auto& allowances = make<Vector<Datum>>(*wallet.memory);
  for (const auto& [name, allowance] : wallet.allowances) {
    if (allowance.changed)
      allowances.push_back(types.allowance.form(allowance_values(wallet.key, allowance).data()));
  }

  std::array values{Int64GetDatum(wallet.balance), Int64GetDatum(wallet.held),
                    types.entry.array(entries),    types.free.array(moved),
                    types.grant.array(grants),     types.allowance.array(allowances)};
  std::array<bool, values.size()> nulls{};
  TupleDesc result = nullptr;
  get_call_result_type(fcinfo, nullptr, &result);
  return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(result), values.data(), nulls.data()));
}

}  // namespace

PURSE_FUNCTION(advance) {
  constexpr int kUntil = 6;
  if (PG_ARGISNULL(0) || PG_ARGISNULL(kUntil) || TIMESTAMP_NOT_FINITE(PG_GETARG_TIMESTAMPTZ(kUntil))) {
    PG_RETURN_NULL();
  }
  RowTypes& types = row_types(fcinfo->flinfo);
  Memory& memory = lend_memory();
  const Row row = types.wallet.read(PG_GETARG_DATUM(0));
  const WalletRow booked = wallet_from(row, {row.text(WalletTable::user_id), row.text(WalletTable::asset)});
  auto& wallet = make<Wallet>(memory, read_rows(fcinfo, types, memory), booked);
  catch_up(wallet, PG_GETARG_TIMESTAMPTZ(kUntil), std::numeric_limits<std::size_t>::max());
  return changes_of(fcinfo, types, wallet);
}

}  // namespace purse::pg
