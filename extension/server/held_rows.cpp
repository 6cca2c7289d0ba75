#include "server/held_rows.h"

extern "C" {
#include "executor/tuptable.h"
}

namespace purse::pg {

HeldRows::HeldRows(DestReceiver* destination, bool (*must_hold)())
    : receiver_{}, destination_(destination), must_hold_(must_hold) {
  receiver_.mydest = destination->mydest;
  receiver_.rStartup = [](DestReceiver* self, int operation, TupleDesc description) {
    of(self).description_ = description;
    of(self).destination_->rStartup(of(self).destination_, operation, description);
  };
  receiver_.receiveSlot = [](TupleTableSlot* row, DestReceiver* self) { return of(self).receive(row); };
  receiver_.rShutdown = receiver_.rDestroy = [](DestReceiver* /*self*/) {};
}

bool HeldRows::receive(TupleTableSlot* row) {
  if (rows_ == nullptr) {
    if (!must_hold_()) return destination_->receiveSlot(row, destination_);
    rows_ = tuplestore_begin_heap(false, false, work_mem);
  }
  tuplestore_puttupleslot(rows_, row);
  return true;
}

void HeldRows::release() {
  if (rows_ != nullptr) {
    TupleTableSlot* row = MakeSingleTupleTableSlot(description_, &TTSOpsMinimalTuple);
    while (tuplestore_gettupleslot(rows_, true, false, row) && destination_->receiveSlot(row, destination_))
      CHECK_FOR_INTERRUPTS();
    ExecDropSingleTupleTableSlot(row);
    tuplestore_end(rows_);
  }
  if (description_ != nullptr) destination_->rShutdown(destination_);
}

}  // namespace purse::pg
