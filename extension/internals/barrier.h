// Holds back an answer that rests on other transactions' rows until those are durable. With
// purse.flush_after_unlock a row can be visible before that; see internals/durability.h.
#pragma once

#include "server/server.h"

namespace purse::pg {

class Barrier {
 public:
  // `writer` is the xmin of a row that the answer rests on.
  void add(TransactionId writer);
  // Waits until their commits are on disk and on the synchronous standby.
  void pass() const;

 private:
  bool needed_ = false;
  XLogRecPtr last_commit_ = InvalidXLogRecPtr;
};

}  // namespace purse::pg
