// Stands between a statement and the receiver of its rows, and holds them back from the moment that it is
// told to.
#pragma once

#include "server/server.h"

extern "C" {
#include "tcop/dest.h"
#include "utils/tuplestore.h"
}

namespace purse::pg {

class HeldRows {
 public:
  // `must_hold` is asked at each row, until it says so.
  HeldRows(DestReceiver* destination, bool (*must_hold)());

  DestReceiver* receiver() { return &receiver_; }
  // Passes on what is held. Call it after each run of the executor, in the query's memory context.
  void release();

 private:
  static HeldRows& of(DestReceiver* receiver) { return *reinterpret_cast<HeldRows*>(receiver); }
  bool receive(TupleTableSlot* row);

  DestReceiver receiver_;  // first, so that its address is ours
  DestReceiver* destination_;
  bool (*must_hold_)();
  TupleDesc description_ = nullptr;
  Tuplestorestate* rows_ = nullptr;
};

}  // namespace purse::pg
